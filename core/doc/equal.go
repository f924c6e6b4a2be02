package doc

// Equal reports whether a and b are the same JSON value. Key order does not count.
func Equal(a, b *Value) bool {
	if a == b || a != nil && b != nil && a.kind == deferred && b.kind == deferred && a.text == b.text {
		return true
	}
	if a.Kind() != b.Kind() || len(a.members) != len(b.members) {
		return false
	}
	for i, m := range a.members {
		if !Equal(m.Value, b.matchingMember(i, m.Key)) {
			return false
		}
	}
	if a.text == b.text {
		return true
	}
	if a.kind != Number {
		return false
	}
	order, ok := CompareNumbers(a, b)
	return ok && order == 0
}

// matchingMember returns the member of v that corresponds to member i, named key, of a similar container.
func (v *Value) matchingMember(i int, key string) *Value {
	if members := v.Members(); i < len(members) && members[i].Key == key {
		return members[i].Value
	}
	return v.Get(key)
}
