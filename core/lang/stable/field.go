package stable

import (
	"encoding/base64"
	"slices"
	"time"

	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/kube/marks"
)

// field is a part of a manifest that depends on the clock or on a random function.
type field struct {
	record
	// fixed holds, with VariableKeys, the members of the map that are not part of the field.
	fixed *doc.Value
	// value is nil while the field has yet to be rendered.
	value *doc.Value
	// earlierText is what the field held when Parts was recorded, or "".
	earlierText string
	// uses lists the calls that the field depends on.
	uses []use
}

func allEqual(values []*doc.Value) bool {
	return !slices.ContainsFunc(values, func(v *doc.Value) bool { return !doc.Equal(v, values[0]) })
}

func fingerprint(samples []*doc.Value) string {
	return marks.Digest(doc.NewList(samples...).AppendSortedJSON(nil))
}

// variableFields returns the smallest parts in which the samples of the value at a path differ.
func variableFields(at path, samples []*doc.Value) (fields []*field) {
	first := samples[0]
	otherShape := func(v *doc.Value) bool {
		return v.Kind() != first.Kind() || v.Kind() == doc.List && v.Len() != first.Len()
	}
	switch {
	case allEqual(samples):
		return nil
	case !first.IsContainer() || slices.ContainsFunc(samples, otherShape):
		return []*field{{Path: at, Fingerprint: fingerprint(samples)}}
	}
	var fixed []doc.Member
	for i, m := range first.Members() {
		step := m.Key
		if first.Kind() == doc.List {
			step = itemStep(samples, i)
		}
		children := each(samples, path{step}.get)
		if !slices.Contains(children, nil) {
			fixed = append(fixed, m)
			fields = append(fields, variableFields(at.child(step), children)...)
		}
	}
	if slices.ContainsFunc(samples, func(v *doc.Value) bool { return v.Len() > len(fixed) }) {
		keys := &field{Path: at, VariableKeys: true, fixed: doc.NewObject(fixed...)}
		keys.Fingerprint = fingerprint(each(samples, keys.variableMembers))
		fields = append(fields, keys)
	}
	return fields
}

func each(values []*doc.Value, f func(*doc.Value) *doc.Value) (results []*doc.Value) {
	for _, v := range values {
		results = append(results, f(v))
	}
	return results
}

// members returns the members of a map whose keys pass a test.
func members(v *doc.Value, test func(key string) bool) []doc.Member {
	return slices.DeleteFunc(slices.Clone(v.Members()), func(m doc.Member) bool { return !test(m.Key) })
}

func (f *field) isFixed(key string) bool { return f.fixed.Get(key) != nil }

func (f *field) variableMembers(v *doc.Value) *doc.Value {
	return doc.NewObject(members(v, func(key string) bool { return !f.isFixed(key) })...)
}

// valueIn returns the field of a rendered manifest.
func (f *field) valueIn(manifest *doc.Value) *doc.Value {
	if f.VariableKeys {
		return f.variableMembers(f.Path.get(manifest))
	}
	return f.Path.get(manifest)
}

// writtenIn returns the field of a written object, or nil. In that, a map may have the keys of others too.
func (r record) writtenIn(object *doc.Value) *doc.Value {
	v := r.Path.get(object)
	if !r.VariableKeys {
		return v
	}
	listed := members(v, func(key string) bool { return slices.Contains(r.Keys, key) })
	if len(listed) < len(r.Keys) {
		return nil
	}
	return doc.NewObject(listed...)
}

func (f *field) setIn(manifest *doc.Value) *doc.Value {
	switch {
	case f.value == nil:
		return manifest
	case f.VariableKeys:
		return f.Path.replace(manifest, doc.NewObject(append(members(f.Path.get(manifest), f.isFixed), f.value.Members()...)...))
	}
	return f.Path.replace(manifest, f.value)
}

// textOf returns a value of the field as the results of random functions would stand in it.
func (f *field) textOf(value, object *doc.Value) string {
	if value.IsContainer() {
		return string(value.AppendSortedJSON(nil))
	}
	if kube.KindOf(object).GroupKind() == kube.SecretKind && f.Path[0] == "data" {
		text, _ := base64.StdEncoding.DecodeString(value.Text()) // if it is not base64, the API server will say so
		return string(text)
	}
	return value.Text()
}

// recall takes the value from the first version that has it with the same fingerprint. Failing that, it takes the time
// and the parts from the first that has the field at all.
func (f *field) recall(versions []version, now time.Time) {
	f.Time = now.UTC()
	for _, v := range slices.Backward(versions) {
		earlier, listed := v.records[f.id()]
		value := earlier.writtenIn(v.object)
		unchanged := earlier.Fingerprint == f.Fingerprint && value != nil
		if !listed || f.value != nil && !unchanged {
			continue
		}
		f.Time, f.Length, f.Keys, f.Parts = earlier.Time, earlier.Length, earlier.Keys, earlier.Parts
		f.earlierText = f.textOf(value, v.object)
		if unchanged {
			f.value = value
		}
	}
}

// keepIfAlike is for an object without a mark. Its value may also be one that the rule had written out, or made from
// another source, so it must have the length of a fresh one, and what all renderings have in common.
func (f *field) keepIfAlike(object, fresh *doc.Value, samples []*doc.Value) {
	value := f.valueIn(object)
	written, rendered := f.textOf(value, object), f.textOf(f.valueIn(fresh), fresh)
	if f.VariableKeys || value.Kind() != f.valueIn(fresh).Kind() || len(written) != len(rendered) {
		return
	}
	var others []string
	for _, sample := range samples {
		others = append(others, f.textOf(f.valueIn(sample), sample))
	}
	for i := range len(written) {
		varies := slices.ContainsFunc(others, func(other string) bool { return i >= len(other) || other[i] != rendered[i] })
		if !varies && written[i] != rendered[i] {
			return
		}
	}
	f.value = value
}
