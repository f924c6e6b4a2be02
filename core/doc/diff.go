package doc

import (
	"slices"
	"strconv"

	"github.com/go-faster/jx"
)

// Edit is one operation of an RFC 6902 patch. List indices in its path are plain numbers.
type Edit struct {
	Op    string
	Path  Pointer
	Value *Value
}

// The operations of an Edit.
const (
	Add     = "add"
	Replace = "replace"
	Remove  = "remove"
)

// Patch is a strict RFC 6902 patch: every parent exists, and so does whatever is replaced or removed.
type Patch []Edit

// JSON returns the patch as a JSON list.
func (p Patch) JSON() []byte { return p.AppendJSON(nil) }

// MarshalJSON implements json.Marshaler.
func (p Patch) MarshalJSON() ([]byte, error) { return p.JSON(), nil }

// AppendJSON appends the patch as a JSON list.
func (p Patch) AppendJSON(buffer []byte) []byte {
	w := jx.Writer{Buf: buffer}
	var path [128]byte
	w.ArrStart()
	for i, edit := range p {
		if i > 0 {
			w.Comma()
		}
		w.RawStr(`{"op":`)
		w.Str(edit.Op)
		w.RawStr(`,"path":`)
		w.ByteStr(edit.Path.appendTo(path[:0]))
		if edit.Op != Remove {
			w.RawStr(`,"value":`)
			edit.Value.write(&w, false)
		}
		w.ObjEnd()
	}
	w.ArrEnd()
	return w.Buf
}

// Summary lists the operations and their paths, without values, until it is longer than limit.
func (p Patch) Summary(limit int) string {
	var out []byte
	for _, edit := range p {
		if len(out) > limit {
			return string(out[2:]) + ", ..."
		}
		out = edit.Path.appendTo(append(append(append(out, ", "...), edit.Op...), ' '))
	}
	return string(out[min(2, len(out)):])
}

// Diff returns the patch that turns from into to. Where to is an edited copy of from, it reads the
// edits off the copied containers and visits nothing else.
func Diff(from, to *Value) Patch {
	if from == to {
		return nil
	}
	d := differ{path: make(Pointer, 0, 8)}
	d.compare(from, to)
	return d.patch
}

type differ struct {
	patch Patch
	path  Pointer
}

func (d *differ) emit(op string, v *Value) {
	d.patch = append(d.patch, Edit{op, slices.Clone(d.path), v})
}

func (d *differ) member(key string, from, to *Value) {
	if from != to {
		d.path = append(d.path, key)
		d.compare(from, to)
		d.path = d.path[:len(d.path)-1]
	}
}

func (d *differ) compare(from, to *Value) {
	switch kind := from.Kind(); {
	case from == nil:
		d.emit(Add, to)
	case to == nil:
		d.emit(Remove, nil)
	// evanphx/json-patch cannot address an empty key, so the map that holds it is replaced.
	case kind == Object && to.Kind() == Object && Equal(from.Get(""), to.Get("")):
		d.objects(from, to)
	case kind == List && to.Kind() == List && from.descent().base == to.descent().base:
		d.lists(from, to)
	case !Equal(from, to):
		d.emit(Replace, to)
	}
}

func (d *differ) objects(from, to *Value) {
	for i, m := range from.members {
		if m.Key != "" {
			d.member(m.Key, m.Value, to.counterpart(i, m.Key))
		}
	}
	for i, m := range to.members {
		if from.counterpart(i, m.Key) == nil {
			d.member(m.Key, nil, m.Value)
		}
	}
}

func (d *differ) lists(from, to *Value) {
	before, after := from.descent(), to.descent()
	next := 0 // the first item of from that is not accounted for
	removeUpTo := func(end, at int) {
		for ; next < end; next++ {
			d.member(strconv.Itoa(at), from.members[next].Value, nil)
		}
	}
	for at, m := range to.members {
		slot, source := after.slot(at), len(from.members)
		if slot < before.next {
			for source = next; source < len(from.members) && before.slot(source) != slot; {
				source++
			}
		}
		if source == len(from.members) {
			d.member(strconv.Itoa(at), nil, m.Value)
			continue
		}
		removeUpTo(source, at)
		if old := from.members[source].Value; old != m.Value {
			d.member(strconv.Itoa(at), old, m.Value)
		}
		next++
	}
	removeUpTo(len(from.members), len(to.members))
}
