package rule

import (
	"slices"

	"dragnet/api/v1beta1"
	"dragnet/core/kube"
)

// Exclusions is the part of Dragnet's flags that keeps namespaces out of the scope of every rule.
type Exclusions struct {
	SystemNamespace   string
	IgnoredNamespaces []string
	// ManagedNamespaces, unless empty, are the only ones that are sent.
	ManagedNamespaces []string
}

// Unmanaged reports whether opt-in mode leaves out the rules of a namespace.
func (x Exclusions) Unmanaged(namespace string) bool {
	return len(x.ManagedNamespaces) > 0 && namespace != x.SystemNamespace && !slices.Contains(x.ManagedNamespaces, namespace)
}

// Sends reports whether the requests of a namespace reach Dragnet.
func (x Exclusions) Sends(namespace string) bool { return x.excludesNamespace(namespace) == "" }

func (x Exclusions) excludesNamespace(namespace string) (reason string) {
	switch {
	case namespace == x.SystemNamespace:
		return "no rule applies in the system namespace"
	case x.Unmanaged(namespace):
		return "the namespace is not one of --managed-namespaces: add it to that list to cover it"
	case len(x.ManagedNamespaces) == 0 && slices.Contains(x.IgnoredNamespaces, namespace):
		return "the namespace is one of --ignored-namespaces: take it off that list to cover it"
	}
	return ""
}

// Excludes returns why the registration leaves out the requests for an object, or "". See also NeverSent.
func (x Exclusions) Excludes(resource kube.Resource, namespace, name string) (reason string) {
	switch {
	case resource.Parent() == kube.Namespaces:
		return x.excludesNamespace(name)
	case namespace != "":
		return x.excludesNamespace(namespace)
	case slices.Contains(OwnObjects(resource), name):
		return "no rule applies to the objects by which Dragnet is installed"
	}
	return ""
}

// NeverSent reports whether the API server shows a resource to no webhook, or no rule applies to it.
func NeverSent(api kube.API) bool {
	switch api.Group {
	case "admissionregistration.k8s.io", "authentication.k8s.io", "authorization.k8s.io", v1beta1.GroupVersion.Group:
		return true
	}
	return api.ReadOnly
}

// OwnObjects returns the names of Dragnet's own objects among those of a resource. They are never sent, so that
// Dragnet can always be repaired and removed.
func OwnObjects(resource kube.Resource) []string {
	switch resource.Parent() {
	case kube.Resource{Group: rbac, Name: "clusterroles"}, kube.Resource{Group: rbac, Name: "clusterrolebindings"}:
		return []string{v1beta1.InstallationName}
	case kube.CRDs:
		return []string{kube.ModRules.String(), kube.ModRuleExceptions.String()}
	}
	return nil
}
