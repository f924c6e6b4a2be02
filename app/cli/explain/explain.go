// Package explain turns the engine's trace of one object into an account for the author of its rules.
package explain

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"dragnet/api/v1beta1"
	"dragnet/app/manifest"
	"dragnet/app/offline"
	"dragnet/core/engine"
	"dragnet/core/lang/eval"
	"dragnet/core/simulate"
)

// Explanation is what the rules made of an object. Its lists are never null.
type Explanation struct {
	// Object names it, as in "Pod shop/web".
	Object string `json:"object"`
	// File is empty for a stored object, as it is for an installed rule.
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Namespace is empty for a cluster-scoped object.
	Namespace  string            `json:"namespace,omitempty"`
	Operation  v1beta1.Operation `json:"operation"`
	Rejections []string          `json:"rejections"`
	Warnings   []string          `json:"warnings"`
	// Undone shows the frozen fields that got their stored values back, so that an unchanged manifest applies again.
	Undone string `json:"undone,omitempty"`
	// Rules are in the order in which they ran.
	Rules []Rule `json:"rules"`
	// Pods is about a new Pod of a workload, unless PodsError says why that cannot be judged.
	Pods      *Explanation `json:"pods,omitempty"`
	PodsError string       `json:"podsError,omitempty"`
}

// Rule is the account of one rule.
type Rule struct {
	engine.Outcome
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
	// Scope says why the rule reached the object. If it did not, Reason says why.
	Scope string `json:"scope,omitempty"`
	// Diff shows Patch; see manifest.Outline.
	Diff string `json:"diff,omitempty"`
	// HeldBackDiffs shows each entry of HeldBack.
	HeldBackDiffs []string `json:"heldBackDiffs,omitempty"`
	// Notes point to likely causes that the criteria do not show.
	Notes []string `json:"notes,omitempty"`
}

// forCluster takes the flags for manifests out of a note.
var forCluster = strings.NewReplacer(
	" among --objects", "", "is not among the manifests or --objects", "does not exist", "--old-object", "--operation UPDATE",
)

// Explain takes a verdict that was traced at the time now. It is safe for concurrent use on those of different documents.
func Explain(v offline.Verdict, rules *offline.RuleSet, now time.Time) Explanation {
	e := explainVerdict(v.Verdict, v.Manifest.String(), rules, now)
	if v.PodErr != nil {
		e.PodsError = v.PodErr.Error()
	} else if v.Pod != nil {
		e.Pods = new(explainVerdict(v.Pod, "A new Pod of "+e.Object, rules, now))
	}
	if !v.IsStored {
		place := v.Manifest.Place("")
		e.File, e.Line = place.File, place.Line
		return e
	}
	for part := &e; part != nil; part = part.Pods {
		for _, r := range part.Rules {
			for i, note := range r.Notes {
				r.Notes[i] = forCluster.Replace(note)
			}
		}
	}
	return e
}

func explainVerdict(v *simulate.Verdict, name string, rules *offline.RuleSet, now time.Time) Explanation {
	result := v.Result
	e := Explanation{
		Object: name, Operation: v.Operation, Namespace: v.Namespace,
		Rejections: append([]string{}, result.Rejections...), Warnings: append([]string{}, result.Warnings...),
		Rules: make([]Rule, len(result.Outcomes)),
	}
	for i, outcome := range result.Outcomes {
		r := &e.Rules[i]
		r.Outcome, r.Notes = outcome, notes(outcome, v.Namespace, now)
		if origin, ok := rules.Origin(outcome.ID).(manifest.Place); ok {
			r.File, r.Line = origin.File, origin.Line
		}
		if outcome.Status != engine.OutOfScope {
			r.Scope = outcome.InScope
			if outcome.Type != v1beta1.TypeGenerate {
				r.Scope = strings.TrimPrefix(r.Scope+"; runs on "+string(e.Operation), "; ")
			}
		}
		if len(outcome.Patch) > 0 {
			r.Diff = manifest.Outline(outcome.Before, outcome.After)
		}
		for _, change := range outcome.HeldBack {
			r.HeldBackDiffs = append(r.HeldBackDiffs, manifest.Outline(change.Before, change.After))
		}
	}
	if result.Restored != nil {
		e.Undone = manifest.Outline(result.Restored.Before, result.Restored.After)
	}
	return e
}

func notes(o engine.Outcome, namespace string, now time.Time) (notes []string) {
	switch decisive, _ := Decisive(o); {
	case o.Status == engine.OutOfScope, decisive.Select == kindSelect:
		return nil
	case o.Status == engine.NoMatch:
		if o.ForEach != nil && o.ForEach.Holds && !slices.ContainsFunc(o.Criteria, fails) {
			notes = append(notes, "no one item meets all the criteria")
		}
	default:
		for exception := range o.Rule.ExceptionsIn(namespace) {
			if exception.Expired(now) {
				notes = append(notes, fmt.Sprintf("the exception %q ended at %s", exception.Reason, exception.Until.Format(time.RFC3339)))
			}
		}
	}
	if o.Exception != nil && o.Status != engine.Exempt {
		notes = append(notes, fmt.Sprintf("%s has the action %s", o.Exception, o.Exception.Action))
	}
	if o.Type == v1beta1.TypeGenerate && o.Reason == "" && o.Status != engine.NoMatch && len(o.Generated) == 0 {
		notes = append(notes, "the match of each entry in spec.generate fails")
	}
	for _, c := range allCriteria(o) {
		for _, read := range c.Reads {
			note := whyMissing(read, o)
			if note != "" && !slices.Contains(notes, note) && (fails(c) || o.Status != engine.NoMatch) {
				notes = append(notes, note)
			}
		}
	}
	return notes
}

func fails(c engine.CriterionTrace) bool { return !c.Holds }

// allCriteria returns the trace of forEach, if there is one, and those of the criteria.
func allCriteria(o engine.Outcome) []engine.CriterionTrace {
	if o.ForEach == nil {
		return o.Criteria
	}
	return append([]engine.CriterionTrace{*o.ForEach}, o.Criteria...)
}

func whyMissing(read engine.Read, o engine.Outcome) string {
	if read.Value != nil {
		return ""
	}
	if read.Hint != "" {
		return hint(read)
	}
	switch name, isRef := strings.CutPrefix(read.Path, "$."+eval.RefsKey+"."); {
	case !isRef:
	case name == eval.Node:
		return "the Pod names no Node, or that is not among the manifests or --objects"
	case name == eval.OldObject:
		return "there is no stored object: give one with --old-object"
	default:
		for _, lookup := range o.Rule.Lookups {
			if lookup.As == name {
				return fmt.Sprintf("the lookup %s finds no %s among --objects", name, lookup.Kind.Kind)
			}
		}
	}
	return ""
}
