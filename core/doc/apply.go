package doc

import "strconv"

// Apply returns the result of a patch that Diff made from a value equal to v.
func (p Patch) Apply(v *Value) *Value {
	draft := NewDraft(v, nil)
	for _, edit := range p {
		if len(edit.Path) == 0 {
			draft = NewDraft(edit.Value, nil)
			continue
		}
		parent, last := draft.Root(), len(edit.Path)-1
		for _, step := range edit.Path[:last] {
			parent = parent.Open(parent.position(step))
		}
		switch at := parent.position(edit.Path[last]); {
		case edit.Op == Remove:
			parent.Drop(at)
			draft.Settle()
		case edit.Op == Replace:
			parent.Put(at, edit.Value)
		case parent.kind == List:
			parent.Insert(at, edit.Value)
		default:
			parent.Set(edit.Path[last], edit.Value)
		}
	}
	return draft.Value()
}

func (v *Value) position(step string) int {
	if v.kind != List {
		return v.Find(step)
	}
	index, _ := strconv.Atoi(step)
	return index
}
