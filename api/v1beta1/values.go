package v1beta1

// RuleType says what a rule does to the objects that match.
type RuleType string

// The types of rule.
const (
	TypePatch    RuleType = "Patch"
	TypeReject   RuleType = "Reject"
	TypeGenerate RuleType = "Generate"
	TypeVerify   RuleType = "Verify"
)

// Action says whether a rule takes effect.
type Action string

// The actions.
const (
	Enforce Action = "Enforce"
	Warn    Action = "Warn"
	Audit   Action = "Audit"
)

// AllNamespaces, as the namespace of a Ref, stands for all.
const AllNamespaces = "*"

// AllResources, as an entry of spec.resources, stands for every resource that the cluster serves.
const AllResources = "*"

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
	OpMerge   PatchOp = "merge"
	OpDefault PatchOp = "default"

	OpApplyConfiguration PatchOp = "applyConfiguration"
	OpJSONPatch          PatchOp = "jsonPatch"
)

// PodTemplatePath, as the path of applyConfiguration or jsonPatch, makes the change to the pod template of a workload.
const PodTemplatePath = "/syntheticRefs/podTemplate"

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
