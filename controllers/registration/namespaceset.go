package registration

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
)

const (
	always = "true"
	never  = "false"

	// maxPatterns bounds the CEL for the patterns on one resource. A condition may repeat it several
	// times, and the API server refuses one of more than 100,000 characters.
	maxPatterns = 8 << 10
)

// namespaceSet is a set of namespaces, those that do not exist yet included: the ones of which a formula
// over patterns holds, with exceptions by name. It is immutable.
type namespaceSet struct {
	// formula is CEL, and holds is the same in Go.
	formula    string
	holds      func(namespace string) bool
	exceptions sets.Set[string]
}

func allOrNone(value bool) namespaceSet {
	return namespaceSet{formula: strconv.FormatBool(value), holds: func(string) bool { return value }}
}

func (r namespaceSet) has(namespace string) bool {
	return r.holds(namespace) != r.exceptions.Has(namespace)
}

func (r namespaceSet) empty() bool { return r.formula == never && len(r.exceptions) == 0 }

func (r namespaceSet) equal(other namespaceSet) bool {
	return r.formula == other.formula && r.exceptions.Equal(other.exceptions)
}

func (r namespaceSet) not() namespaceSet {
	formula := "!(" + r.formula + ")"
	if value, err := strconv.ParseBool(r.formula); err == nil {
		formula = strconv.FormatBool(!value)
	} else if inner, ok := strings.CutPrefix(r.formula, "!("); ok { // every other formula begins with a bracket or a name
		formula = strings.TrimSuffix(inner, ")")
	}
	return namespaceSet{formula, func(namespace string) bool { return !r.holds(namespace) }, r.exceptions}
}

func (r namespaceSet) and(other namespaceSet) namespaceSet {
	if r.empty() || other.empty() {
		return allOrNone(false)
	}
	both := namespaceSet{exceptions: sets.New[string]()}
	both.holds = func(namespace string) bool { return r.holds(namespace) && other.holds(namespace) }
	switch {
	case r.formula == never || other.formula == never || r.formula == other.not().formula:
		both.formula = never
	case r.formula == always || r.formula == other.formula:
		both.formula = other.formula
	case other.formula == always:
		both.formula = r.formula
	default:
		both.formula = "(" + r.formula + ") && (" + other.formula + ")"
	}
	for _, exceptions := range []sets.Set[string]{r.exceptions, other.exceptions} {
		for namespace := range exceptions {
			if both.holds(namespace) != (r.has(namespace) && other.has(namespace)) {
				both.exceptions.Insert(namespace)
			}
		}
	}
	return both
}

func (r namespaceSet) minus(other namespaceSet) namespaceSet {
	if other.empty() {
		return r
	}
	return r.and(other.not())
}

func (r namespaceSet) or(other namespaceSet) namespaceSet {
	if r.empty() {
		return other
	}
	return r.not().minus(other).not()
}

// split returns the namespaces to send by name, and those to keep from the formula, sorted. It decides
// by name for the exceptions, and for the existing ones, whose requests are thus spared the CEL.
func (r namespaceSet) split(existing []string) (added, removed []string) {
	if r.formula == always || r.formula == never {
		existing = nil
	}
	spared := sets.New(existing...)
	for _, namespace := range sets.List(spared.Union(r.exceptions)) {
		if r.holds(namespace) || spared.Has(namespace) {
			removed = append(removed, namespace)
		}
		if r.has(namespace) {
			added = append(added, namespace)
		}
	}
	return added, removed
}

// union returns the namespaces of several rules. Past maxPatterns that is every namespace.
func union(scopes []ruleNamespaces) namespaceSet {
	patterns := map[string]*regexp.Regexp{}
	for _, c := range scopes {
		if c.all {
			return allOrNone(true)
		}
		if c.pattern != nil {
			// CEL reads Go's escapes, so the pattern stays text.
			patterns["request.namespace.matches("+strconv.QuoteToASCII(c.pattern.String())+")"] = c.pattern
		}
	}
	r := allOrNone(false)
	if len(patterns) > 0 {
		r.formula = strings.Join(slices.Sorted(maps.Keys(patterns)), " || ")
		if len(r.formula) > maxPatterns {
			return allOrNone(true)
		}
		r.holds = anyMatches(slices.Collect(maps.Values(patterns)))
	}
	r.exceptions = sets.New[string]()
	for _, c := range scopes {
		for _, namespace := range c.names {
			if !r.holds(namespace) {
				r.exceptions.Insert(namespace)
			}
		}
	}
	return r
}

// anyMatches remembers its answers, as each operation on a set asks again.
func anyMatches(patterns []*regexp.Regexp) func(string) bool {
	answers := map[string]bool{}
	return func(namespace string) bool {
		answer, ok := answers[namespace]
		if !ok {
			answer = slices.ContainsFunc(patterns, func(p *regexp.Regexp) bool { return p.MatchString(namespace) })
			answers[namespace] = answer
		}
		return answer
	}
}
