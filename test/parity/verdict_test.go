package parity

import (
	"bytes"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"dragnet/core/doc"
)

// verdict is what the rules make of a request.
type verdict struct {
	// rejection holds the messages as the API server joins them. It is empty if the request is allowed.
	rejection string
	warnings  []string
	// object is nil for a rejection and for a DELETE.
	object    *doc.Value
	generated []*doc.Value
}

// outcome is the gist of a verdict.
type outcome string

const (
	allowed   outcome = "allowed"
	patched   outcome = "patched"
	warned    outcome = "warned"
	rejected  outcome = "rejected"
	generated outcome = "generated"
)

func (v verdict) outcome(c testCase) outcome {
	changed := v.object != nil && !doc.Equal(v.object, c.object)
	switch {
	case v.rejection != "":
		return rejected
	case len(v.generated) > 0, changed && c.outcome == generated: // a Generate rule may only set fields on the object
		return generated
	case len(v.warnings) > 0:
		return warned
	case changed:
		return patched
	}
	return allowed
}

// String returns YAML that is the same for equal verdicts, and gives a readable diff for others.
func (v verdict) String() string {
	var generated []string
	for _, object := range v.generated {
		generated = append(generated, asYAML(normalized(object)))
	}
	slices.Sort(generated)
	return "rejection: " + v.rejection +
		"\nwarnings:\n" + strings.Join(slices.Sorted(slices.Values(v.warnings)), "\n") +
		"\nobject:\n" + asYAML(normalized(v.object)) +
		"generated:\n" + strings.Join(generated, "---\n")
}

func asYAML(object *doc.Value) string {
	if object == nil {
		return ""
	}
	text, err := yaml.JSONToYAML(object.JSON())
	if err != nil {
		panic(err)
	}
	return string(text)
}

// normalized returns an answer of the API server without what differs from one write to the next.
func normalized(object *doc.Value) *doc.Value {
	if object == nil {
		return nil
	}
	// A Job repeats its UID in its selector and labels.
	uid := object.Get("metadata", "uid").Text()
	object = must(doc.Parse(bytes.ReplaceAll(object.JSON(), []byte(uid), []byte("UID"))))
	for _, key := range []string{"creationTimestamp", "resourceVersion", "generation", "managedFields"} {
		object = object.WithPath([]string{"metadata", key}, nil)
	}
	// Each Service gets an address of its own.
	for _, key := range []string{"clusterIP", "clusterIPs"} {
		object = object.WithPath([]string{"spec", key}, nil)
	}
	return withoutGenerateMarks(withoutDefaultTolerations(object))
}

// withoutDefaultTolerations drops the two tolerations that the API server appends to a Pod's. They come
// before those that a webhook appends, but after those of a manifest that was patched offline.
func withoutDefaultTolerations(object *doc.Value) *doc.Value {
	if object.Get("kind").Text() != "Pod" {
		return object
	}
	tolerations := slices.DeleteFunc(items(object.Get("spec", "tolerations")), func(toleration *doc.Value) bool {
		key := toleration.Get("key").Text()
		seconds, _ := toleration.Get("tolerationSeconds").Int()
		return seconds == 300 && (key == "node.kubernetes.io/not-ready" || key == "node.kubernetes.io/unreachable")
	})
	return object.WithPath([]string{"spec", "tolerations"}, doc.NewList(tolerations...))
}

// withoutGenerateMarks drops the label and annotations in which a Generate rule records its work.
func withoutGenerateMarks(object *doc.Value) *doc.Value {
	for _, field := range []string{"labels", "annotations"} {
		kept := slices.DeleteFunc(slices.Clone(object.Get("metadata", field).Members()), func(m doc.Member) bool {
			return strings.HasPrefix(m.Key, "admission.kubemod.io/generated") || strings.HasPrefix(m.Key, "admission.kubemod.io/fields-")
		})
		object = object.WithPath([]string{"metadata", field}, doc.NewObject(kept...))
	}
	return object
}
