package registration

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/api/v1beta1"
	"dragnet/core/kube"
)

// Some managed clusters, such as GKE Autopilot, refuse a whole configuration if it names certain resources. This file finds
// those resources, so that the others can be registered.

// refusedRetry is how long a refusal is believed.
const refusedRetry = 5 * time.Minute

// findRefused sets r.planner.refused, by dry runs of configurations with fewer and fewer resources. It returns an error if
// even one with none is refused.
func (r *Reconciler) findRefused(resources []kube.Resource, dryRun func() error) error {
	refused := map[kube.Resource]string{}
	try := func(only []kube.Resource) error {
		r.planner.refused = map[kube.Resource]string{}
		for _, resource := range resources {
			if !slices.Contains(only, resource) {
				r.planner.refused[resource] = "left out of a dry run"
			}
		}
		return dryRun()
	}
	var search func(some []kube.Resource) error
	search = func(some []kube.Resource) error {
		switch err := try(some); {
		case !errors.Is(err, errRefused):
			return err
		case len(some) > 1:
			return errors.Join(search(some[:len(some)/2]), search(some[len(some)/2:]))
		default:
			refused[some[0]] = err.Error()
			return nil
		}
	}
	err := try(nil)
	if err == nil && len(resources) > 0 {
		err = search(resources)
	}
	r.planner.refused, r.refusedUntil = refused, time.Now().Add(refusedRetry)
	return err
}

func (p *planner) isRefused(wanted wantedType) bool { return p.refused[wanted.resource] != "" }

func (p *planner) withoutRefused(requests *ruleRequests) *ruleRequests {
	if len(p.refused) == 0 {
		return requests
	}
	accepted := *requests
	accepted.types = slices.DeleteFunc(slices.Clone(requests.types), p.isRefused)
	return &accepted
}

func (p *planner) conditionOf(requests *ruleRequests) Condition {
	if len(p.refused) == 0 {
		return requests.condition
	}
	names, answer := sets.New[string](), ""
	for _, wanted := range requests.types {
		if p.isRefused(wanted) {
			names.Insert(wanted.resource.String())
			answer = cmp.Or(answer, p.refused[wanted.resource])
		}
	}
	if answer == "" {
		return requests.condition
	}
	return Condition{Reason: v1beta1.ReasonNotRegistered, Message: fmt.Sprintf(
		"The cluster accepts no webhook for %s. The rule is in effect for any other resource that it covers. Dragnet tried to %s",
		strings.Join(sets.List(names), ", "), answer)}
}
