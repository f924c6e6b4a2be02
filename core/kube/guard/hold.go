package guard

import (
	"slices"

	"dragnet/core/doc"
)

// Hold returns patched without the changes that would make the API server refuse the request, or
// make a controller loop. stored is nil on CREATE.
func Hold(requested, patched, stored *doc.Value) *doc.Value {
	if deploymentOwns(requested) {
		// The Deployment controller knows its ReplicaSet by the template, and would make another.
		for _, path := range [][]string{{"spec", "template"}, {"spec", "selector"}} {
			patched = patched.WithPath(path, requested.Get(path...))
		}
	}
	if stored == nil {
		return patched
	}
	for _, parts := range frozenParts(requested) {
		for _, f := range parts {
			before, after := requested.Get(f.path...), patched.Get(f.path...)
			if before == after || f.when != nil && !f.when(requested, stored) {
				continue
			}
			held := hold(before, after, stored.Get(f.path...))
			for _, key := range f.except {
				if kept := stored.Get(f.path...).Get(key); mayBecome(key, kept, after.Get(key)) {
					held = held.WithPath([]string{key}, after.Get(key))
				} else if mayBecome(key, kept, before.Get(key)) {
					held = held.WithPath([]string{key}, before.Get(key))
				}
			}
			patched = patched.WithPath(f.path, held)
		}
	}
	return patched
}

// mayBecome knows the two fields of a Pod that may change in one direction only.
func mayBecome(key string, stored, patched *doc.Value) bool {
	switch key {
	case "tolerations":
		return !slices.ContainsFunc(stored.Members(), func(kept doc.Member) bool {
			return !slices.ContainsFunc(patched.Members(), func(m doc.Member) bool { return doc.Equal(m.Value, kept.Value) })
		})
	case "activeDeadlineSeconds":
		order, ok := doc.CompareNumbers(patched, stored)
		return !stored.IsSet() || ok && order <= 0
	}
	return true
}

// hold decides one frozen value. What the request leaves as it is stored, stays. What the request
// lacks and a rule puts back is taken from the stored object. What the request itself changes keeps
// its patch: that is a new image, or the rule's old work done again, or else the API server refuses
// it with or without the patch.
func hold(requested, patched, stored *doc.Value) *doc.Value {
	switch {
	case doc.Equal(requested, patched), doc.Equal(requested, stored):
		return requested
	case requested == nil:
		return stored
	case requested.Kind() == doc.Object && stored.Kind() == doc.Object:
		var members []doc.Member
		for _, m := range slices.Concat(requested.Members(), patched.Members()) {
			members = append(members, doc.Member{Key: m.Key})
		}
		members = slices.CompactFunc(slices.SortedFunc(slices.Values(members), doc.ByKey), func(a, b doc.Member) bool {
			return a.Key == b.Key
		})
		for i, m := range members {
			members[i].Value = hold(requested.Get(m.Key), patched.Get(m.Key), stored.Get(m.Key))
		}
		return doc.NewObject(members...)
	case requested.Kind() == doc.List && stored.Kind() == doc.List && patched.Kind() == doc.List:
		return holdItems(requested, patched, stored)
	}
	return patched
}

func holdItems(requested, patched, stored *doc.Value) *doc.Value {
	before, after, kept := byName(requested), byName(patched), byName(stored)
	var items []*doc.Value
	switch sameLength := requested.Len() == stored.Len(); {
	case before != nil && after != nil && kept != nil:
		order := after
		if sameLength {
			order = before
		}
		for _, m := range order.Members() {
			items = append(items, hold(before.Get(m.Key), after.Get(m.Key), kept.Get(m.Key)))
		}
	case sameLength && patched.Len() == stored.Len():
		for i := range stored.Len() {
			items = append(items, hold(requested.At(i), patched.At(i), stored.At(i)))
		}
	case sameLength:
		return requested
	default:
		return patched
	}
	return doc.NewList(items...)
}

// byName returns the items of a list as an object, or nil unless each has a name of its own.
func byName(list *doc.Value) *doc.Value {
	members := make([]doc.Member, list.Len())
	for i, m := range list.Members() {
		members[i] = (doc.Member{Key: m.Value.Get("name").Text(), Value: m.Value})
		if members[i].Key == "" {
			return nil
		}
	}
	if named := doc.NewObject(members...); named.Len() == list.Len() {
		return named
	}
	return nil
}
