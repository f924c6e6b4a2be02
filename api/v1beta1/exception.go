package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

const (
	// ExceptionKind is the kind of a ModRuleException.
	ExceptionKind = "ModRuleException"
	// ExceptVerb is what the author of a ModRuleException must be allowed to do to each ModRule that it names.
	ExceptVerb = "except"
)

// ExceptionAction says what rules do, instead of their own action, where an exception applies.
type ExceptionAction string

// The actions of an exception.
const (
	ExceptionSkip  ExceptionAction = "Skip"
	ExceptionAudit ExceptionAction = "Audit"
	ExceptionWarn  ExceptionAction = "Warn"
)

// Reasons of the Ready condition that only an exception has.
const (
	// ReasonExpired means that the time in spec.until has passed.
	ReasonExpired = "Expired"
	// ReasonNoRule means that the exception applies to none of the rules that it names; the message says why.
	ReasonNoRule = "NoRule"
)

// ModRuleException keeps rules of the system namespace away from some objects, without a change to those rules.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:printcolumn:name="Rules",type=string,JSONPath=`.spec.rules`
// +kubebuilder:printcolumn:name="Action",type=string,JSONPath=`.spec.action`
// +kubebuilder:printcolumn:name="Until",type=string,JSONPath=`.spec.until`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ModRuleException struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says which objects are spared, from which rules, and why.
	Spec ModRuleExceptionSpec `json:"spec"`

	// Status tells whether the exception is in effect.
	// +optional
	Status ModRuleExceptionStatus `json:"status,omitzero"`
}

// ModRuleExceptionList is a list of ModRuleExceptions.
//
// +kubebuilder:object:root=true
type ModRuleExceptionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ModRuleException `json:"items"`
}

// ModRuleExceptionSpec says which objects are spared, from which rules, and why.
type ModRuleExceptionSpec struct {
	// Rules names ModRules of the system namespace. The author of the exception needs the verb except on each.
	Rules []string `json:"rules"`

	// Match lists criteria that must all hold. For a rule with forEach they may read its item as @.
	// Without any, the exception covers the whole namespace.
	// +optional
	Match []Criterion `json:"match,omitempty"`

	// Action is what the rules do instead of their own: Skip (the default), Audit or Warn.
	// +optional
	Action ExceptionAction `json:"action,omitempty"`

	// Reason says why there is an exception.
	Reason string `json:"reason"`

	// Until is when the exception ends: an RFC 3339 time, or a date, which begins at midnight UTC.
	// +optional
	Until string `json:"until,omitempty"`

	// TargetNamespaceRegex, in the system namespace only, covers every namespace whose name matches, as
	// in a rule. With neither this nor namespaceSelector, such an exception covers cluster-scoped objects.
	// +optional
	TargetNamespaceRegex string `json:"targetNamespaceRegex,omitempty"`

	// NamespaceSelector, in the system namespace only, covers the namespaces with these labels.
	// +optional
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector,omitempty"`
}

// ModRuleExceptionStatus tells whether an exception is in effect.
type ModRuleExceptionStatus struct {
	// ObservedGeneration is the generation of the spec that this status describes.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions holds Ready: true while the exception is in effect, otherwise false with the reason.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}
