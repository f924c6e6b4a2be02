package engine

import (
	"cmp"
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/lang/eval"
)

// A Pod differs from its template. This file makes the two comparable, for inherit.go.

// withPodOfObject returns the workload with the Pod, or the template, of the current object. Its containers lack what they
// get on their way through no doing of the namespace: default resources, the service account's token, the system's patches
// and the digest of their image.
func (e *evaluation) withPodOfObject(workload *doc.Value) *doc.Value {
	pod, written := podTemplate(e.env.Context.Object), podTemplate(e.owner(0)).Get("spec")
	req := *e.req
	req.Operation, req.Object, req.OldObject = v1beta1.Create, withPodSpec(e.input, written), nil
	req.Resource, req.RejectOnly, req.SystemOnly = req.Resource.Parent(), false, true
	patched := podTemplate(e.evaluateWithin(&req, func(inner *evaluation) { inner.onlyPatching = true }).Object).Get("spec")

	spec := withoutPins(pod.Get("spec"), patched)
	for _, list := range eval.ContainerLists {
		spec = withEach(spec, list, func(container *doc.Value) *doc.Value {
			was := sameItem(written.Get(list), container)
			if was == nil {
				return container
			}
			return containerAsWritten(was, cmp.Or(sameItem(patched.Get(list), container), was), container)
		})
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
	if written.Get("volumeMounts").Len() < now.Get("volumeMounts").Len() {
		now = withoutTokenMount(now)
	}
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

// withoutTokenMount undoes the API server's ServiceAccount plugin, which appends a mount to every container.
func withoutTokenMount(container *doc.Value) *doc.Value {
	mounts := slices.DeleteFunc(slices.Clone(container.Get("volumeMounts").Members()), func(m doc.Member) bool {
		return strings.HasPrefix(m.Value.Get("name").Text(), "kube-api-access-") &&
			m.Value.Get("mountPath").Text() == "/var/run/secrets/kubernetes.io/serviceaccount"
	})
	if len(mounts) == 0 {
		return container.Without("volumeMounts")
	}
	return container.With("volumeMounts", doc.ListOf(mounts))
}

// withHostPorts gives a template the host ports that the API server gives its Pods under hostNetwork. It returns the workload
// itself if there are none.
func withHostPorts(workload *doc.Value) *doc.Value {
	written := podTemplate(workload).Get("spec")
	if !written.Get("hostNetwork").IsTrue() {
		return workload
	}
	spec := written
	for _, list := range eval.ContainerLists {
		spec = withEach(spec, list, func(container *doc.Value) *doc.Value {
			return withEach(container, "ports", func(port *doc.Value) *doc.Value {
				return port.With("hostPort", cmp.Or(port.Get("hostPort"), port.Get("containerPort")))
			})
		})
	}
	if doc.Equal(spec, written) {
		return workload
	}
	return withPodSpec(workload, spec)
}

// withEach returns the object with each item of one of its lists changed.
func withEach(object *doc.Value, key string, change func(*doc.Value) *doc.Value) *doc.Value {
	items := slices.Clone(object.Get(key).Members())
	for i := range items {
		items[i].Value = change(items[i].Value)
	}
	if len(items) == 0 {
		return object
	}
	return object.With(key, doc.ListOf(items))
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
