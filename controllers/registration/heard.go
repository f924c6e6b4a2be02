package registration

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/version"

	"dragnet/controllers/catalog"
	"dragnet/core/rule"
)

// Heard returns the resources that a registration would send for r, if its scope had every namespace.
// Each is in the most mature version that r can match. apis must be in the catalog's order.
func Heard(r *rule.Rule, apis []catalog.API) (heard []catalog.API) {
	for _, t := range reachOf(r, apis).targets {
		best := t.API
		for _, api := range apis {
			if api.Resource == t.Resource && (t.versions == "" || slices.Contains(strings.Split(t.versions, ","), api.Version)) &&
				version.CompareKubeAwareVersionStrings(api.Version, best.Version) > 0 {
				best = api
			}
		}
		heard = append(heard, best)
	}
	return heard
}

// Spared returns the name of Dragnet's own object among those of a resource, which is never sent, or "".
func Spared(resource rule.Resource) string { return laneOf(resource, constant(false)).sparesName }
