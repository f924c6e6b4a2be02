package rule

import (
	"regexp"
	"strings"

	"dragnet/api/v1beta1"
)

// Resource is what a request is addressed to, such as apps, deployments, scale.
type Resource struct{ Group, Name, Subresource string }

// String returns the form that spec.resources takes.
func (r Resource) String() string {
	return strings.TrimSuffix(strings.TrimSuffix(r.Name+"."+r.Group, ".")+"/"+r.Subresource, "/")
}

// The subresources through which a Pod's containers change.
const (
	EphemeralContainers = "ephemeralcontainers"
	Resize              = "resize"
)

// AddsToPod reports whether requests for the resource give a Pod new containers or resources. Rules that
// run on CREATE judge them too, although they are updates.
func (r Resource) AddsToPod() bool {
	return r.Group == "" && r.Name == "pods" && (r.Subresource == EphemeralContainers || r.Subresource == Resize)
}

// NeverSent reports whether the API server shows the resources of a group to no webhook, or no rule applies to them.
func NeverSent(group string) bool {
	switch group {
	case "admissionregistration.k8s.io", "authentication.k8s.io", "authorization.k8s.io", v1beta1.GroupVersion.Group:
		return true
	}
	return false
}

const rbac = "rbac.authorization.k8s.io"

// defaultGroups holds KubeMod's list, which a rule gets if it names no kind: the group of each resource.
var defaultGroups = map[string]string{
	"namespaces": "", "nodes": "", "configmaps": "", "persistentvolumeclaims": "", "persistentvolumes": "",
	"secrets": "", "services": "", "pods": "", "serviceaccounts": "",
	"daemonsets": "apps", "deployments": "apps", "replicasets": "apps", "statefulsets": "apps",
	"horizontalpodautoscalers": "autoscaling", "ingresses": "networking.k8s.io", "cronjobs": "batch", "jobs": "batch",
	"clusterrolebindings": rbac, "clusterroles": rbac, "rolebindings": rbac, "roles": rbac,
}

var workloads = []Resource{
	{Group: "apps", Name: "daemonsets"}, {Group: "apps", Name: "deployments"}, {Group: "apps", Name: "replicasets"}, {Group: "apps", Name: "statefulsets"},
	{Group: "batch", Name: "cronjobs"}, {Group: "batch", Name: "jobs"}, {Name: "replicationcontrollers"},
}

// subresourceOf names the subresources whose requests carry a kind of their own.
var subresourceOf = map[string]string{
	"Scale": "scale", "Eviction": "eviction", "Binding": "binding", "TokenRequest": "token",
	"PodExecOptions": "exec", "PodAttachOptions": "attach", "PodPortForwardOptions": "portforward",
}

var consonantY = regexp.MustCompile(`[^aeiou]y$`)

// Plural guesses the resource of a kind, for where there is no API server to ask.
func Plural(kind string) string {
	switch name := strings.ToLower(kind); {
	case name == "endpoints":
		return name
	case strings.HasSuffix(name, "s"):
		return name + "es"
	case consonantY.MatchString(name):
		return name[:len(name)-1] + "ies"
	default:
		return name + "s"
	}
}
