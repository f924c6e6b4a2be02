package lint

import (
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/core/kube/schema"
	"dragnet/core/lang/selector"
)

var unguardedAppend = Check{
	ID:      "unguarded-append",
	Summary: "An add puts an item into a list, and nothing stops it from doing so again.",
	Hint:    "use op: merge with a path that ends in /-, which adds the item once, or add a criterion that fails once it is there",
	run: func(p *pass) {
		// Guards are compared with operations pair by pair.
		if len(p.operations)*p.visits > 100*maxVisits || p.partial() ||
			!p.Scope.RunsOn(v1beta1.Create) && !p.Scope.RunsOn(v1beta1.Update) {
			return
		}
		var guarded, asked bool
		for _, o := range p.operations {
			if !inserts(o) || slices.ContainsFunc(p.operations, func(other *operation) bool { return undoes(other, o) }) {
				continue
			}
			if !asked {
				guarded, asked = p.stopsItself(), true
			}
			if !guarded && (o.When == nil || !mentions(o.When.String(), o)) && !p.watches(o.field+".select", o) {
				list := o.places[0]
				list.keys = list.keys.parent
				p.warn(site{field: o.field + ".path"}, "",
					"this adds to %s again on each update, and when the API server calls twice", list)
			}
		}
	},
}

// inserts reports whether an operation makes a list longer.
func inserts(o *operation) bool {
	if o.Op != v1beta1.OpAdd || len(o.Steps) == 0 || len(o.places) == 0 || o.places[0].keys == nil || o.places[0].lost() {
		return false
	}
	last := o.Steps[len(o.Steps)-1]
	if last.Kind != selector.Named {
		return false
	}
	form := o.places[0].keys.in.Form()
	return form == schema.List || form == schema.Unknown && last.Keys[0].Text[0] == '-' && isIndex(last.Keys[0].Text)
}

// undoes reports whether an operation removes items of the list that insert adds to, or sets it afresh.
func undoes(o, insert *operation) bool {
	return !inserts(o) && o.Op != v1beta1.OpDefault && anyPair(o.places, insert.places, func(at, item place) bool {
		return related(at, item) && (at.keys.len() < item.keys.len() && o.Op != v1beta1.OpMerge ||
			at.keys.len() == item.keys.len() && o.Op == v1beta1.OpRemove)
	})
}

// stopsItself reports whether a criterion may fail because of something that the rule writes.
func (s *subject) stopsItself() bool {
	return slices.ContainsFunc(s.operations, func(o *operation) bool {
		return s.watches("", o) ||
			slices.ContainsFunc(s.criteria, func(c criterion) bool { return c.CEL != nil && mentions(c.CEL.String(), o) })
	})
}

// mentions reports whether CEL holds the last key that an operation names, which is as far as lint looks into it.
func mentions(source string, o *operation) bool {
	for _, p := range o.places {
		if strings.Contains(source, lastNamed(p)) {
			return true
		}
	}
	return false
}

// watches reports whether what an operation writes can turn off the select in field or, if that is
// empty, any criterion.
func (s *subject) watches(field string, o *operation) bool {
	written := o.places
	if o.Op == v1beta1.OpMerge || o.Op == v1beta1.OpDefault {
		written = nil
		for _, l := range o.leaves {
			written = append(written, l.places...)
		}
	}
	grows := inserts(o)
	for _, sel := range s.selects {
		c := sel.criterion
		if field == "" && c == nil || field != "" && sel.field != field {
			continue
		}
		asked := sel.whole
		if sel.tested != nil && sel.tested.Test > 0 {
			asked = sel.tested
		}
		// One more item cannot make a path lose a result, unless a filter further up looks at the list.
		monotone := grows && asked != nil && (c == nil || !c.Negate && !c.All && !c.inException)
		for _, read := range sel.paths {
			if monotone && read == asked && !namesAnIndex(read) {
				continue
			}
			if anyPair(read.places, written, func(at, changed place) bool {
				filtered := at.keys.len() - (len(read.Steps) - read.Inherited)
				return related(at, changed) && (!monotone || read.Inherited == 0 || filtered < changed.keys.len())
			}) {
				return true
			}
		}
	}
	return false
}

func namesAnIndex(p *path) bool {
	return slices.ContainsFunc(p.Steps, func(step selector.Step) bool { return len(step.Keys) > 0 && isIndex(step.Keys[0].Text) })
}

func anyPair(a, b []place, holds func(a, b place) bool) bool {
	return slices.ContainsFunc(a, func(x place) bool { return slices.ContainsFunc(b, func(y place) bool { return holds(x, y) }) })
}
