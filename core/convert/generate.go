package convert

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/kube/schema"
)

// manifestWriter writes the object of a Generate entry. What is not constant stands in it as a mark until the end.
type manifestWriter struct {
	d      *draft
	values []value
}

var valueMark = regexp.MustCompile(`__value(\d+)__`)

func (w *manifestWriter) mark(v value) *doc.Value {
	if v.constant != nil && !hasBraces(v.constant) && !valueMark.Match(v.constant.JSON()) {
		return v.constant
	}
	w.values = append(w.values, v)
	return doc.NewString(fmt.Sprintf("__value%d__", len(w.values)-1))
}

func (w *manifestWriter) pipeline(v value) string {
	if v.pipeline != "" {
		return v.pipeline
	}
	return ".Target.syntheticRefs.variables." + w.d.addVariable(cmp.Or(v.key, "value"), v.orNull().Lines(celWidth))
}

// entry returns the manifest as a map if all that varies in it is text, and otherwise as a template of YAML.
func (w *manifestWriter) entry(manifest *doc.Value) v1beta1.GenerateEntry {
	replace := func(text string, action func(value) string) string {
		return valueMark.ReplaceAllStringFunc(text, func(mark string) string {
			n, _ := strconv.Atoi(valueMark.FindStringSubmatch(mark)[1])
			return action(w.values[n])
		})
	}
	if slices.ContainsFunc(w.values, func(v value) bool { return v.kind != doc.String }) {
		text := replace(string(style.Marshal(manifest, 0)), func(v value) string { return "{{ toJson " + w.pipeline(v) + " }}" })
		return v1beta1.GenerateEntry{Object: rawJSON(doc.NewString(text))}
	}
	return v1beta1.GenerateEntry{Object: rawJSON(mapTexts(manifest, func(text string) string {
		return replace(text, func(v value) string { return cmp.Or(v.asTemplate(), "{{ "+w.pipeline(v)+" }}") })
	}))}
}

// newManifest returns the start of one. namespace may be nil.
func newManifest(apiVersion, kind string, name, namespace *doc.Value) *doc.Value {
	metadata := doc.NewObject().With("name", name)
	if namespace.Text() != "" {
		metadata = metadata.With("namespace", namespace)
	}
	return doc.NewObject().With("apiVersion", doc.NewString(apiVersion)).With("kind", doc.NewString(kind)).With("metadata", metadata)
}

// copyOf returns a manifest with the labels, the annotations and the content of the object that a pipeline gives.
func (w *manifestWriter) copyOf(at node, manifest *doc.Value, pipeline string) *doc.Value {
	apiVersion, kind := kube.KindOf(manifest).ToAPIVersionAndKind()
	if !schema.IsBuiltIn(apiVersion, kind) {
		at.refuse("a copy is converted only for a built-in kind")
	}
	for _, key := range []string{"labels", "annotations"} {
		manifest = manifest.WithPath([]string{"metadata", key}, w.mark(value{pipeline: pipeline + ".metadata." + key}))
	}
	fields := schema.Of(apiVersion, kind)
	for _, key := range fields.Fields() {
		field := pipeline + "." + key
		if fields.Child(key).Form() == schema.String {
			field = `(default "" ` + field + ")" // null would become text there
		}
		if !slices.Contains(strings.Fields("apiVersion kind metadata status stringData"), key) {
			manifest = manifest.With(key, w.mark(value{pipeline: field}))
		}
	}
	return manifest
}
