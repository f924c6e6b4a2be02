package scan

import (
	"cmp"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"dragnet/api/v1beta1"
	"dragnet/controllers/cluster"
	"dragnet/core/engine"
	"dragnet/core/rule"
)

// Effect is what a rule would do to an object.
type Effect string

// The effects.
const (
	Patch    Effect = "patch"
	Reject   Effect = "reject"
	Generate Effect = "generate"
	// Except means that the rule matches, and that an exception spares the object.
	Except Effect = "except"
	// Error means that the rule could not be evaluated or applied.
	Error Effect = "error"
)

// Object names a stored object.
type Object struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
	UID        string `json:"uid,omitempty"`
}

func (o Object) ref() engine.Ref {
	group := schema.FromAPIVersionAndKind(o.APIVersion, o.Kind).Group
	return engine.Ref{Group: group, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name}
}

// Finding is what one rule would do to one object. A workload is one object with its ReplicaSets, Jobs and Pods.
type Finding struct {
	Rule      string            `json:"rule"`
	Action    v1beta1.Action    `json:"action"`
	Effect    Effect            `json:"effect"`
	Operation v1beta1.Operation `json:"operation"`
	Object    Object            `json:"object"`
	// FoundIn is the first Pod, ReplicaSet or Job with the finding, unless the workload has it itself.
	FoundIn *Object `json:"foundIn,omitempty"`
	// Message is a rejection, the operations and paths of a patch, the names of generated objects, the reason of an
	// exception, or an error. It never quotes a Secret.
	Message string `json:"message,omitempty"`
}

// Group counts the findings of one rule in one namespace, with one effect.
type Group struct {
	Rule      string         `json:"rule"`
	Action    v1beta1.Action `json:"action"`
	Effect    Effect         `json:"effect"`
	Namespace string         `json:"namespace,omitempty"`
	Objects   int            `json:"objects"`
	// Examples holds the first Options.Examples findings.
	Examples []Finding `json:"-"`
}

// Gap is something that the scan needed, and could not read.
type Gap struct {
	What   string `json:"what"`
	Reason string `json:"reason"`
	// These are set for a list of rules, or of objects to judge.
	Source    cluster.Source `json:"-"`
	Forbidden bool           `json:"-"`
}

// Tally counts the objects of one rule.
type Tally struct {
	// Checked counts those in the rule's scope, and Violations those that it would patch or reject.
	Checked, Violations, Excepted, Errors int
	// Gaps is what the counts lack.
	Gaps []*Gap
}

// Summary is the outcome of a scan. Its lists are never nil.
type Summary struct {
	Rules   int `json:"rules"`
	Objects int `json:"objects"`
	// These count the objects with such a finding: Patched, Rejected and Errors from a rule that enforces, Warned from
	// one that warns or audits, and Excepted and Generating from any.
	Patched    int `json:"patched"`
	Rejected   int `json:"rejected"`
	Errors     int `json:"errors"`
	Warned     int `json:"warned"`
	Excepted   int `json:"excepted"`
	Generating int `json:"generating"`
	// Groups is in the order of rule, effect and namespace.
	Groups []*Group `json:"groups"`
	Gaps   []Gap    `json:"gaps"`
	Notes  []string `json:"notes"`
	// Tallies has each rule that can match a stored object.
	Tallies map[*rule.Rule]*Tally `json:"-"`
}

func compareGroups(a, b *Group) int {
	return cmp.Or(cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Effect, b.Effect), cmp.Compare(a.Namespace, b.Namespace))
}
