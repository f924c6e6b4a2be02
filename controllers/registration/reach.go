package registration

import (
	"strings"

	"dragnet/core/kube"
	"dragnet/core/rule"
)

// target is a resource that a rule concerns.
type target struct {
	// API is one of its versions.
	kube.API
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

func reachOf(r *rule.Rule, apis []kube.API) *reach {
	targets := r.Scope.Targets(kube.NewKinds(apis))
	found := &reach{unserved: r.Scope.Unserved(targets)}
	for _, t := range targets {
		if rule.NeverSent(t.API) {
			found.unsent = true
		} else {
			found.targets = append(found.targets, target{t.API, strings.Join(t.Versions, ",")})
		}
	}
	return found
}
