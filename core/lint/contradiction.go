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
			if in := versionOf(name); in != "" && !slices.ContainsFunc(versions, func(v string) bool { return schema.IsBuiltIn(v, name) }) {
				p.warn(at, "its apiVersion is "+in, "there is no %s in %s", name, strings.Join(versions, " or "))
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
			if values := sets.New(need.Values...); allowed == nil {
				allowed = values
			} else if allowed = allowed.Intersection(values); allowed.Len() == 0 {
				p.warn(site{field: c.field}, "", "$.%s must already have another value, so the rule never matches", strings.Join(keys, "."))
				return
			}
		}
	}
}

func hasOnlyBuiltInKinds(apiVersion string) bool { return !strings.Contains(apiVersion, ".") }

// versionOf returns the stable apiVersion of a built-in kind, or "".
func versionOf(name string) (apiVersion string) {
	for _, k := range builtIn() {
		if k.name == name && !strings.Contains(k.apiVersion, "alpha") && !strings.Contains(k.apiVersion, "beta") {
			apiVersion = k.apiVersion
		}
	}
	return apiVersion
}
