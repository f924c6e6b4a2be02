package lint

import (
	"slices"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube/schema"
	"dragnet/core/lang/render"
	"dragnet/core/lang/selector"
	"dragnet/core/rule"
)

var sameTier = Check{
	ID:      "same-tier",
	Summary: "A criterion waits for what another rule of its tier writes, and so does not see it.",
	Hint:    "give the rule that depends on the other a higher executionTier",
	run: func(p *pass) {
		for _, w := range p.wants() {
			if by := p.writers.find(p.subject, w); by != nil {
				p.warn(w.site, "", "%s writes %s in the same tier, and this criterion is judged before it does", by.ID(), by.at)
			}
		}
	},
}

// dependants reports on the side of the writer, for rules that are already installed.
func (s *subject) dependants(others []*subject) []Finding {
	p, own := &pass{subject: s, check: sameTier}, writers{}
	own.add(s)
	for _, other := range others {
		for _, w := range other.wants() {
			if by := own.find(other, w); by != nil {
				p.warn(site{field: by.leaf.field}, "", "a criterion of %s asks for %s in the same tier, and is judged before this writes it", other.ID(), by.at)
			}
		}
	}
	return p.findings
}

// want is something without which a criterion of a Patch rule fails. One that asks for the absence of
// something is none: rules that guard against each other's work are common, and mostly sound.
type want struct {
	site
	places []place
	// need has no Select if any value will do.
	need rule.Need
}

func (s *subject) wants() []want {
	if s.wanted != nil || s.Type != v1beta1.TypePatch {
		return s.wanted
	}
	s.wanted = []want{}
	for _, sel := range s.selects {
		c := sel.criterion
		if c == nil || c.inException || c.Negate {
			continue
		}
		at := site{field: sel.field}
		for _, need := range c.Needs() {
			if need.Select == sel.Select {
				s.wanted = append(s.wanted, want{at, sel.results(), need})
			} else if whole := need.Select.Outline().Whole; whole != nil && s.affords(len(s.kinds)) {
				places, _ := s.resolve(whole.Steps, 0)
				s.wanted = append(s.wanted, want{at, places, need})
			}
		}
		for _, p := range sel.paths {
			test, decides := testOf(sel, p)
			if decides && test >= 0 && all(p.places, func(at place) bool { return !inList(at) && !isDefaulted(at) }) {
				s.wanted = append(s.wanted, want{site: at, places: p.places})
			}
		}
	}
	return s.wanted
}

// metBy reports whether a value that is written to a place is what is wanted.
func (w want) metBy(v *doc.Value, at place) bool {
	switch {
	case v == render.Computed:
		// In a list it is nearly always a rewrite of each item, such as of its image.
		return !inList(at)
	case w.need.Select == nil:
		return at.form() != schema.Bool || v.IsTrue()
	case w.need.Values != nil:
		return slices.Contains(w.need.Values, textAt(v, at))
	}
	return w.need.Pattern.MatchString(textAt(v, at))
}

func textAt(v *doc.Value, at place) string {
	if at.form() == schema.String {
		return v.Spelling()
	}
	return v.Text()
}

// dependsOn reports whether a write can give an object that reader is to judge something that it wants.
func dependsOn(reader *subject, w want, by *write) bool {
	if by.ID() == reader.ID() || !w.metBy(by.leaf.value, by.at) || !reader.meets(by.subject) {
		return false
	}
	if w.need.Select == nil && by.op == v1beta1.OpReplace {
		return false
	}
	// The writer adds nothing if it only runs where the same is already there.
	return !slices.ContainsFunc(by.wants(), func(own want) bool {
		return anyPair(own.places, []place{by.at}, same) && (w.need.Select == nil || own.need.Select != nil && own.need.Pattern == w.need.Pattern && slices.Equal(own.need.Values, w.need.Values))
	}) && !excludes(reader, by.subject, w.need.Select)
}

func same(a, b place) bool { return a.keys.len() == b.keys.len() && related(a, b) }

// meets reports whether two rules may run on one request.
func (s *subject) meets(other *subject) bool {
	both := func(operation v1beta1.Operation) bool {
		return s.Scope.RunsOn(operation) && other.Scope.RunsOn(operation)
	}
	return (both(v1beta1.Create) || both(v1beta1.Update)) && s.overlaps(other.reach) && shareNamespace(s.Rule, other.Rule, s.systemNamespace)
}

// shareNamespace reports whether two rules are likely to apply in one place. Of two different
// patterns it cannot tell, unless one takes every namespace.
func shareNamespace(a, b *rule.Rule, system string) bool {
	if a.Namespace != system {
		a, b = b, a
	}
	covers := func(r *rule.Rule, namespace string) bool {
		return r.Scope.NamespaceRegex == nil && r.Scope.NamespaceSelector != nil || r.Scope.NamespaceRegex != nil && r.Scope.NamespaceRegex.MatchString(namespace)
	}
	const unheardOf = "zq0"
	switch {
	case a.Namespace != system:
		return a.Namespace == b.Namespace
	case b.Namespace != system:
		return covers(a, b.Namespace)
	}
	if a.Scope.NamespaceRegex == nil && a.Scope.NamespaceSelector == nil {
		a, b = b, a
	}
	if b.Scope.NamespaceRegex == nil && b.Scope.NamespaceSelector == nil {
		return a.Scope.NamespaceSelector == nil && (a.Scope.NamespaceRegex == nil || a.Scope.NamespaceRegex.MatchString(""))
	}
	return covers(a, unheardOf) || covers(b, unheardOf) || a.Scope.NamespaceRegex.String() == b.Scope.NamespaceRegex.String()
}

// excludes reports whether two rules ask one field, other than except, for different values.
func excludes(a, b *subject, except *selector.Select) bool {
	for _, x := range a.Match.Needs[:min(len(a.Match.Needs), maxCandidates)] {
		for _, y := range b.Match.Needs[:min(len(b.Match.Needs), maxCandidates)] {
			if x.Select != except && x.Values != nil && y.Values != nil && x.Select.Plain() && isPath(y, x.Select.Reads()[0]...) &&
				!slices.ContainsFunc(x.Values[:min(len(x.Values), maxCandidates)], func(v string) bool { return slices.Contains(y.Values, v) }) {
				return true
			}
		}
	}
	return false
}
