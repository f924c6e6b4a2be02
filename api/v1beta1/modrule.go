package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// The schema keeps unknown fields within the spec so that validation sees and refuses them. The API
// server would otherwise drop them in silence for every client that does not ask for strictness.

// ModRule patches or rejects the Kubernetes objects that match its criteria.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:printcolumn:name="Type",type=string,JSONPath=`.spec.type`
// +kubebuilder:printcolumn:name="Tier",type=integer,JSONPath=`.spec.executionTier`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
type ModRule struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// Spec says which objects the rule acts on, and what it does to them.
	Spec ModRuleSpec `json:"spec"`

	// Status tells whether the rule is in effect.
	// +optional
	Status ModRuleStatus `json:"status,omitzero"`
}

// ModRuleList is a list of ModRules.
//
// +kubebuilder:object:root=true
type ModRuleList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ModRule `json:"items"`
}

// ModRuleSpec says which objects a rule acts on, and what it does to them.
//
// +kubebuilder:pruning:PreserveUnknownFields
type ModRuleSpec struct {
	// Type is Patch, to change the objects that match, or Reject, to refuse them.
	Type RuleType `json:"type"`

	// TargetNamespaceRegex widens a rule in the system namespace to every namespace whose name
	// matches. The pattern is not anchored, and cluster-scoped objects have an empty name, so ".*"
	// covers everything. Without it such a rule applies to cluster-scoped objects. It has no effect
	// in other namespaces, where a rule applies to the objects beside it.
	// +optional
	TargetNamespaceRegex string `json:"targetNamespaceRegex,omitempty"`

	// Resources lists what the API server sends for this rule, such as pods/exec or
	// deployments.apps/scale. Without it, that follows from the criteria on $.kind and $.apiVersion.
	// +optional
	Resources []string `json:"resources,omitempty"`

	// AdmissionOperations lists the operations that the rule runs on: CREATE, UPDATE, DELETE or CONNECT.
	// The default is CREATE and UPDATE. On DELETE the rule sees the stored object, and cannot patch it.
	// +optional
	AdmissionOperations []Operation `json:"admissionOperations,omitempty"`

	// ExecutionTier orders Patch rules, lowest first, from -32767 to 32766. The rules of one tier
	// all match against the result of the tiers before it. The default is 0.
	// +optional
	ExecutionTier int64 `json:"executionTier,omitempty"`

	// Match lists the criteria that must all hold for the rule to act. At least one is required.
	Match []Criterion `json:"match"`

	// Patch lists the operations of a Patch rule. They apply in order, all or none.
	// +optional
	Patch []PatchOperation `json:"patch,omitempty"`

	// RejectMessage is what a Reject rule tells the client: a Go template that sees .Target and .Namespace.
	// +optional
	RejectMessage string `json:"rejectMessage,omitempty"`

	// FailurePolicy decides what happens to a request that the rule cannot judge, because Dragnet is
	// unreachable, the rule runs out of budget or a lookup is unavailable: Fail (the default) refuses
	// the request, and Ignore lets it pass.
	// +optional
	FailurePolicy FailurePolicy `json:"failurePolicy,omitempty"`
}

// Criterion selects values from an object and compares them, as text, with the first of
// matchValue, matchValues and matchRegex that is set. With none, a boolean is the answer and any
// other result matches.
//
// +kubebuilder:pruning:PreserveUnknownFields
type Criterion struct {
	// Select is an expression with JSONPath, such as $.spec.containers[*].image.
	Select string `json:"select"`

	// MatchValue is the text that a result must equal.
	// +optional
	MatchValue *string `json:"matchValue,omitempty"`

	// MatchValues lists texts, one of which a result must equal.
	// +optional
	MatchValues []string `json:"matchValues,omitempty"`

	// MatchRegex is a pattern (RE2, not anchored) that a result must match.
	// +optional
	MatchRegex *string `json:"matchRegex,omitempty"`

	// MatchFor says how many of the results must match: Any (the default) or All.
	// +optional
	MatchFor MatchFor `json:"matchFor,omitempty"`

	// Negate inverts the answer.
	// +optional
	Negate bool `json:"negate,omitempty"`
}

// PatchOperation is one change to an object.
//
// +kubebuilder:pruning:PreserveUnknownFields
type PatchOperation struct {
	// Op is add (which creates missing parents), replace (which fails the rule if the target is
	// missing) or remove (which does nothing if it is).
	Op PatchOp `json:"op"`

	// Select runs the operation once for each result. The keys that its wildcards and filters took
	// are #0, #1, ... in path.
	// +optional
	Select string `json:"select,omitempty"`

	// Path is a JSON pointer, such as /metadata/labels/team. At the end of an add, -1 and - append
	// to a list; elsewhere -1 is its last item.
	Path string `json:"path"`

	// Value is a Go template with Sprig functions, whose output is read as YAML. It sees .Target,
	// .Namespace, .SelectedItem and .SelectKeyParts.
	// +optional
	Value string `json:"value,omitempty"`
}

// RuleType says what a rule does to the objects that match.
type RuleType string

// The types of rule.
const (
	TypePatch  RuleType = "Patch"
	TypeReject RuleType = "Reject"
)

// Operation is what a request does to an object.
type Operation string

// The operations that a rule can run on.
const (
	Create Operation = "CREATE"
	Update Operation = "UPDATE"
	Delete Operation = "DELETE"
	// Connect is the operation of pods/exec and its kin. A rule that runs on Create runs on it too.
	Connect Operation = "CONNECT"
)

// MatchFor says how many of a select's results must match.
type MatchFor string

// The values of matchFor.
const (
	MatchAny MatchFor = "Any"
	MatchAll MatchFor = "All"
)

// PatchOp is the kind of change that a PatchOperation makes.
type PatchOp string

// The kinds of change.
const (
	OpAdd     PatchOp = "add"
	OpReplace PatchOp = "replace"
	OpRemove  PatchOp = "remove"
)

// FailurePolicy decides the fate of a request that a rule cannot judge.
type FailurePolicy string

// The failure policies.
const (
	Fail   FailurePolicy = "Fail"
	Ignore FailurePolicy = "Ignore"
)

// The range of executionTier.
const (
	MinTier = -32767
	MaxTier = 32766
)

// Operations returns the operations that the rule runs on, with the default filled in.
func (s *ModRuleSpec) Operations() []Operation {
	if len(s.AdmissionOperations) == 0 {
		return []Operation{Create, Update}
	}
	return s.AdmissionOperations
}
