package engine

import (
	"time"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/lang/stable"
	"dragnet/core/rule"
)

// Request is one admission, whichever way it came.
type Request struct {
	Operation v1beta1.Operation
	// Namespace is empty for a cluster-scoped object, Namespaces included.
	Namespace string
	// Name may be empty if the object has it.
	Name string
	// Resource is zero offline, where it follows from the kind of the object.
	Resource kube.Resource
	// Version is that of the resource, and may be empty.
	Version string
	// Object is nil on DELETE.
	Object *doc.Value
	// OldObject is the stored object, on UPDATE and DELETE. An offline UPDATE may lack it.
	OldObject *doc.Value
	// UserInfo may be nil.
	UserInfo     *doc.Value
	FieldManager string
	DryRun       bool

	// FromFile says that the objects are as their author wrote them, without the API server's defaults.
	FromFile bool

	// Scanning says that Object is a stored one, and that nothing will be written. No violation is
	// excused for being stored, last-applied is left alone, and each Patch rule's outcome has its Patch.
	Scanning bool

	// Mutating leaves the Reject rules to the validating call that follows. Those that read the authored reference run in both,
	// as they tell written values from defaults, and the API server adds its defaults to a patch between the two.
	Mutating bool
	// RejectOnly skips the Patch rules, for the validating phase.
	RejectOnly bool
	// InOutage asks, with RejectOnly, about a Pod that would be admitted unpatched while Dragnet is down.
	InOutage bool
	// Trace asks for an outcome for every rule, with its criteria. It does without the store's index.
	Trace bool
	// Generate has the Generate rules say what they want for the object.
	Generate bool
	// Written, unless nil, has those rules keep the random and clock values that they have written before.
	Written stable.Written
	// LastWritten is when a stored object that comes without its managedFields was last updated.
	LastWritten time.Time
	// AnyKind puts every kind in the scope of a rule that names none, as KubeMod's dry run does.
	AnyKind bool
	// Exclusions leaves out what an API server would not have sent. It is nil if one has sent the request.
	Exclusions *rule.Exclusions
	// Secrets says what the result may show of Secrets.
	Secrets SecretPolicy
	// FromSecret says that any part of the object may have come from a Secret; see Outcome.ReadSecret.
	FromSecret bool

	// Now is the time of the request, for exceptions and templates.
	Now time.Time
	// Late, unless nil, reports that time is up for the system's rules, or else for the namespace's. Those that have not run
	// yet then count as unable to judge.
	Late func(system bool) bool
	// Series, unless nil, is the memory for the patched object.
	Series *doc.Series
	// Queue may be nil.
	Queue Queue
	// SystemOnly leaves out the namespace's own rules. It is for the writes of the system's Generate rules.
	SystemOnly bool
	// Workload is set for a Pod that is only tried, in place of the stored workloads that its owner reference would lead to.
	Workload *doc.Value
	// Workloads and Images may be nil.
	Workloads Workloads
	Images    Images
	// DefaultFailurePolicy is that of rules which state none. Empty means Fail.
	DefaultFailurePolicy v1beta1.FailurePolicy
	// Cluster may be nil, for one that is empty.
	Cluster Cluster
}

// Settings holds the flags of an installation that verdicts depend on.
type Settings struct {
	rule.Exclusions
	// DefaultFailurePolicy is that of rules which state none. Empty means Fail.
	DefaultFailurePolicy v1beta1.FailurePolicy
}

// DefaultSettings returns those of an installation in a namespace with no other flags.
func DefaultSettings(systemNamespace string) Settings {
	return Settings{SystemNamespace: systemNamespace, IgnoredNamespaces: []string{"kube-system"}, DefaultFailurePolicy: v1beta1.Fail}
}
