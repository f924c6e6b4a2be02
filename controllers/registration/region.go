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

// region is a set of namespaces, those that do not exist yet included: the ones of which a formula
// over patterns holds, with exceptions by name. It is immutable.
type region struct {
	// formula is CEL, and holds is the same in Go.
	formula    string
	holds      func(namespace string) bool
	exceptions sets.Set[string]
}

func constant(value bool) region {
	return region{formula: strconv.FormatBool(value), holds: func(string) bool { return value }}
}

func (r region) has(namespace string) bool { return r.holds(namespace) != r.exceptions.Has(namespace) }

func (r region) empty() bool { return r.formula == never && len(r.exceptions) == 0 }

func (r region) equal(other region) bool {
	return r.formula == other.formula && r.exceptions.Equal(other.exceptions)
}

func (r region) not() region {
	formula := "!(" + r.formula + ")"
	if value, err := strconv.ParseBool(r.formula); err == nil {
		formula = strconv.FormatBool(!value)
	} else if inner, ok := r.negated(); ok {
		formula = inner
	}
	return region{formula, func(namespace string) bool { return !r.holds(namespace) }, r.exceptions}
}

// negated undoes not. Every other formula begins with a bracket or a name.
func (r region) negated() (string, bool) {
	inner, ok := strings.CutPrefix(r.formula, "!(")
	return strings.TrimSuffix(inner, ")"), ok
}

func (r region) and(other region) region {
	if r.empty() || other.empty() {
		return constant(false)
	}
	both := region{exceptions: sets.New[string](), holds: func(namespace string) bool { return r.holds(namespace) && other.holds(namespace) }}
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

func (r region) minus(other region) region {
	if other.empty() {
		return r
	}
	return r.and(other.not())
}

func (r region) or(other region) region {
	if r.empty() {
		return other
	}
	return r.not().minus(other).not()
}

// split returns the namespaces to send by name, and those to keep from the formula, sorted. It decides
// by name for the exceptions, and for the known ones, whose requests are thus spared the CEL.
func (r region) split(known []string) (added, removed []string) {
	if r.formula == always || r.formula == never {
		known = nil
	}
	spared := sets.New(known...)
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

// union returns the region of several covers. Past maxPatterns that is every namespace.
func union(covers []cover) region {
	patterns := map[string]*regexp.Regexp{}
	for _, c := range covers {
		if c.all {
			return constant(true)
		}
		if c.pattern != nil {
			// CEL reads Go's escapes, so the pattern stays text.
			patterns["request.namespace.matches("+strconv.QuoteToASCII(c.pattern.String())+")"] = c.pattern
		}
	}
	r := constant(false)
	if len(patterns) > 0 {
		if r.formula = strings.Join(slices.Sorted(maps.Keys(patterns)), " || "); len(r.formula) > maxPatterns {
			return constant(true)
		}
		r.holds = anyMatches(slices.Collect(maps.Values(patterns)))
	}
	r.exceptions = sets.New[string]()
	for _, c := range covers {
		for _, namespace := range c.names {
			if !r.holds(namespace) {
				r.exceptions.Insert(namespace)
			}
		}
	}
	return r
}

// anyMatches remembers its answers, as each operation on a region asks again.
func anyMatches(patterns []*regexp.Regexp) func(string) bool {
	known := map[string]bool{}
	return func(namespace string) bool {
		answer, ok := known[namespace]
		if !ok {
			answer = slices.ContainsFunc(patterns, func(p *regexp.Regexp) bool { return p.MatchString(namespace) })
			known[namespace] = answer
		}
		return answer
	}
}
