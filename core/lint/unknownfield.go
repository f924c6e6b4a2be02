package lint

import (
	"fmt"
	"slices"
	"strings"

	"dragnet/core/kube/schema"
	"dragnet/core/lang/eval"
)

var unknownField = Check{
	ID:      "unknown-field",
	Summary: "A select, path, value or template names a field that the rule's kinds do not have.",
	Hint:    "kubectl explain lists the fields; if the rule is for a custom kind, name its kind and apiVersion",
	run: func(p *pass) {
		for _, m := range p.misses {
			if p.full() {
				return
			}
			switch {
			case m.param != "":
				p.warn(m.site, fmt.Sprintf("did you mean %q?", m.param), "there is no field %q in spec.params", m.name.Text)
			case m.in == nil:
				p.warn(m.site, "the views exist for Pods, the built-in workloads and CronJobs only",
					"%s is undefined for %s", m.name.Text, kindNames(p.top("")))
			default:
				reportMiss(p, m)
			}
		}
	},
}

func reportMiss(p *pass, m siteMiss) {
	key, at := m.name.Text, m.in[0]
	switch form := at.form(); {
	case form == schema.List && m.pointer:
		p.warn(m.site, "put an index, #0 or - before it", "%s is a list, and has no field %q", at, key)
	case form == schema.List:
		p.warn(m.site, "name an item first; in a select, [*] takes all", "%s is a list, and has no field %q", at, key)
	case form != schema.Struct:
		hint := "the path must end there"
		if at.keys.in.Form() == schema.Map && m.pointer {
			hint = "write a / within a key as ~1"
		} else if at.keys.in.Form() == schema.Map {
			hint = `write a key that holds a dot in brackets, as in labels["app.kubernetes.io/name"], or with index in a template`
		}
		p.warn(m.site, hint, "%s is %s, and has no field %q", at, form, key)
	case isIndex(key) && !m.pointer && at.keys != nil && at.keys.key == anyKey:
		p.warn(m.site, "an index after a filter or wildcard applies to each result, and does not pick one of them",
			"%s is no list", at)
	default:
		reportField(p, m)
	}
}

func reportField(p *pass, m siteMiss) {
	key, at := m.name.Text, m.in[0]
	var known []string
	for i, in := range m.in {
		if i == 0 || in.typ != m.in[i-1].typ {
			known = append(known, in.typ.Fields()...)
		}
	}
	hint, nearest := "", schema.Nearest(key, known)
	// Among the fields of every kind's spec, one is near to any short name.
	const short = 5
	if p.Scope.NamesNoKind() && mayBeCustom(at) && (nearest == "" || len(key) <= short && at.keys != nil) {
		return
	} else if nearest != "" {
		hint = fmt.Sprintf("did you mean %q?", nearest)
	}
	if below, found := search(at, key); found && (hint == "" || below.keys.depth > at.keys.len()+2) {
		hint = fmt.Sprintf("did you mean %s?", below)
	}
	if at.keys == nil {
		p.warn(m.site, hint, "there is no field %q in %s", key, kindNames(m.in))
		return
	}
	same := slices.DeleteFunc(slices.Clone(m.in), func(other place) bool { return other.String() != at.String() })
	p.warn(m.site, hint, "there is no field %q in %s of %s", key, at, kindNames(same))
}

// meantParam returns the key of spec.params of which a missing one is a slip, or "". Any other may be optional.
func (s *subject) meantParam(key string) string {
	params := s.Params
	if params.Len() > maxFindings || params.Get(key) != nil {
		return ""
	}
	for _, m := range params.Members() {
		if len(m.Key) > 3 && (strings.EqualFold(key, m.Key) || isOneSlip(key, m.Key)) {
			return m.Key
		}
	}
	return ""
}

// mayBeCustom reports whether a path could still be meant for a custom resource when it gets to a place.
func mayBeCustom(at place) bool {
	ofObject := at.ref == "" || at.ref == eval.OldObject || at.ref == eval.Authored
	return ofObject && (at.keys == nil || at.keys.depth == 1 && at.keys.key != "metadata")
}

// search looks for a field in the places where it is most often missed: below a pod template, or the spec.
func search(at place, key string) (place, bool) {
	for _, way := range []string{"spec", "metadata", "template spec", "jobTemplate spec", "jobTemplate spec template spec"} {
		p, found := at, true
		for _, step := range append(strings.Fields(way), key) {
			if found {
				p, found = p.child(step)
			}
		}
		if found {
			return p, true
		}
	}
	return at, false
}

// kindNames returns a phrase such as "Deployment or Pod".
func kindNames(places []place) string {
	var names []string
	for _, p := range places {
		names = append(names, p.kind.name)
	}
	names = slices.Compact(names)
	last := len(names) - 1
	switch {
	case last == 0:
		return names[0]
	case last > 3:
		return "any kind that the rule matches"
	}
	return strings.Join(names[:last], ", ") + " or " + names[last]
}
