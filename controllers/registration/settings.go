// Package registration keeps the webhook configurations through which the API server calls Dragnet,
// and derives them from the rules.
//
// The planner asks each rule's Scope which requests it needs (plan.go). For each resource and operation, the namespaces
// of those rules are cut into partitions that do not overlap, so that a request is sent once and with the right failure
// policy (partition.go, labels.go). Resources with equal partitions share a webhook entry (entries.go). The Reconciler
// writes the configurations, and checks that the API server uses them (probe.go).
package registration

import (
	"net"
	"net/url"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"dragnet/api/v1beta1"
	"dragnet/core/engine"
)

// Name is the name of both webhook configurations, and in the chart of the Service and the ClusterRole.
const Name = v1beta1.InstallationName

// DisabledAnnotation, set to "true" on the system Namespace, is the emergency switch.
const DisabledAnnotation = "admission.kubemod.io/disabled"

// Paths says where the webhook server has its handlers.
type Paths struct{ Mutate, Validate, CriticalWorkload, ModRule, Author, Binding, OptOut string }

// Settings is what the configurations depend on, besides the rules, the served resources and the CA.
type Settings struct {
	engine.Settings
	// URL is the base URL of the webhook server. If it is nil, the chart's Service is called.
	URL *url.URL
	// ListenAddress is that of the webhook server. Its port must be open to the API server.
	ListenAddress string
	Paths         Paths
}

// Host returns the name that the API server expects in the certificate.
func (s Settings) Host() string {
	if s.URL != nil {
		return s.URL.Hostname()
	}
	return Name + "." + s.SystemNamespace + ".svc"
}

func (s Settings) firewallAdvice() string {
	_, port, _ := net.SplitHostPort(s.ListenAddress)
	return ". Open TCP port " + port + " of Dragnet's Pods to the control plane, in any firewall, security group or NetworkPolicy. " +
		"Or install with a port that is open, such as 10250, or with hostNetwork if the control plane cannot reach Pod addresses."
}

// sent selects the namespaces of which Sends is true, but for some more. The API server tests a
// selector on a Namespace's own labels, and on no other cluster-scoped object.
func (s Settings) sent(except []string) []metav1.LabelSelectorRequirement {
	if len(s.ManagedNamespaces) > 0 {
		return []metav1.LabelSelectorRequirement{
			named(metav1.LabelSelectorOpNotIn, append([]string{s.SystemNamespace}, except...)),
			named(metav1.LabelSelectorOpIn, s.ManagedNamespaces),
		}
	}
	return []metav1.LabelSelectorRequirement{
		named(metav1.LabelSelectorOpNotIn, slices.Concat([]string{s.SystemNamespace}, s.IgnoredNamespaces, except)),
	}
}

func named(operator metav1.LabelSelectorOperator, names []string) metav1.LabelSelectorRequirement {
	return metav1.LabelSelectorRequirement{
		Key: corev1.LabelMetadataName, Operator: operator, Values: slices.Compact(slices.Sorted(slices.Values(names))),
	}
}
