package render

import (
	"slices"

	"dragnet/core/doc"
	"dragnet/core/lang/eval"
)

// data is the dot of a template.
type data struct {
	Target         any
	Namespace      string
	SelectedItem   any
	SelectKeyParts []any
}

// need is the part of a value that a template reads: all of it, or parts of some members.
type need struct {
	all     bool
	members map[string]*need
}

func (n *need) add(path []string) {
	for _, key := range path {
		if n.members[key] == nil {
			if n.members == nil {
				n.members = map[string]*need{}
			}
			n.members[key] = &need{}
		}
		n = n.members[key]
	}
	n.all = true
}

// of returns what is needed of a member, or nil.
func (n *need) of(key string) *need {
	if n.all {
		return n
	}
	return n.members[key]
}

// paths appends the paths to all that is needed whole, each after prefix.
func (n *need) paths(all [][]string, prefix ...string) [][]string {
	if n.all {
		return append(all, slices.Clone(prefix))
	}
	for key, member := range n.members {
		all = member.paths(all, append(prefix, key)...)
	}
	return all
}

// targetPaths returns the leading keys of what the template reads of .Target.
func (p *program) targetPaths() [][]string {
	if p == nil || p.reads.of("Target") == nil {
		return nil
	}
	target := p.reads.of("Target")
	if target.all && p.namesRefs {
		return [][]string{nil, {eval.RefsKey}}
	}
	return target.paths(nil)
}

func (m *machine) fill(in *Input) {
	p, s := m.program, in.Context
	m.data = data{Namespace: s.Namespace}
	if n := p.reads.of("Target"); n != nil {
		if in.targetOf != p || in.targetAt != s.Object || m.mutates {
			in.target, in.targetOf, in.targetAt = m.target(s, n), p, s.Object
		}
		m.data.Target = in.target
	}
	if n := p.reads.of("SelectedItem"); n != nil {
		m.data.SelectedItem = m.copy(in.Item.Value, n)
	}
	if p.reads.of("SelectKeyParts") != nil {
		m.data.SelectKeyParts = make([]any, len(in.Item.Keys))
		for i, key := range in.Item.Keys {
			if m.data.SelectKeyParts[i] = key.Position; !key.IsIndex() {
				m.data.SelectKeyParts[i] = key.String()
			}
		}
	}
}

// target holds the synthetic references only for a template that names them.
func (m *machine) target(s *eval.Context, n *need) any {
	target, isMap := m.copy(s.Object, n).(map[string]any)
	switch refs := n.of(eval.RefsKey); {
	case refs == nil || !isMap || !m.program.namesRefs:
	case refs.all:
		target[eval.RefsKey] = m.copy(s.AllRefs(), refs)
	default:
		named := map[string]any{}
		for name, part := range refs.members {
			if ref := s.Ref(name); ref != nil {
				named[name] = m.copy(ref, part)
			}
		}
		target[eval.RefsKey] = named
	}
	return target
}

func (m *machine) copy(v *doc.Value, n *need) any {
	if n.all || v.Kind() != doc.Object {
		// Strings are shared rather than copied, so only the members cost.
		if !m.budget.Spend(countMembers(v) * memberSteps) {
			return nil
		}
		return v.Go()
	}
	part := make(map[string]any, len(n.members))
	for key, needed := range n.members {
		if member := v.Get(key); member != nil {
			part[key] = m.copy(member, needed)
		}
	}
	return part
}

func countMembers(v *doc.Value) int {
	count := v.Len()
	for _, m := range v.Members() {
		count += countMembers(m.Value)
	}
	return count
}
