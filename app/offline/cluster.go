// Package offline runs the engine without a cluster. It stands in for what the API server does
// around admission: it knows which namespace an object is in, and which Namespaces and Nodes exist.
package offline

import (
	"context"
	"slices"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/guard"
)

// groupKind is a type of object, in any version.
type groupKind struct{ group, kind string }

var (
	namespaceKind  = groupKind{"", "Namespace"}
	nodeKind       = groupKind{"", "Node"}
	definitionKind = groupKind{"apiextensions.k8s.io", "CustomResourceDefinition"}
	modRuleKind    = groupKind{v1beta1.GroupVersion.Group, v1beta1.Kind}

	// referenceKinds are the kinds that a Cluster takes notice of.
	referenceKinds = []groupKind{namespaceKind, nodeKind, definitionKind}
)

func kindOf(object *doc.Value) groupKind {
	group, kind := guard.GroupKind(object)
	return groupKind{group, kind}
}

// clusterScoped lists, by group, the built-in kinds that are in no namespace.
var clusterScoped = map[string][]string{
	"": {"ComponentStatus", "Namespace", "Node", "PersistentVolume"},
	"admissionregistration.k8s.io": {
		"MutatingAdmissionPolicy", "MutatingAdmissionPolicyBinding", "MutatingWebhookConfiguration",
		"ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding", "ValidatingWebhookConfiguration",
	},
	"apiextensions.k8s.io":         {"CustomResourceDefinition"},
	"apiregistration.k8s.io":       {"APIService"},
	"authentication.k8s.io":        {"SelfSubjectReview", "TokenReview"},
	"authorization.k8s.io":         {"SelfSubjectAccessReview", "SelfSubjectRulesReview", "SubjectAccessReview"},
	"certificates.k8s.io":          {"CertificateSigningRequest", "ClusterTrustBundle"},
	"flowcontrol.apiserver.k8s.io": {"FlowSchema", "PriorityLevelConfiguration"},
	"internal.apiserver.k8s.io":    {"StorageVersion"},
	"networking.k8s.io":            {"IPAddress", "IngressClass", "ServiceCIDR"},
	"node.k8s.io":                  {"RuntimeClass"},
	"policy":                       {"PodSecurityPolicy"},
	"rbac.authorization.k8s.io":    {"ClusterRole", "ClusterRoleBinding"},
	"resource.k8s.io":              {"DeviceClass", "DeviceTaintRule", "ResourcePoolStatusRequest", "ResourceSlice"},
	"scheduling.k8s.io":            {"PriorityClass"},
	"storage.k8s.io":               {"CSIDriver", "CSINode", "StorageClass", "VolumeAttachment", "VolumeAttributesClass"},
	"storagemigration.k8s.io":      {"StorageVersionMigration"},
}

// Cluster is an engine.Cluster that holds given objects. It is safe for concurrent use.
type Cluster struct {
	namespaces, nodes map[string]*doc.Value
	customScope       map[groupKind]string
}

// NewCluster takes in the Namespaces, Nodes and CustomResourceDefinitions among objects. Of two with
// one name the later counts, as it would after kubectl apply.
func NewCluster(objects []*doc.Value) *Cluster {
	c := &Cluster{map[string]*doc.Value{}, map[string]*doc.Value{}, map[groupKind]string{}}
	for _, object := range objects {
		name := object.Get("metadata", "name").Text()
		switch kindOf(object) {
		case namespaceKind:
			// Every stored Namespace has this label.
			c.namespaces[name] = object.WithPath([]string{"metadata", "labels", "kubernetes.io/metadata.name"}, doc.NewString(name))
		case nodeKind:
			c.nodes[name] = object
		case definitionKind:
			spec := object.Get("spec")
			c.customScope[groupKind{spec.Get("group").Text(), spec.Get("names", "kind").Text()}] = spec.Get("scope").Text()
		}
	}
	return c
}

// Namespace returns the Namespace of that name, or nil.
func (c *Cluster) Namespace(_ context.Context, name string) (*doc.Value, error) {
	return c.namespaces[name], nil
}

// Node returns the Node of that name, or nil.
func (c *Cluster) Node(_ context.Context, name string) (*doc.Value, error) { return c.nodes[name], nil }

// OptedOut reports whether a Namespace is labelled to be left alone.
func (c *Cluster) OptedOut(namespace string) bool {
	return c.namespaces[namespace].Get("metadata", "labels", v1beta1.IgnoreLabel).Text() == "true"
}

// NamespaceOf returns the namespace that object is in: none if its kind is known to be
// cluster-scoped, else the one that it names, else fallback.
func (c *Cluster) NamespaceOf(object *doc.Value, fallback string) string {
	kind := kindOf(object)
	if slices.Contains(clusterScoped[kind.group], kind.kind) || c.customScope[kind] == "Cluster" {
		return ""
	}
	if named := object.Get("metadata", "namespace").Text(); named != "" {
		return named
	}
	return fallback
}
