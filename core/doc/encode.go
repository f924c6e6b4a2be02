package doc

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/go-faster/jx"
)

// JSON returns v as compact JSON. An absent value is null.
func (v *Value) JSON() []byte {
	var w jx.Writer
	v.write(&w, false)
	return w.Buf
}

// MarshalJSON implements json.Marshaler.
func (v *Value) MarshalJSON() ([]byte, error) { return v.JSON(), nil }

// AppendSortedJSON appends v as compact JSON with its keys in order, as kubectl writes it.
func (v *Value) AppendSortedJSON(buffer []byte) []byte {
	w := jx.Writer{Buf: buffer}
	v.write(&w, true)
	return w.Buf
}

// ByKey orders members by their keys.
func ByKey(a, b Member) int { return strings.Compare(a.Key, b.Key) }

func (v *Value) sortedMembers() []Member {
	if slices.IsSortedFunc(v.members, ByKey) {
		return v.members
	}
	sorted := slices.Clone(v.members)
	slices.SortFunc(sorted, ByKey)
	return sorted
}

func (v *Value) write(w *jx.Writer, sorted bool) {
	switch v.Kind() {
	case String:
		w.Str(v.text)
	case Bool, Number:
		w.RawStr(v.text)
	case List:
		w.ArrStart()
		for i, m := range v.members {
			if i > 0 {
				w.Comma()
			}
			m.Value.write(w, sorted)
		}
		w.ArrEnd()
	case Object:
		members := v.members
		if sorted {
			members = v.sortedMembers()
		}
		w.ObjStart()
		for i, m := range members {
			if i > 0 {
				w.Comma()
			}
			w.FieldStart(m.Key)
			m.Value.write(w, sorted)
		}
		w.ObjEnd()
	default:
		w.Null()
	}
}

// String returns the text that criteria compare: a scalar's own, and for a container the form in
// which Go prints it, such as [a b] or map[cpu:1].
func (v *Value) String() string {
	if v.IsSet() && !v.IsContainer() {
		return v.text
	}
	return unsafeString(v.appendText(make([]byte, 0, v.Size())))
}

func (v *Value) appendText(b []byte) []byte {
	members, kind := v.Members(), v.Kind()
	switch kind {
	case Absent, Null:
		return append(b, "<nil>"...)
	case Object:
		b = append(b, "map"...)
		members = v.sortedMembers()
	case Bool, Number, String:
		return append(b, v.text...)
	}
	b = append(b, '[')
	for i, m := range members {
		if i > 0 {
			b = append(b, ' ')
		}
		if kind == Object {
			b = append(append(b, m.Key...), ':')
		}
		b = m.Value.appendText(b)
	}
	return append(b, ']')
}

// Size estimates the length of v as JSON.
func (v *Value) Size() int {
	const punctuation = 4
	if v != nil && v.kind == deferred {
		return len(v.text)
	}
	size := punctuation + len(v.Text())
	for _, m := range v.Members() {
		size += len(m.Key) + m.Value.Size()
	}
	return size
}

// Go returns a fresh copy of v as maps, slices and scalars. Integers are ints, or json.Numbers if
// they do not fit.
func (v *Value) Go() any {
	switch v.Kind() {
	case Bool:
		return v.IsTrue()
	case String:
		return v.text
	case Number:
		if n, ok := v.Int(); ok {
			return int(n)
		}
		if f, ok := v.Float(); ok && strings.ContainsAny(v.text, ".eE") {
			return f
		}
		return json.Number(v.text)
	case List:
		items := make([]any, len(v.members))
		for i, m := range v.members {
			items[i] = m.Value.Go()
		}
		return items
	case Object:
		entries := make(map[string]any, len(v.members))
		for _, m := range v.members {
			entries[m.Key] = m.Value.Go()
		}
		return entries
	default:
		return nil
	}
}

// FromGo converts anything that encoding/json can marshal.
func FromGo(v any) (*Value, error) {
	data, err := json.Marshal(v)
	if err != nil {
		return nil, err
	}
	return Parse(data)
}
