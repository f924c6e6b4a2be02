package manifest

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"dragnet/core/doc"
	"dragnet/core/yamldoc"
)

// plan says what becomes of each entry of a map or list.
type plan struct {
	steps []step
	added map[int][]doc.Member // by the index of the entry that they go before; items have no key
}

// step changes an entry's value. It removes the entry if now is nil, and leaves it alone if was is.
type step struct{ was, now *doc.Value }

func (st step) keeps() bool { return st.now != nil }

// planMap keeps every key where it stands, and adds the new ones at the end.
func (s *splicer) planMap(n *yaml.Node, was, now *doc.Value) plan {
	if slices.ContainsFunc(n.Content, yamldoc.IsMerge) || was.Len() != len(n.Content)/2 {
		return s.planMerged(n, was, now)
	}
	p := plan{steps: make([]step, was.Len())}
	fresh := byKey(now)
	for i, member := range was.Members() {
		p.steps[i] = step{member.Value, fresh[member.Key]}
		delete(fresh, member.Key)
	}
	p.appendMembers(now, fresh)
	return p
}

// planMerged plans for a map that has << or repeats a key. A merge stays if adding keys after it
// is enough. Otherwise the keys that it brought are written out.
func (s *splicer) planMerged(n *yaml.Node, was, now *doc.Value) plan {
	p := plan{steps: make([]step, len(n.Content)/2)}
	fresh, settled := byKey(now), map[string]bool{}
	for i := range slices.Backward(p.steps) { // of two entries for one key, the later counts
		pair := n.Content[2*i : 2*i+2]
		brought, err := yamldoc.FromNode(&yaml.Node{Kind: yaml.MappingNode, Content: pair})
		if err != nil {
			continue
		}
		if !yamldoc.IsMerge(pair[0]) {
			member := brought.Members()[0]
			if !settled[member.Key] {
				p.steps[i] = step{member.Value, fresh[member.Key]}
				delete(fresh, member.Key)
			} else if doc.Equal(was.Get(member.Key), now.Get(member.Key)) {
				p.steps[i] = step{member.Value, member.Value}
			}
			settled[member.Key] = true
			continue
		}
		lost := func(m doc.Member) bool { return now.Get(m.Key) == nil }
		if s.refersToStale(pair[1]) || slices.ContainsFunc(brought.Members(), lost) {
			continue
		}
		p.steps[i].now = brought
		for _, member := range brought.Members() {
			if !settled[member.Key] && doc.Equal(member.Value, fresh[member.Key]) {
				delete(fresh, member.Key)
			}
			settled[member.Key] = true
		}
	}
	p.appendMembers(now, fresh)
	return p
}

// appendMembers adds the members of now that are among keys.
func (p *plan) appendMembers(now *doc.Value, keys map[string]*doc.Value) {
	for _, member := range now.Members() {
		if keys[member.Key] != nil {
			p.add(len(p.steps), member)
		}
	}
}

func (p *plan) add(before int, member doc.Member) {
	if p.added == nil {
		p.added = map[int][]doc.Member{}
	}
	p.added[before] = append(p.added[before], member)
}

// planList pairs the items that are the same or have the same name, and those between by position.
func planList(was, now *doc.Value) plan {
	p := plan{steps: make([]step, was.Len())}
	i, j := 0, 0
	pairUpTo := func(wasEnd, nowEnd int) {
		for ; i < wasEnd && j < nowEnd; i, j = i+1, j+1 {
			p.steps[i] = step{was.At(i), now.At(j)}
		}
		for i = wasEnd; j < nowEnd; j++ {
			p.add(i, doc.Member{Value: now.At(j)})
		}
	}
	if was.Len() != now.Len() {
		waiting := map[string][]int{}
		for at := range was.Len() {
			id := identity(was.At(at))
			waiting[id] = append(waiting[id], at)
		}
		for at := range now.Len() {
			id := identity(now.At(at))
			first, _ := slices.BinarySearch(waiting[id], i)
			if first < len(waiting[id]) {
				pairUpTo(waiting[id][first], at)
				pairUpTo(i+1, j+1)
			}
		}
	}
	pairUpTo(was.Len(), now.Len())
	return p
}

func identity(item *doc.Value) string {
	if name := item.Get("name"); name.Kind() == doc.String {
		return "name " + name.Text()
	}
	return string(item.JSON())
}

func byKey(object *doc.Value) map[string]*doc.Value {
	members := make(map[string]*doc.Value, object.Len())
	for _, member := range object.Members() {
		members[member.Key] = member.Value
	}
	return members
}
