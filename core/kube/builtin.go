package kube

import (
	"slices"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	types "dragnet/core/kube/schema"
)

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

// subresourceOfKind holds the kinds that are sent to a subresource. A Scale is sent to that of any workload.
var subresourceOfKind = map[string]Resource{
	"Scale":                 {Group: "apps", Name: "deployments", Subresource: "scale"},
	"TokenRequest":          {Name: "serviceaccounts", Subresource: "token"},
	"Eviction":              {Name: "pods", Subresource: "eviction"},
	"Binding":               {Name: "pods", Subresource: "binding"},
	"PodExecOptions":        {Name: "pods", Subresource: "exec"},
	"PodAttachOptions":      {Name: "pods", Subresource: "attach"},
	"PodPortForwardOptions": {Name: "pods", Subresource: "portforward"},
}

// BuiltIn returns the kinds of Kubernetes itself, for where there is no cluster to ask.
var BuiltIn = sync.OnceValue(func() *Kinds {
	var apis []API
	for apiVersion, kind := range types.BuiltIn() {
		// The scheme also has lists, options and the answers of discovery.
		if types.IsBuiltIn(apiVersion, kind+"List") && !strings.HasPrefix(kind, "API") || subresourceOfKind[kind].Name != "" {
			apis = append(apis, guess(schema.FromAPIVersionAndKind(apiVersion, kind)))
		}
	}
	kinds := NewKinds(apis)
	kinds.offline = true
	return kinds
})

// guess returns the API that a kind has by convention.
func guess(kind schema.GroupVersionKind) API {
	api := API{Group: kind.Group, Name: Plural(kind.Kind), Version: kind.Version, Kind: kind}
	api.Namespaced = !slices.Contains(clusterScoped[kind.Group], kind.Kind)
	api.ReadOnly = kind.GroupKind() == schema.GroupKind{Kind: "ComponentStatus"}
	// The group of a CRD has a dot.
	api.Guessed = strings.Contains(kind.Group, ".") && clusterScoped[kind.Group] == nil &&
		!types.IsBuiltIn(kind.GroupVersion().String(), kind.Kind)
	// A Binding also has a resource of its own.
	if resource, found := subresourceOfKind[kind.Kind]; found && !api.Guessed && kind.Kind != "Binding" {
		api.Resource = resource
	}
	return api
}

// Plural returns the resource that a kind has by convention.
func Plural(kind string) string {
	name := strings.ToLower(kind)
	stem, endsInY := strings.CutSuffix(name, "y")
	switch {
	case name == "endpoints":
		return name
	case strings.HasSuffix(name, "s"):
		return name + "es"
	case endsInY && strings.TrimRight(stem, "aeiou") == stem:
		return stem + "ies"
	}
	return name + "s"
}
