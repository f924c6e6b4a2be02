// Package registration keeps the webhook configurations through which the API server calls Dragnet.
package registration

import (
	"net/url"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"dragnet/api/v1beta1"
)

// Name is the name of both webhook configurations, and in the chart of the Service and the ClusterRole.
const Name = "dragnet"

const (
	// timeoutSeconds is the API server's default.
	timeoutSeconds = 10
	// bindingTimeoutSeconds is shorter, as it is how long a hung Dragnet delays each Pod.
	bindingTimeoutSeconds = 5
)

// Paths says where the webhook server has its handlers.
type Paths struct{ Mutate, Validate, ModRule, Binding string }

// Settings is what the configurations depend on, besides the CA.
type Settings struct {
	SystemNamespace   string
	IgnoredNamespaces []string
	// URL is the base URL of the webhook server. If it is nil, the chart's Service is called.
	URL   *url.URL
	Paths Paths
}

// Host returns the name that the API server expects in the certificate.
func (s Settings) Host() string {
	if s.URL != nil {
		return s.URL.Hostname()
	}
	return Name + "." + s.SystemNamespace + ".svc"
}

// Webhooks is the content of the two configurations.
type Webhooks struct {
	Mutating   []admissionv1.MutatingWebhook
	Validating []admissionv1.ValidatingWebhook
}

// Desired returns the webhooks to register. Every field that the API server would default is set, so
// that they compare equal to what it stores.
func Desired(s Settings, caBundle []byte) Webhooks {
	var w Webhooks
	// ModRules are checked in both phases. The first precedes the CRD's own validation, which would
	// answer with only some of the errors. The second sees what other mutators made of the rule.
	modRules := s.webhook(modRuleEntry(), s.Paths.ModRule, caBundle)
	w.Mutating = append(w.Mutating, asMutating(modRules, admissionv1.NeverReinvocationPolicy))
	w.Validating = append(w.Validating, modRules)

	for _, e := range objectEntries() {
		e.namespaces = s.namespaceSelector()
		w.Mutating = append(w.Mutating, asMutating(s.webhook(e, s.Paths.Mutate, caBundle), admissionv1.IfNeededReinvocationPolicy))
		w.Validating = append(w.Validating, s.webhook(e, s.Paths.Validate, caBundle))
	}

	e := bindingEntry()
	e.namespaces = s.namespaceSelector()
	binding := s.webhook(e, s.Paths.Binding, caBundle)
	binding.SideEffects = new(admissionv1.SideEffectClassNoneOnDryRun)
	binding.TimeoutSeconds = new(int32(bindingTimeoutSeconds))
	w.Validating = append(w.Validating, binding)
	return w
}

// namespaceSelector leaves out the system, ignored and opted-out namespaces. The API server tests it
// on a Namespace's own labels, so it leaves out those Namespace objects too, and no other
// cluster-scoped object.
func (s Settings) namespaceSelector() metav1.LabelSelector {
	names := append([]string{s.SystemNamespace}, s.IgnoredNamespaces...)
	slices.Sort(names)
	return metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
		{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpNotIn, Values: slices.Compact(names)},
		{Key: v1beta1.IgnoreLabel, Operator: metav1.LabelSelectorOpNotIn, Values: []string{"true"}},
	}}
}

func (s Settings) webhook(e entry, path string, caBundle []byte) admissionv1.ValidatingWebhook {
	target := admissionv1.WebhookClientConfig{CABundle: caBundle}
	if s.URL != nil {
		target.URL = new(s.URL.JoinPath(path).String())
	} else {
		target.Service = &admissionv1.ServiceReference{Namespace: s.SystemNamespace, Name: Name, Path: &path, Port: new(int32(443))}
	}
	return admissionv1.ValidatingWebhook{
		Name:                    e.name,
		ClientConfig:            target,
		Rules:                   e.rules,
		FailurePolicy:           &e.onFailure,
		MatchPolicy:             new(admissionv1.Equivalent),
		NamespaceSelector:       &e.namespaces,
		ObjectSelector:          &metav1.LabelSelector{},
		MatchConditions:         e.conditions,
		SideEffects:             new(admissionv1.SideEffectClassNone),
		TimeoutSeconds:          new(int32(timeoutSeconds)),
		AdmissionReviewVersions: []string{"v1", "v1beta1"},
	}
}

func asMutating(w admissionv1.ValidatingWebhook, reinvocation admissionv1.ReinvocationPolicyType) admissionv1.MutatingWebhook {
	return admissionv1.MutatingWebhook{
		Name:                    w.Name,
		ClientConfig:            w.ClientConfig,
		Rules:                   w.Rules,
		FailurePolicy:           w.FailurePolicy,
		MatchPolicy:             w.MatchPolicy,
		NamespaceSelector:       w.NamespaceSelector,
		ObjectSelector:          w.ObjectSelector,
		MatchConditions:         w.MatchConditions,
		SideEffects:             w.SideEffects,
		TimeoutSeconds:          w.TimeoutSeconds,
		AdmissionReviewVersions: w.AdmissionReviewVersions,
		ReinvocationPolicy:      &reinvocation,
	}
}
