package v1beta1

import (
	v1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// config/schema turns pruning off in the CRD for every struct here, so that validation sees unknown fields and refuses them.
// A field of the type v1.JSON needs its two markers: without them controller-gen makes it a map, whose keys are all pruned.

// ModRule patches or rejects the Kubernetes objects that match its criteria, or generates others for them.
//
// +kubebuilder:object:root=true
// +kubebuilder:subresource:status
// +kubebuilder:metadata:annotations="helm.sh/resource-policy=keep"
// +kubebuilder:printcolumn:name="Type",type=string,JSONPath=`.spec.type`
// +kubebuilder:printcolumn:name="Action",type=string,JSONPath=`.spec.action`
// +kubebuilder:printcolumn:name="Tier",type=integer,JSONPath=`.spec.executionTier`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Reason",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].reason`
// +kubebuilder:printcolumn:name="Violations",type=integer,JSONPath=`.status.report.violations`
// +kubebuilder:printcolumn:name="Matched",type=integer,JSONPath=`.status.generate.matched`
// +kubebuilder:printcolumn:name="Failed",type=integer,JSONPath=`.status.generate.failed`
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
type ModRuleSpec struct {
	// Type is Patch, to change the objects that match, Reject, to refuse them, Generate, to keep
	// other objects in existence for each, or Verify, to check the signatures of their images.
	Type RuleType `json:"type"`

	// Action is Enforce (the default), Warn, which changes and denies nothing but tells the client
	// what would have happened, or Audit, which only records that.
	// +optional
	Action Action `json:"action,omitempty"`

	// NamespaceSelector limits the rule to objects in namespaces with these labels. A rule in the
	// system namespace then needs no targetNamespaceRegex; if it has both, both must hold.
	// +optional
	NamespaceSelector *metav1.LabelSelector `json:"namespaceSelector,omitempty"`

	// TargetNamespaceRegex widens a rule in the system namespace to every namespace whose name
	// matches. The pattern is not anchored, and cluster-scoped objects have an empty name, so ".*"
	// covers everything. Without it such a rule applies to cluster-scoped objects. It has no effect
	// in other namespaces, where a rule applies to the objects beside it.
	// +optional
	TargetNamespaceRegex string `json:"targetNamespaceRegex,omitempty"`

	// Resources lists what the API server sends for this rule, such as pods/exec or
	// deployments.apps/scale. In the system namespace, "*" stands for all resources. Without it, that
	// follows from the criteria on the kind and apiVersion.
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

	// Match lists the criteria that must all hold for the rule to act. At least one is required,
	// unless the rule has forEach or is a Verify rule.
	// +optional
	Match []Criterion `json:"match,omitempty"`

	// ForEach, on a Reject or Generate rule, is a select. Match is then judged for each of its results as @.
	// Each that matches is one rejection, or gets the entries of generate, which see it as .SelectedItem.
	// +optional
	ForEach string `json:"forEach,omitempty"`

	// AllowExisting, on a Reject or Verify rule, lets an update keep the violations that the stored object
	// has, but add none.
	// +optional
	AllowExisting bool `json:"allowExisting,omitempty"`

	// Exceptions lists the objects, or with forEach the items, that the rule leaves out.
	// +optional
	Exceptions []Exception `json:"exceptions,omitempty"`

	// Params is free data, which the rule reads at $.syntheticRefs.params.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Params *v1.JSON `json:"params,omitempty"`

	// Refs looks up other objects, which the rule reads at $.syntheticRefs.<as>.
	// +optional
	Refs []Ref `json:"refs,omitempty"`

	// Variables names values. CEL reads one as variables.<name>, and a select as $.syntheticRefs.variables.<name>.
	// +optional
	Variables []Variable `json:"variables,omitempty"`

	// Patch lists the operations of a Patch rule. They apply in order, all or none.
	// +optional
	Patch []PatchOperation `json:"patch,omitempty"`

	// RejectMessage is what a Reject rule tells the client: a Go template that sees .Target and .Namespace.
	// +optional
	RejectMessage string `json:"rejectMessage,omitempty"`

	// MessageExpression is CEL that gives the message of a Reject rule. If it fails or gives an empty
	// string, rejectMessage is used.
	// +optional
	MessageExpression string `json:"messageExpression,omitempty"`

	// Generate lists what a Generate rule keeps in existence for each stored object that matches.
	// +optional
	Generate []GenerateEntry `json:"generate,omitempty"`

	// GenerateOptions says when a Generate rule writes, and what becomes of that.
	// +optional
	GenerateOptions *GenerateOptions `json:"generateOptions,omitempty"`

	// Verify says which images a Verify rule covers, and who must have signed them.
	// +optional
	Verify *Verify `json:"verify,omitempty"`

	// FailurePolicy decides what happens to a request that the rule cannot judge, because Dragnet is
	// unreachable, the rule runs out of budget or a lookup or a registry is unavailable: Fail (the default)
	// refuses the request, and Ignore lets it pass.
	// +optional
	FailurePolicy FailurePolicy `json:"failurePolicy,omitempty"`
}

// Criterion selects values from an object and compares them, as text, with the first of
// matchValue, matchValues and matchRegex that is set. With none, a boolean is the answer and any
// other result matches.
type Criterion struct {
	// Select is an expression with JSONPath, such as $.spec.containers[*].image.
	// +optional
	Select string `json:"select,omitempty"`

	// CEL, instead of select, is a Kubernetes CEL expression over object, oldObject, request,
	// namespaceObject, params, refs, variables and, with forEach, item.
	// +optional
	CEL string `json:"cel,omitempty"`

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

// Variable is a named value. It is worked out when it is first read.
type Variable struct {
	// Name is letters, digits and _.
	Name string `json:"name"`

	// CEL gives the value. It can read the variables before it.
	CEL string `json:"cel"`
}

// PatchOperation is one change to an object.
type PatchOperation struct {
	// Op is add (which creates missing parents), replace (which fails the rule if the target is
	// missing), remove (which does nothing if it is), merge (a deep merge, in which lists merge by
	// their keys and null deletes) or default (a merge that never changes what is set). With
	// applyConfiguration and jsonPatch, cel gives the change as in a MutatingAdmissionPolicy.
	Op PatchOp `json:"op"`

	// Select runs the operation once for each result. The keys that its wildcards and filters took
	// are #0, #1, ... in path.
	// +optional
	Select string `json:"select,omitempty"`

	// Path is a JSON pointer, such as /metadata/labels/team. At the end of an add, -1 and - append
	// to a list; elsewhere -1 is its last item. It may begin with . for the selected item, and hold
	// template actions, each of which stays within one step. Only applyConfiguration and jsonPatch need none.
	// +optional
	Path string `json:"path,omitempty"`

	// When is a CEL test. The operation is left out where it is false. It sees the result of select as item.
	// +optional
	When string `json:"when,omitempty"`

	// CEL gives the value, instead of value. It sees the result of select as item.
	// +optional
	CEL string `json:"cel,omitempty"`

	// Prepend, on a merge or default, puts new items at the start of their list.
	// +optional
	Prepend bool `json:"prepend,omitempty"`

	// Value is a Go template with Sprig functions, whose output is read as YAML. It sees .Target,
	// .Namespace, .SelectedItem and .SelectKeyParts. It may also be a map, list, number or boolean,
	// in which each string is a template and stays a string.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Value *v1.JSON `json:"value,omitempty"`
}

// ValueJSON returns the value as JSON, or nil if there is none.
func (o *PatchOperation) ValueJSON() []byte {
	if o.Value == nil {
		return nil
	}
	return o.Value.Raw
}

// GenerateEntry is one object to generate.
type GenerateEntry struct {
	// Object is a manifest, written as the value of a patch is, with a constant apiVersion and kind.
	// Without a namespace it lands in the matched Namespace, or beside the matched object. If it names
	// the matched object, it sets fields on that.
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Object *v1.JSON `json:"object"`

	// Match lists further criteria that the matched object must meet to get this entry.
	// +optional
	Match []Criterion `json:"match,omitempty"`
}

// Exception keeps a rule away from what matches it.
type Exception struct {
	// Match lists criteria that must all hold.
	Match []Criterion `json:"match"`

	// Reason says why there is an exception.
	Reason string `json:"reason"`

	// Until is when the exception ends: an RFC 3339 time, or a date, which begins at midnight UTC.
	// +optional
	Until string `json:"until,omitempty"`
}

// Ref looks up an object by its name or, without one, a list of objects. Its author must be allowed
// to read them.
type Ref struct {
	// As names the result under $.syntheticRefs.
	As string `json:"as"`

	// APIVersion is that of the objects, such as scheduling.k8s.io/v1.
	APIVersion string `json:"apiVersion"`

	// Kind is that of the objects, such as PriorityClass.
	Kind string `json:"kind"`

	// Namespace is a template. The default is the namespace of the object being admitted. Only a rule
	// in the system namespace may name another, or "*" for all.
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// Name is a template. The result is undefined if there is no such object, or the name is empty or missing.
	// +optional
	Name string `json:"name,omitempty"`

	// Selector narrows a list by labels: text such as "app=web", a map of labels, or matchLabels and
	// matchExpressions. It may hold template actions.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Selector *v1.JSON `json:"selector,omitempty"`

	// Where narrows a list by the value of a field. It is answered from an index, so it takes no longer
	// among many objects than among few.
	// +optional
	Where *Where `json:"where,omitempty"`
}

// Where keeps the objects of a list that have one of some values in a field.
//
// +kubebuilder:pruning:PreserveUnknownFields
type Where struct {
	// Field is a path of keys and wildcards from @, the object in the list, such as @.spec.rules[*].host.
	Field string `json:"field"`

	// In is a select that gives the wanted values, such as $.spec.rules[*].host.
	In string `json:"in"`

	// CompareAs is Text (the default) or Host. Hosts are equal whatever their case, and *.example.com
	// stands for each host with one label in place of the *.
	// +optional
	CompareAs string `json:"compareAs,omitempty"`
}
