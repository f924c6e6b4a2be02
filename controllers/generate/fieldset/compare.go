package fieldset

import (
	"slices"

	"dragnet/core/doc"
)

// Covers reports whether a manager that applied want still holds all its fields. The API server takes a
// field out of the set when someone else changes or removes it, but not when it fills in defaults, respells
// a quantity or lets a webhook patch the apply. So this tells drift from what only looks like it.
func Covers(set, want, live *doc.Value) bool {
	switch {
	case set == nil:
		// An empty list that merges by key is in no set.
		return want.IsContainer() && want.Len() == 0 && live.Len() == 0
	case set.Len() == 0:
		// A map is a leaf if it is replaced whole, but also if its keys have all been taken.
		return want.Kind() != doc.Object || contains(live, want)
	case want.Kind() == doc.Object:
		return !slices.ContainsFunc(want.Members(), func(m doc.Member) bool {
			return !Covers(set.Get("f:"+m.Key), m.Value, live.Get(m.Key))
		})
	}
	items := set.Without(".").Members()
	ids := make([]*doc.Value, len(items))
	for i, item := range items {
		ids[i] = identity(item.Key)
	}
	for _, m := range want.Members() {
		at := slices.IndexFunc(ids, func(id *doc.Value) bool { return names(id, m.Value) })
		if at < 0 || m.Value.Kind() == doc.Object && items[at].Value.Len() == 0 || !Covers(items[at].Value, m.Value, Path{items[at].Key}.Get(live)) {
			return false
		}
	}
	return true
}

// contains reports whether live is want with more keys.
func contains(live, want *doc.Value) bool {
	if !want.IsContainer() {
		return doc.Equal(live, want)
	}
	for i, m := range want.Members() {
		if want.Kind() == doc.List && !contains(live.At(i), m.Value) || want.Kind() == doc.Object && !contains(live.Get(m.Key), m.Value) {
			return false
		}
	}
	return true
}

// Strays returns the fields that belong to nobody, such as those of a webhook, in maps in which only own has
// fields. The API server removes such a map whole when own leaves it.
func Strays(live, own *doc.Value, others []*doc.Value) (strays []Path) {
	var walk func(at Path)
	walk = func(at Path) {
		v, set := at.Get(live), own.Get(at...)
		if set.Len() == 0 {
			return
		}
		for _, m := range set.Without(".").Members() {
			walk(slices.Concat(at, Path{m.Key}))
		}
		// Every object keeps its root and its metadata.
		if v.Kind() != doc.Object || len(at) == 0 || slices.Equal(at, Path{"f:metadata"}) || slices.ContainsFunc(others, at.In) {
			return
		}
		for _, m := range v.Members() {
			if set.Get("f:"+m.Key) == nil {
				strays = append(strays, slices.Concat(at, Path{"f:" + m.Key}))
			}
		}
	}
	walk(nil)
	return strays
}
