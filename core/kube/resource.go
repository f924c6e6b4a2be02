// Package kube holds what Kubernetes knows of its objects: resources and kinds here, and in the packages
// below it their schemas, their frozen fields and who wrote which field.
package kube

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"dragnet/api/v1beta1"
)

// Resource is what a request is addressed to, such as apps, deployments, scale.
type Resource struct{ Group, Name, Subresource string }

// Resources that have a special meaning to Dragnet.
var (
	Pods              = Resource{Name: "pods"}
	Namespaces        = Resource{Name: "namespaces"}
	Nodes             = Resource{Name: "nodes"}
	Secrets           = Resource{Name: "secrets"}
	ModRules          = Resource{Group: v1beta1.GroupVersion.Group, Name: "modrules"}
	ModRuleExceptions = Resource{Group: v1beta1.GroupVersion.Group, Name: "modruleexceptions"}
	CRDs              = Resource{Group: CRDKind.Group, Name: "customresourcedefinitions"}
)

// String returns the form that spec.resources takes, such as deployments.apps/scale.
func (r Resource) String() string {
	text := r.Name
	if r.Group != "" {
		text += "." + r.Group
	}
	if r.Subresource != "" {
		text += "/" + r.Subresource
	}
	return text
}

// Parent returns the resource without its subresource.
func (r Resource) Parent() Resource { return Resource{Group: r.Group, Name: r.Name} }

// AddsToPod reports whether requests for the resource give a Pod new containers or resources. Rules that
// run on CREATE judge them too, although they are updates.
func (r Resource) AddsToPod() bool {
	return (r.Subresource == "ephemeralcontainers" || r.Subresource == "resize") && r.Parent() == Pods
}

// Carries reports whether r is a subresource whose requests hold an object of this kind, as scale holds a Scale.
func (r Resource) Carries(kind string) bool {
	return r.Subresource != "" && r.Subresource == subresourceOfKind[kind].Subresource
}

// API is one version of a resource or subresource.
type API struct {
	Resource
	Version string
	// Kind is that of the objects in its requests. For a subresource, it may be of another group.
	Kind       schema.GroupVersionKind
	Namespaced bool
	ReadOnly   bool `json:",omitempty"`
	// Guessed says that there was neither a cluster nor a CRD to ask, so that Name and Namespaced may be wrong.
	Guessed bool `json:"-"`
}

// GroupVersionResource returns where requests for the API go.
func (a API) GroupVersionResource() schema.GroupVersionResource {
	return schema.GroupVersionResource{Group: a.Group, Version: a.Version, Resource: a.Name}
}

func compareAPIs(a, b API) int {
	return cmp.Or(
		strings.Compare(a.Group, b.Group), strings.Compare(a.Name, b.Name),
		strings.Compare(a.Subresource, b.Subresource), strings.Compare(a.Version, b.Version),
	)
}
