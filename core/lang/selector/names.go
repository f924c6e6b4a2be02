package selector

// Functions returns the number of arguments of each function, by its name.
func Functions() map[string]int {
	arities := map[string]int{}
	for name, f := range functions {
		arities[name] = f.arity
	}
	return arities
}
