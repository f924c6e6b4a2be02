package lint

import (
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/core/kube/schema"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/selector"
)

var defaultedField = Check{
	ID:      "defaulted-field",
	Summary: "The rule asks whether a field is set that the API server always fills in.",
	Hint:    "compare it with the default value, or ask $.syntheticRefs.authored what the author wrote",
	run: func(p *pass) {
		for _, sel := range p.selects {
			for _, path := range sel.paths {
				test, decides := testOf(sel, path)
				// A test for presence may be there to tell kinds or items apart, or to shield a comparison.
				idle := test > 0 && decides && !p.Scope.NamesNoKind() &&
					!slices.ContainsFunc(path.places, inList) && coversKinds(p.subject, path.places)
				if (test < 0 || idle) && all(path.places, func(at place) bool { return isDefaulted(at) && settles(test, at) }) {
					p.warn(sel.at(path), "", "the API server fills in %s before any rule runs, so in a cluster it is never missing",
						path.places[0])
				}
			}
		}
		for _, o := range p.operations {
			for _, l := range o.leaves {
				if o.Op == v1beta1.OpDefault && all(l.places, isDefaulted) && !p.mayBeNew(l.places[0], o) {
					p.warn(l.site, "use add, with a select or criterion for the default value or on $.syntheticRefs.authored",
						"the API server fills in %s before any rule runs, so in a cluster op: default never sets it", l.places[0])
				}
			}
		}
	},
}

// testOf returns what a rule asks of the presence of a path, and whether that is a whole criterion.
func testOf(sel *selection, p *path) (test selector.Test, decides bool) {
	c := sel.criterion
	if c == nil || c.Compares() || p != sel.whole && p != sel.tested {
		return p.Test, false
	}
	test = p.Test
	if test == 0 && p.places != nil && p.places[0].form() != schema.Bool {
		test = selector.IsDefined
	}
	if c.Negate {
		test = -test
	}
	return test, true
}

// settles reports whether any default value answers a test. A number may be 0, and a map empty.
func settles(test selector.Test, at place) bool {
	switch max(test, -test) {
	case selector.IsNotEmpty:
		return at.form() != schema.Struct
	case selector.IsTrue:
		return at.form() == schema.String
	}
	return true
}

func inList(at place) bool { return slices.Contains(at.keys.slice(), anyKey) }

func coversKinds(s *subject, places []place) bool {
	return all(s.kinds, func(k *kind) bool { return slices.ContainsFunc(places, func(at place) bool { return at.kind == k }) })
}

// mayBeNew reports whether the rule itself may create the parent of a place, which then has no defaults yet.
func (s *subject) mayBeNew(at place, by *operation) bool {
	// A default makes what is missing on its way: a probe, a volume's source, or an item that it did not select.
	selected := by.Select != nil && by.places[0].keys.len() >= at.keys.len()-1
	if parent := at.keys.parent; parent != nil && inList(at) && (parent.key != anyKey || !selected) {
		return true
	}
	return len(s.operations) > maxFindings || slices.ContainsFunc(s.operations, func(o *operation) bool {
		return o.Op != v1beta1.OpDefault && slices.ContainsFunc(o.places, func(written place) bool {
			return related(written, at) && written.keys.len() <= at.keys.len()
		})
	})
}

func isDefaulted(at place) bool {
	return (at.ref == "" || at.ref == eval.OldObject) &&
		slices.Contains(schema.Defaulted(at.kind.apiVersion, at.kind.name), strings.Join(at.keys.slice(), "."))
}

// all reports whether there are items, and each passes a test.
func all[T any](items []T, holds func(T) bool) bool {
	return len(items) > 0 && !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}
