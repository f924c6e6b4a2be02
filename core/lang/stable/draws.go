package stable

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"dragnet/core/doc"
	"dragnet/core/kube/marks"
	"dragnet/core/lang/render"
)

// maxTracedCalls bounds the work of finding out which fields share a random value, which is one rendering for each call.
// In a manifest with more calls, each field is kept or rendered again on its own.
const maxTracedCalls = 100

// use says that a field depends on a call of a random function.
type use struct {
	// call counts the calls before it.
	call int
	part part
}

// renderChangedFields gives a value to the fields that have none.
func (m *manifest) renderChangedFields() error {
	if !slices.ContainsFunc(m.fields, func(f *field) bool { return f.value == nil }) {
		return nil
	}
	if err := m.findUses(); err != nil {
		return err
	}
	results := m.readResultsBack()
	m.dropValuesThatShareNewResults(results)
	rendered := map[time.Time]*doc.Value{}
	for _, f := range m.fields {
		if f.value != nil {
			continue
		}
		if rendered[f.Time] == nil {
			object, err := m.render(f.Time, results.draw())
			if err != nil {
				return err
			}
			rendered[f.Time] = object
		}
		m.take(f, rendered[f.Time], results)
	}
	return nil
}

// findUses changes the result of one call at a time, and sees which fields follow.
func (m *manifest) findUses() error {
	if len(m.calls[0]) > maxTracedCalls {
		return nil
	}
	for changed, call := range m.calls[0] {
		count := 0
		sample, err := m.render(placeholderTimes[0], func(call render.Call, _ func() any) any {
			count++
			if count-1 == changed {
				return call.Placeholder(1)
			}
			return call.Placeholder(0)
		})
		if err != nil {
			return err
		}
		id := marks.Digest(fmt.Append(nil, call.Placeholder(0), call.Placeholder(1)))
		for _, f := range m.fields {
			before, after := f.textOf(f.valueIn(m.samples[0]), sample), f.textOf(f.valueIn(sample), sample)
			if before != after {
				f.uses = append(f.uses, use{changed, part{Call: id, Line: marks.Digest([]byte(lineBeforeChange(before, after)))}})
			}
		}
	}
	return nil
}

func lineBeforeChange(before, after string) string {
	end := 0
	for end < min(len(before), len(after)) && before[end] == after[end] {
		end++
	}
	return before[strings.LastIndexByte(before[:end], '\n')+1 : end]
}

// results holds those of random functions, by the number of the call.
type results map[int]result

type result struct {
	call  render.Call
	value any
}

// draw serves one rendering. It adds what it has to draw anew.
func (r results) draw() render.Draw {
	count := 0
	return func(call render.Call, random func() any) any {
		number := count
		count++
		if known, found := r[number]; !found || !known.call.Same(call) {
			r[number] = result{call, random()}
		}
		return r[number].value
	}
}

// readResultsBack returns the results that stand in the earlier values as the functions gave them. A field that
// disagrees with another about one loses its value.
func (m *manifest) readResultsBack() results {
	found := results{}
	for _, hasValue := range []bool{true, false} {
		for _, f := range m.fields {
			if (f.value != nil) != hasValue {
				continue
			}
			for number, text := range f.earlierResults() {
				call := m.calls[0][number]
				value, ok := call.Parse(text)
				if known, isKnown := found[number]; isKnown && known.value != value {
					f.value = nil
				} else if ok && number < len(m.calls[1]) && call.Same(m.calls[1][number]) {
					// Its arguments are not random, and so will be the same.
					found[number] = result{call, value}
				}
			}
		}
	}
	return found
}

// earlierResults returns the text of each, by the number of the call. Where a field has several calls alike, as in a list
// of users and their passwords, the rest of the line says which is which.
func (f *field) earlierResults() map[int]string {
	texts, parts := map[int]string{}, slices.Clone(f.Parts)
	if len(f.earlierText) != f.Length {
		return nil
	}
	for _, u := range f.uses {
		isOnly := countFunc(f.uses, func(other use) bool { return other.part.Call == u.part.Call }) == 1 &&
			countFunc(f.Parts, func(p part) bool { return p.Call == u.part.Call }) == 1
		i := slices.IndexFunc(parts, func(p part) bool { return p.Call == u.part.Call && (isOnly || p.Line == u.part.Line) })
		if i < 0 {
			continue
		}
		if p := parts[i]; 0 <= p.Start && p.Start < p.End && p.End <= f.Length {
			texts[u.call] = f.earlierText[p.Start:p.End]
		}
		parts = slices.Delete(parts, i, i+1)
	}
	return texts
}

func countFunc[T any](items []T, test func(T) bool) int {
	return len(items) - len(slices.DeleteFunc(slices.Clone(items), test))
}

// dropValuesThatShareNewResults keeps fields in step, such as a password and its hash.
func (m *manifest) dropValuesThatShareNewResults(known results) {
	isNew := map[int]bool{}
	for again := true; again; {
		again = false
		for _, f := range m.fields {
			if slices.ContainsFunc(f.uses, func(u use) bool { return isNew[u.call] }) {
				f.value = nil
			}
			for _, u := range f.uses {
				if _, isKnown := known[u.call]; f.value == nil && !isKnown && !isNew[u.call] {
					isNew[u.call], again = true, true
				}
			}
		}
	}
}

// take gives a field its value in a rendered manifest, and records where the results stand in it.
func (m *manifest) take(f *field, object *doc.Value, drawn results) {
	f.value = f.valueIn(object)
	text := f.textOf(f.value, object)
	f.Length, f.Keys, f.Parts = len(text), nil, nil
	for i := 0; f.VariableKeys && i < f.value.Len(); i++ {
		f.Keys = append(f.Keys, f.value.Members()[i].Key)
	}
	for _, u := range f.uses {
		printed := m.spellingIn(object, fmt.Sprint(drawn[u.call].value))
		if start := strings.Index(text, printed); start >= 0 {
			u.part.Start, u.part.End = start, start+len(printed)
		}
		f.Parts = append(f.Parts, u.part)
	}
}

// spellingIn returns a result as a rendered manifest has it: as it was drawn or, failing that, in lower or upper case.
// Where only such a spelling is written, it can stand for the result from then on.
func (m *manifest) spellingIn(object *doc.Value, result string) string {
	for _, spelling := range []string{result, strings.ToLower(result), strings.ToUpper(result)} {
		if slices.ContainsFunc(m.fields, func(f *field) bool { return strings.Contains(f.textOf(f.valueIn(object), object), spelling) }) {
			return spelling
		}
	}
	return result
}
