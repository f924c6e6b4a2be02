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
	// ReasonAuthorForbidden means that the rule has no effect, as its author has lost a right that it uses; the message names it.
	ReasonAuthorForbidden = "AuthorForbidden"
	// ReasonOverAllowance means that the rule has no effect, as the older rules of its namespace leave no room for it.
	ReasonOverAllowance = "OverAllowance"
	// ReasonNamespaceIgnored means that the rule is in a namespace whose requests never reach Dragnet.
	ReasonNamespaceIgnored = "NamespaceIgnored"
	// ReasonNotRegistered means that Dragnet cannot bring its webhook configurations into effect; the message says why.
	ReasonNotRegistered = "NotRegistered"
	// ReasonRegistrationEdited means that another writer keeps changing the webhook configurations.
	ReasonRegistrationEdited = "RegistrationEdited"
	// ReasonNotServed means that the cluster has no resource that the rule could match, as yet.
	ReasonNotServed = "NotServed"
	// ReasonNeverSent means that the rule names only kinds whose requests never reach a rule.
	ReasonNeverSent = "NeverSent"
	// ReasonLookupNotReady means that the cache of a lookup has not loaded, or that its kind is not served.
	ReasonLookupNotReady = "LookupNotReady"
	// ReasonLookupForbidden means that Dragnet may not read what the rule looks up; the message has the RBAC to add.
	ReasonLookupForbidden = "LookupForbidden"
	// ReasonGenerateForbidden means that Dragnet may not watch what a Generate rule matches or makes; the message has the RBAC to add.
	ReasonGenerateForbidden = "GenerateForbidden"
	// ReasonProgressing means that a Generate rule has not yet been through all the objects that it matches.
	ReasonProgressing = "Progressing"
	// ReasonCleaningUp means that what a Generate rule made is being removed.
	ReasonCleaningUp = "CleaningUp"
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

	// Generate tells how far a Generate rule has come.
	// +optional
	Generate *GenerateStatus `json:"generate,omitempty"`

	// Report counts the stored objects that break a Patch, Reject or Verify rule.
	// +optional
	Report *ReportStatus `json:"report,omitempty"`
}

// GenerateStatus counts the objects that a Generate rule matches. Only Made grows with their number.
type GenerateStatus struct {
	// Matched is the number of objects that the rule matches, or cannot judge.
	Matched int32 `json:"matched"`

	// InSync is how many of them have all that the rule generates.
	InSync int32 `json:"inSync"`

	// Failed is how many of them lack something that could not be generated, or keep something that could not be removed.
	Failed int32 `json:"failed"`

	// Reasons explains the first few failures.
	// +optional
	// +listType=atomic
	Reasons []string `json:"reasons,omitempty"`

	// Kinds is where Dragnet looks for what the rule has made, also after the spec has changed.
	// +optional
	// +listType=atomic
	Kinds []GeneratedKind `json:"kinds,omitempty"`

	// Made has a short digest of each object that a rule with sync: Once has made, so that one which
	// its users have deleted is not made again.
	// +optional
	Made string `json:"made,omitempty"`
}

// GeneratedKind is a kind that a rule may have written.
type GeneratedKind struct {
	// APIVersion is that of the objects.
	APIVersion string `json:"apiVersion"`

	// Kind is that of the objects.
	Kind string `json:"kind"`

	// Matched says that the rule may also have set fields on matched objects of this kind.
	// +optional
	Matched bool `json:"matched,omitempty"`
}
