package celexpr

import (
	"fmt"
	"strings"
	"unicode"
)

// Functions returns the signatures of the functions and macros, by name: those that are called on a value, or else the others.
// A macro has no signature.
func Functions(onValue bool) map[string][]string {
	env, _ := environment() // every expression would report the error
	all := map[string][]string{}
	for name, function := range env.Functions() {
		isOperator := !unicode.IsLetter(rune(name[0])) || name == "in" || strings.Contains(name, "@")
		for _, overload := range function.OverloadDecls() {
			if isOperator || overload.IsMemberFunction() != onValue {
				continue
			}
			var types []string
			for _, t := range overload.ArgTypes() {
				types = append(types, t.String())
			}
			receiver := ""
			if onValue {
				receiver, types = types[0]+".", types[1:]
			}
			all[name] = append(all[name], fmt.Sprintf("%s%s(%s) → %s", receiver, name, strings.Join(types, ", "), overload.ResultType()))
		}
	}
	for _, macro := range env.Macros() {
		if macro.IsReceiverStyle() == onValue {
			all[macro.Function()] = nil
		}
	}
	return all
}
