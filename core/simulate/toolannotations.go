package simulate

import (
	"slices"
	"strings"

	"dragnet/core/doc"
)

var annotationsPath = []string{"metadata", "annotations"}

// toolPrefixes begin the annotations by which Helm and kustomize follow an object through a
// post-renderer or a function. They never reach a cluster, so rules neither see nor change them.
var toolPrefixes = []string{
	"postrenderer.helm.sh/", "internal.config.kubernetes.io/", "kustomize.config.k8s.io/",
	"config.kubernetes.io/index", "config.kubernetes.io/path", "config.k8s.io/id",
}

func isToolAnnotation(annotation doc.Member) bool {
	return slices.ContainsFunc(toolPrefixes, func(prefix string) bool { return strings.HasPrefix(annotation.Key, prefix) })
}

// withoutToolAnnotations returns object itself if it has no such annotation.
func withoutToolAnnotations(object *doc.Value) *doc.Value {
	annotations := object.Get(annotationsPath...).Members()
	if !slices.ContainsFunc(annotations, isToolAnnotation) {
		return object
	}
	if own := slices.DeleteFunc(slices.Clone(annotations), isToolAnnotation); len(own) > 0 {
		return object.WithPath(annotationsPath, doc.NewObject(own...))
	}
	return object.WithPath(annotationsPath, nil)
}

// withToolAnnotations gives patched the annotations that withoutToolAnnotations took from original, which left seen.
func withToolAnnotations(original, seen, patched *doc.Value) *doc.Value {
	annotations := original.Get(annotationsPath...)
	if now := patched.Get(annotationsPath...); !doc.Equal(now, seen.Get(annotationsPath...)) {
		kept := slices.DeleteFunc(slices.Clone(annotations.Members()), func(m doc.Member) bool { return !isToolAnnotation(m) })
		annotations = doc.NewObject(slices.Concat(now.Members(), kept)...)
	}
	return patched.WithPath(annotationsPath, annotations)
}
