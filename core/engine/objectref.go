package engine

import (
	"cmp"
	"path"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"dragnet/core/doc"
	"dragnet/core/kube"
)

// Ref names an object, in whichever version.
type Ref struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
}

// RefOf returns the name of a manifest.
func RefOf(object *doc.Value) Ref {
	kind := kube.KindOf(object)
	return Ref{kind.Group, kind.Kind, object.Get("metadata", "namespace").Text(), object.Get("metadata", "name").Text()}
}

// GroupKind returns the object's type.
func (r Ref) GroupKind() runtimeschema.GroupKind {
	return runtimeschema.GroupKind{Group: r.Group, Kind: r.Kind}
}

// String returns "KIND NAMESPACE/NAME".
func (r Ref) String() string { return r.Kind + " " + path.Join(r.Namespace, r.Name) }

// Compare orders objects by namespace and name.
func (r Ref) Compare(other Ref) int {
	return cmp.Or(cmp.Compare(r.Namespace, other.Namespace), cmp.Compare(r.Name, other.Name),
		cmp.Compare(r.Kind, other.Kind), cmp.Compare(r.Group, other.Group))
}
