package engine

import (
	"context"
	"time"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/rule"
)

// Request is one admission, whichever way it came.
type Request struct {
	Operation v1beta1.Operation
	// Namespace is empty for a cluster-scoped object, Namespaces included.
	Namespace string
	// Name may be empty if the object has it.
	Name string
	// Resource is zero offline.
	Resource rule.Resource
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

	// RejectOnly skips the Patch rules, for the validating phase.
	RejectOnly bool
	// Trace asks for an outcome for every rule, with its criteria. It does without the store's index.
	Trace bool
	// Deadline, unless zero, is when the rules that have not run yet count as unable to judge.
	Deadline time.Time
	// DefaultFailurePolicy is that of rules which state none. Empty means Fail.
	DefaultFailurePolicy v1beta1.FailurePolicy
	// Cluster and Objects may be nil.
	Cluster Cluster
	Objects Objects
	// Kinds, unless nil, has the Generate rules say what they want for the object.
	Kinds Kinds
}

// Kinds knows the kinds that rules generate.
type Kinds interface {
	ClusterScoped(runtimeschema.GroupKind) bool
}

// Objects answers the lookups of rules.
type Objects interface {
	// Find returns the object of a name, or nil if there is none; without a name, a list in the order
	// of namespace and name. The values lack managedFields, are shared, and are never changed. It must
	// not outlast ctx, nor keep the texts of q, whose memory is reused.
	Find(ctx context.Context, r *rule.Rule, q rule.Query) (*doc.Value, error)
}

// Cluster finds the objects that rules refer to. The values it returns are shared, and never changed.
type Cluster interface {
	// Namespace returns nil if there is none. It is asked only when a rule reads the reference.
	Namespace(ctx context.Context, name string) (*doc.Value, error)
	// Node returns nil if there is none.
	Node(ctx context.Context, name string) (*doc.Value, error)
	// OptedOut reports whether a namespace has the ignore label. It must not wait.
	OptedOut(namespace string) bool
}
