package engine

import (
	"cmp"
	"slices"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/lang/eval"
)

// A Pod differs from its template. This file makes the two comparable, for inherit.go.

// withPodOfObject returns the workload with the Pod, or the template, of the current object. Its containers lack what they
// get on their way through no doing of the namespace: default resources, the system's patches and the digest of their image.
func (e *evaluation) withPodOfObject(workload *doc.Value) *doc.Value {
	pod, written := podTemplate(e.env.Context.Object), podTemplate(e.owner(0)).Get("spec")
	req := *e.req
	req.Operation, req.Object, req.OldObject = v1beta1.Create, withPodSpec(e.input, written), nil
	req.Resource, req.RejectOnly, req.SystemOnly = req.Resource.Parent(), false, true
	patched := podTemplate(e.evaluateWithin(&req, func(inner *evaluation) { inner.onlyPatching = true }).Object).Get("spec")

	spec := withoutPins(pod.Get("spec"), patched)
	for _, list := range eval.ContainerLists {
		containers := slices.Clone(spec.Get(list).Members())
		for i, m := range containers {
			if was := sameItem(written.Get(list), m.Value); was != nil {
				containers[i].Value = containerAsWritten(was, cmp.Or(sameItem(patched.Get(list), m.Value), was), m.Value)
			}
		}
		if containers != nil {
			spec = spec.With(list, doc.ListOf(containers))
		}
	}
	return withPod(workload, pod.With("spec", spec))
}

// withPod returns a workload or a Pod with the labels, annotations and spec of another template or Pod.
func withPod(object, pod *doc.Value) *doc.Value {
	path, _ := eval.TemplatePath(object)
	for _, key := range []string{"labels", "annotations"} {
		object = object.WithPath(slices.Concat(path, []string{"metadata", key}), pod.Get("metadata", key))
	}
	return withPodSpec(object, pod.Get("spec"))
}

func withPodSpec(object, spec *doc.Value) *doc.Value {
	path, _ := eval.TemplatePath(object)
	return object.WithPath(append(slices.Clip(path), "spec"), spec)
}

func containerAsWritten(written, patched, now *doc.Value) *doc.Value {
	now = withoutPatch(written, patched, now)
	for _, part := range now.Get("resources").Members() {
		path := []string{"resources", part.Key}
		if written.Get(path...) == nil {
			now = now.WithPath(path, nil)
			continue
		}
		for _, m := range part.Value.Members() {
			if part.Value.Kind() == doc.Object && written.Get(path...).Get(m.Key) == nil {
				now = now.WithPath(append(path, m.Key), nil)
			}
		}
	}
	return now
}

// withoutPatch gives now the written value wherever it has the patched one.
func withoutPatch(written, patched, now *doc.Value) *doc.Value {
	switch {
	case doc.Equal(patched, now):
		return written
	case patched.Kind() != doc.Object || now.Kind() != doc.Object || doc.Equal(written, patched):
		return now
	}
	for pair := range doc.Pairs(written, patched) {
		now = now.With(pair.Key, withoutPatch(pair.Was, pair.Now, now.Get(pair.Key)))
	}
	return now
}
