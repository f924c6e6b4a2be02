package lint

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/core/kube/schema"
)

var contradiction = Check{
	ID:      "contradiction",
	Summary: "No object can meet two of the criteria at once.",
	Hint:    "all criteria must hold; for alternatives, list them in the matchValues of one",
	run: func(p *pass) {
		for _, keys := range [][]string{{"kind"}, {"apiVersion"}, {"metadata", "name"}, {"metadata", "namespace"}} {
			checkOneValue(p, keys)
		}
		// A custom group has a dot, so in any other the kinds are known.
		versions := required(p.Rule, "apiVersion")
		if !all(versions, hasOnlyBuiltInKinds) || len(versions) > maxCandidates {
			return
		}
		p.eachRequired("kind", func(at site, name string) {
			k := builtInNamed(name)
			if k != nil && !slices.ContainsFunc(versions, func(v string) bool { return schema.IsBuiltIn(v, name) }) {
				p.warn(at, "its apiVersion is "+k.apiVersion, "there is no %s in %s", name, strings.Join(versions, " or "))
			}
		})
	},
}

// checkOneValue warns of a criterion that shares no value of a scalar field with those before it.
func checkOneValue(p *pass, keys []string) {
	var allowed sets.Set[string]
	for _, c := range p.criteria[:len(p.Match.Criteria)] {
		for _, need := range c.Needs() {
			if c.PerItem || need.Values == nil || !isPath(need, keys...) {
				continue
			}
			values := sets.New(need.Values...)
			if allowed != nil {
				values = allowed.Intersection(values)
			}
			allowed = values
			if allowed.Len() == 0 {
				p.warn(site{field: c.field}, "",
					"$.%s must already have another value, so the rule never matches", strings.Join(keys, "."))
				return
			}
		}
	}
}

func hasOnlyBuiltInKinds(apiVersion string) bool { return !strings.Contains(apiVersion, ".") }
