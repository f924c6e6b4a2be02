package doc

import (
	"slices"
	"strconv"
	"strings"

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

// maxSummaryEdits bounds the work for a patch of thousands of edits. So many fill a message of some 4 KiB.
const maxSummaryEdits = 100

// Summary lists the first operations and their paths, without values. A path may be long, so the caller shortens it.
func (p Patch) Summary() string {
	var parts []string
	for _, edit := range p[:min(len(p), maxSummaryEdits)] {
		parts = append(parts, edit.Op+" "+edit.Path.String())
	}
	if len(p) > maxSummaryEdits {
		parts = append(parts, "...")
	}
	return strings.Join(parts, ", ")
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
	case kind == List && to.Kind() == List && from.itemIDs().base == to.itemIDs().base:
		d.lists(from, to)
	case !Equal(from, to):
		d.emit(Replace, to)
	}
}

func (d *differ) objects(from, to *Value) {
	for i, m := range from.members {
		if m.Key != "" {
			d.member(m.Key, m.Value, to.matchingMember(i, m.Key))
		}
	}
	for i, m := range to.members {
		if from.matchingMember(i, m.Key) == nil {
			d.member(m.Key, nil, m.Value)
		}
	}
}

func (d *differ) lists(from, to *Value) {
	before, after := from.itemIDs(), to.itemIDs()
	next := 0 // the first item of from that is not accounted for
	removeUpTo := func(end, at int) {
		for ; next < end; next++ {
			d.member(strconv.Itoa(at), from.members[next].Value, nil)
		}
	}
	for at, m := range to.members {
		id := after.id(at)
		source := len(from.members) // the position of the item in from, or its length for a new item
		if id < before.next {
			for source = next; source < len(from.members) && before.id(source) != id; {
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
