package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ConditionReady is true once a rule is compiled and the webhook registration covers it.
const ConditionReady = "Ready"

// Reasons of the Ready condition.
const (
	// ReasonActive means that the rule is in effect.
	ReasonActive = "Active"
	// ReasonInvalid means that the rule does not compile; the message lists every error.
	ReasonInvalid = "Invalid"
	// ReasonNamespaceIgnored means that the rule is in a namespace whose requests never reach Dragnet.
	ReasonNamespaceIgnored = "NamespaceIgnored"
	// ReasonNotRegistered means that Dragnet cannot write its webhook configurations; the message says why.
	ReasonNotRegistered = "NotRegistered"
)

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
