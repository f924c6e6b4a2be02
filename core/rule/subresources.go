package rule

import (
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/lang/eval"
)

// A subresource can write parts of an object without an UPDATE of the object itself. Reject rules that read those parts
// judge such requests too.

// MetadataFields are those that status and finalize can write.
var MetadataFields = []string{"annotations", "labels", "finalizers", "ownerReferences"}

// WritesMetadata reports whether a subresource can write MetadataFields. That of a custom resource cannot.
func WritesMetadata(resource kube.Resource) bool {
	isBuiltIn := !strings.Contains(resource.Group, ".") || strings.HasSuffix(resource.Group, ".k8s.io")
	return isBuiltIn && (resource.Subresource == "status" || resource.Subresource == "finalize")
}

// ReadsField reports whether the rule may read a field of a kind, and whether it names that field rather than one around it.
func (f *Facts) ReadsField(kind schema.GroupVersionKind, field []string) (reads, names bool) {
	for _, keys := range f.Reads {
		if path, inObject := eval.PathInKind(kind.GroupVersion().String(), kind.Kind, keys); inObject && doc.Overlap(path, field) {
			reads, names = true, names || len(path) >= len(field)
		}
	}
	return reads, names
}
