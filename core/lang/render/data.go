package render

import (
	"maps"
	"slices"

	"dragnet/core/doc"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/selector"
)

// data is the dot of a template.
type data struct {
	Target         any
	Namespace      string
	SelectedItem   any
	SelectKeyParts []any
}

// usage is the part of a value that a template reads: all of it, or parts of some members.
type usage struct {
	all     bool
	members map[string]*usage
}

func (n *usage) add(path []string) {
	for _, key := range path {
		if n.members[key] == nil {
			if n.members == nil {
				n.members = map[string]*usage{}
			}
			n.members[key] = &usage{}
		}
		n = n.members[key]
	}
	n.all = true
}

// of returns what is read of a member, or nil.
func (n *usage) of(key string) *usage {
	if n.all {
		return n
	}
	return n.members[key]
}

// paths returns, in order, the paths to all that is read whole. n may be nil.
func (n *usage) paths(prefix ...string) (all [][]string) {
	if n == nil {
		return nil
	}
	if n.all {
		return [][]string{slices.Clone(prefix)}
	}
	for _, key := range slices.Sorted(maps.Keys(n.members)) {
		all = append(all, n.members[key].paths(append(prefix, key)...)...)
	}
	return all
}

// setData copies what the template reads into its dot.
func (x *executor) setData(in *Input) {
	p, s := x.program, in.Context
	x.data = data{Namespace: s.Namespace}
	if n := p.reads.of("Target"); n != nil {
		if !in.hasTargetFor(p) || x.mutates {
			in.target, in.targetOf, in.targetAt = x.target(s, n), p, s.Object
		}
		x.data.Target = in.target
	}
	if n := p.reads.of("SelectedItem"); n != nil {
		x.data.SelectedItem = x.copy(in.Item.Value, n)
	}
	if p.reads.of("SelectKeyParts") != nil {
		x.data.SelectKeyParts = keyParts(in.Item)
	}
}

// hasTargetFor reports whether the copy of .Target that text/template got for an earlier item still serves.
func (in *Input) hasTargetFor(p *program) bool {
	return in.targetOf == p && in.targetAt == in.Context.Object
}

func keyParts(item selector.Item) []any {
	parts := make([]any, len(item.Keys))
	for i, key := range item.Keys {
		parts[i] = key.Position
		if !key.IsIndex() {
			parts[i] = key.String()
		}
	}
	return parts
}

// target holds the synthetic references only for a template that names them.
func (x *executor) target(s *eval.Context, n *usage) any {
	target, isMap := x.copy(s.Object, n).(map[string]any)
	switch refs := n.of(eval.RefsKey); {
	case refs == nil || !isMap || !x.program.namesRefs:
	case refs.all:
		target[eval.RefsKey] = x.copy(s.AllRefs(), refs)
	default:
		named := map[string]any{}
		for name, part := range refs.members {
			if ref := s.Ref(name); ref != nil {
				named[name] = x.copy(ref, part)
			}
		}
		target[eval.RefsKey] = named
	}
	return target
}

func (x *executor) copy(v *doc.Value, n *usage) any {
	if n.all || v.Kind() != doc.Object {
		// Strings are shared rather than copied, so only the members cost.
		if !x.budget.Spend(v.Count() * memberSteps) {
			return nil
		}
		return v.Go()
	}
	part := make(map[string]any, len(n.members))
	for key, needed := range n.members {
		if member := v.Get(key); member != nil {
			part[key] = x.copy(member, needed)
		}
	}
	return part
}
