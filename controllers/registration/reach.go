package registration

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/controllers/catalog"
	"dragnet/core/rule"
)

// target is a resource that a rule concerns.
type target struct {
	// API is one of its versions.
	catalog.API
	// versions lists, with commas, those that the rule is pinned to. It is empty if any will do.
	versions string
}

// reach is what rules with one ReachKey concern, among the served resources.
type reach struct {
	targets []target
	// unsent says that they also concern resources that never reach a rule.
	unsent bool
	// unserved holds the kinds and resources that they name in vain.
	unserved []string
}

// reachOf needs the versions of each resource to be together in apis.
func reachOf(r *rule.Rule, apis []catalog.API) *reach {
	found, served := &reach{}, sets.New[string]()
	for len(apis) > 0 {
		var t target
		var heard []string
		count := 0
		for ; count < len(apis) && apis[count].Resource == apis[0].Resource; count++ {
			if api := apis[count]; r.Hears(api.Resource, api.Kind.GroupVersion().String(), api.Kind.Kind) {
				t.API, heard = api, append(heard, api.Version)
			}
		}
		if apis = apis[count:]; len(heard) == 0 {
			continue
		}
		served.Insert(t.Kind.Kind, t.String())
		if len(heard) < count {
			t.versions = strings.Join(heard, ",")
		}
		if rule.NeverSent(t.Group) || t.ReadOnly {
			found.unsent = true
		} else {
			found.targets = append(found.targets, t)
		}
	}
	found.unserved = sets.List(r.Names().Difference(served))
	return found
}
