package scan

import (
	"cmp"
	"slices"

	"dragnet/api/v1beta1"
)

// Effect is what a rule would do to an object.
type Effect string

// The effects. Error means that the rule could not be evaluated or applied.
const (
	Patch  Effect = "patch"
	Reject Effect = "reject"
	Error  Effect = "error"
)

// Object names a stored object.
type Object struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
	UID        string `json:"uid,omitempty"`
}

// Finding is what one rule would do to one object.
type Finding struct {
	Rule      string            `json:"rule"`
	Action    v1beta1.Action    `json:"action"`
	Effect    Effect            `json:"effect"`
	Operation v1beta1.Operation `json:"operation"`
	Object    Object            `json:"object"`
	// Message is a rejection, the operations and paths of a patch, or an error. It never quotes a Secret.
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
}

// Summary is the outcome of a scan. Its lists are never nil.
type Summary struct {
	Rules   int `json:"rules"`
	Objects int `json:"objects"`
	// These count the objects with such a finding: Patched, Rejected and Errors from a rule that
	// enforces, and Warned from one that warns or audits.
	Patched  int `json:"patched"`
	Rejected int `json:"rejected"`
	Errors   int `json:"errors"`
	Warned   int `json:"warned"`
	// Groups is in the order of rule, effect and namespace.
	Groups []*Group `json:"groups"`
	Gaps   []Gap    `json:"gaps"`
	Notes  []string `json:"notes"`
}

type groupKey struct {
	rule, namespace string
	effect          Effect
}

// count takes in the findings on one object.
func (s *scan) count(findings []Finding) {
	var counted []*int
	for _, f := range findings {
		key := groupKey{f.Rule, f.Object.Namespace, f.Effect}
		group := s.groups[key]
		if group == nil {
			group = &Group{Rule: f.Rule, Action: f.Action, Effect: f.Effect, Namespace: f.Object.Namespace}
			s.groups[key], s.summary.Groups = group, append(s.summary.Groups, group)
		}
		group.Objects++
		if len(group.Examples) < s.Examples {
			group.Examples = append(group.Examples, f)
		}
		if total := s.summary.totalOf(f); !slices.Contains(counted, total) {
			*total++
			counted = append(counted, total)
		}
	}
}

func (s *Summary) totalOf(f Finding) *int {
	switch {
	case f.Action != v1beta1.Enforce:
		return &s.Warned
	case f.Effect == Patch:
		return &s.Patched
	case f.Effect == Reject:
		return &s.Rejected
	}
	return &s.Errors
}

func compareGroups(a, b *Group) int {
	return cmp.Or(cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Effect, b.Effect), cmp.Compare(a.Namespace, b.Namespace))
}
