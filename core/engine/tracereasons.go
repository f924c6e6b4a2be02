package engine

import (
	"fmt"
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube/schema"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/selector"
	"dragnet/core/redact"
	"dragnet/core/rule"
)

// Read is what a select found at the constant beginning of one of its paths.
type Read struct {
	// Path is in the notation of a select. If Value is nil, it ends at the first step that is missing.
	Path  string     `json:"path"`
	Value *doc.Value `json:"value,omitempty"`
	// Hint is set if no object of the kind can have the path.
	Hint string `json:"hint,omitempty"`
}

// tracedReads is how many paths of one select a trace shows.
const tracedReads = 8

// reads returns the paths of a select that are missing, and the operands of an expression.
func (e *evaluation) reads(r *rule.Rule, s *selector.Select) (reads []Read) {
	a := e.begin(r)
	_ = e.within(&a, func() { // the criterion reports what fails
		paths := s.Reads()
		for _, keys := range paths[:min(len(paths), 4*tracedReads)] {
			if len(keys) == 0 || slices.Equal(keys, []string{eval.RefsKey}) || len(reads) == tracedReads || e.traced >= tracedTotal {
				continue
			}
			read := e.read(keys)
			if slices.ContainsFunc(reads, func(other Read) bool { return other.Path == read.Path }) {
				continue
			}
			if read.Value == nil || !s.Plain() && isOperand(read.Value) {
				e.traced += len(read.Path) + read.Value.Size()
				read.Value = e.abridge(read.Value, e.readsSecret(r, [][]string{keys}))
				reads = append(reads, read)
			}
		}
	})
	return reads
}

// isOperand tells a scalar, or a list of them, from what a path only passes through.
func isOperand(v *doc.Value) bool {
	return v.Kind() != doc.Object && !v.At(0).IsContainer()
}

func (e *evaluation) read(keys []string) Read {
	s := &e.env.Context
	kind := s.Object.Get("kind").Text()
	read, rest := Read{Path: "$", Value: s.Object}, keys
	t := schema.Of(s.Object.Get("apiVersion").Text(), kind)
	if keys[0] == eval.RefsKey && len(keys) > 1 {
		read = Read{Path: "$." + eval.RefsKey + pathStep(keys[1]), Value: s.Ref(keys[1])}
		rest, t = keys[2:], nil
	}
	for ; len(rest) > 0 && read.Value.IsSet() && read.Value.Kind() != doc.List; rest = rest[1:] {
		key := rest[0]
		if t.Form() == schema.Struct && t.Child(key) == nil && read.Value.Get(key) == nil && key != eval.RefsKey {
			read.Hint = fmt.Sprintf("no %s has this field", kind)
			if hint := schema.Suggest(key, t.Fields()); strings.HasSuffix(hint, "?") {
				read.Hint += "; " + hint
			}
		}
		read.Path += pathStep(key)
		read.Value = read.Value.Get(key)
		t = t.Child(key)
	}
	read.Path = redact.Line(read.Path, tracedSize)
	return read
}

func pathStep(key string) string {
	if key == "" || strings.Trim(key, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != "" {
		return fmt.Sprintf("[%q]", key)
	}
	return "." + key
}

// traceRulesOutOfScope records why the rules that did not run were out of scope.
func (e *evaluation) traceRulesOutOfScope() {
	for r := range e.rules.All() {
		if reason := e.whyOutOfScope(r); reason != "" {
			e.record(&attempt{rule: r}, OutOfScope, redact.Line(reason, tracedSize))
		}
	}
}

func (e *evaluation) whyOutOfScope(r *rule.Rule) string {
	if e.result.Excluded != "" {
		return e.result.Excluded
	}
	switch mismatch, _ := r.Scope.Check(&e.scope); {
	case mismatch == rule.OtherNamespaceLabels && e.refs.namespace.value != nil:
		labels := e.refs.namespace.value.Get("metadata", "labels")
		return r.Scope.Describe(&e.scope, mismatch) + ": they are " + string(labels.JSON())
	case !runs(mismatch):
		return r.Scope.Describe(&e.scope, mismatch)
	case r.Type == v1beta1.TypePatch && !e.runsType(r.Type):
		return "this request cannot be patched"
	}
	return ""
}

// whyUnchanged names the operations of a Patch rule that had nothing to work on. It is "" without a trace.
func (e *evaluation) whyUnchanged(r *rule.Rule) string {
	if !e.req.Trace {
		return ""
	}
	var idle []string
	a := e.begin(r)
	_ = e.within(&a, func() { // the patch has just run these selects within the same budget
		for i := range r.Patch {
			if s := r.Patch.Select(i); s != nil {
				if items, _ := s.Items(&e.env); len(items) == 0 {
					idle = append(idle, fmt.Sprintf("spec.patch[%d]", i))
				}
			}
		}
	})
	if idle == nil {
		return "the object already is as the patch would make it"
	}
	reason := "the select of " + strings.Join(idle, " and of ") + " finds nothing"
	if len(idle) < len(r.Patch) {
		reason += ", and the object already is as the rest of the patch would make it"
	}
	return redact.Line(reason, maxMessage)
}

// traceLateMatches marks the Patch rules that did not match, but would have after the other rules.
func (e *evaluation) traceLateMatches() {
	for i := range e.result.Outcomes {
		o := &e.result.Outcomes[i]
		if o.Status == NoMatch && o.Type == v1beta1.TypePatch && len(e.result.Patch) > 0 && e.wouldMatch(o.Rule) {
			o.Reason = "it matches the patched object, but sees only the changes of earlier tiers: raise its executionTier to act on them"
		}
	}
}
