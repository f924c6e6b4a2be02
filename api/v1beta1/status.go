package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ConditionReady is true once a rule is compiled and the webhook registration covers it.
const ConditionReady = "Ready"

// Reasons of the Ready condition.
const (
	// ReasonActive means that the rule is in effect.
	ReasonActive = "Active"
	// ReasonNothingToMatch means that the rule is ready, but that no request is in its scope.
	ReasonNothingToMatch = "NothingToMatch"
	// ReasonInvalid means that the rule does not compile; the message lists every error.
	ReasonInvalid = "Invalid"
	// ReasonNamespaceIgnored means that the rule is in a namespace whose requests never reach Dragnet.
	ReasonNamespaceIgnored = "NamespaceIgnored"
	// ReasonNotRegistered means that Dragnet cannot bring its webhook configurations into effect; the message says why.
	ReasonNotRegistered = "NotRegistered"
	// ReasonNotServed means that the cluster has no resource that the rule could match, as yet.
	ReasonNotServed = "NotServed"
	// ReasonNeverSent means that the rule names only kinds whose requests never reach a rule.
	ReasonNeverSent = "NeverSent"
	// ReasonLookupNotReady means that the cache of a lookup has not loaded, or that its kind is not served.
	ReasonLookupNotReady = "LookupNotReady"
	// ReasonLookupForbidden means that Dragnet may not read what the rule looks up; the message has the RBAC to add.
	ReasonLookupForbidden = "LookupForbidden"
	// ReasonDisabled means that the emergency switch is on, or that Dragnet is being removed.
	ReasonDisabled = "Disabled"
)

// AggregateLabel, set to "true", adds the rules of a ClusterRole to Dragnet's own.
const AggregateLabel = "admission.kubemod.io/aggregate-to-dragnet"

// ModRuleStatus tells whether a rule is in effect.
type ModRuleStatus struct {
	// ObservedGeneration is the generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions holds Ready: true once the rule is in effect, otherwise false with the reason.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
