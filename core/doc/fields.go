package doc

// Fields is a set of paths, each of which stands for everything below it. The zero value is empty.
type Fields struct {
	all     bool
	members map[string]*Fields
}

// Add adds a path. An empty one is the whole value.
func (f *Fields) Add(path []string) {
	for _, key := range path {
		if f.members == nil {
			f.members = map[string]*Fields{}
		}
		if f.members[key] == nil {
			f.members[key] = &Fields{}
		}
		f = f.members[key]
	}
	f.all = true
}

// Has reports whether everything below a path is in the set.
func (f *Fields) Has(path []string) bool {
	if f == nil || f.all || len(path) == 0 {
		return f != nil && f.all
	}
	return f.members[path[0]].Has(path[1:])
}

// Pick returns v without the keys that lead to none of the fields. A list on the way is kept whole.
func (f *Fields) Pick(v *Value) *Value {
	if f.all || v.Kind() != Object {
		return v
	}
	var kept []Member
	for _, m := range v.Members() {
		if within := f.members[m.Key]; within != nil {
			kept = append(kept, Member{m.Key, within.Pick(m.Value)})
		}
	}
	return NewObject(kept...)
}
