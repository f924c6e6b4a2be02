package lint

import (
	"slices"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/kube/schema"
)

// kindsOfCRDs returns each version that CustomResourceDefinitions declare.
func kindsOfCRDs(crds []*doc.Value) (kinds []*kind) {
	served := kube.BuiltIn().WithCRDs(crds)
	for _, crd := range crds {
		spec := crd.Get("spec")
		for _, version := range spec.Get("versions").Members() {
			gvk := runtimeschema.GroupVersionKind{
				Group: spec.Get("group").Text(), Version: version.Value.Get("name").Text(), Kind: spec.Get("names", "kind").Text(),
			}
			k := newKind(gvk)
			k.api, _ = served.Of(gvk)
			k.declared = schema.Declared(version.Value.Get("schema", "openAPIV3Schema"))
			kinds = append(kinds, k)
		}
	}
	return kinds
}

// kindOf is newKind with the schema of a CRD, if one was given.
func (l *linter) kindOf(gvk runtimeschema.GroupVersionKind) *kind {
	if i := slices.IndexFunc(l.declared, func(k *kind) bool { return k.api.Kind == gvk }); i >= 0 {
		return l.declared[i]
	}
	return newKind(gvk)
}
