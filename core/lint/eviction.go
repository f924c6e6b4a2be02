package lint

import (
	"slices"

	"dragnet/api/v1beta1"
	"dragnet/core/kube"
)

var eviction = Check{
	ID:      "eviction",
	Summary: "The rule refuses the DELETE of a Pod, and an eviction is no DELETE.",
	Hint:    "evictions stay free so that nodes can be drained; limit them with a PodDisruptionBudget",
	run: func(p *pass) {
		isPod := func(k *kind) bool { return k.name == "Pod" && p.Scope.Reaches(k.api) }
		isEviction := func(r kube.Resource) bool { return r.Subresource == "eviction" }
		if p.Type == v1beta1.TypeReject && slices.Contains(p.Scope.Operations, v1beta1.Delete) &&
			slices.ContainsFunc(p.kinds, isPod) && !slices.ContainsFunc(p.Scope.Resources, isEviction) {
			p.warn(site{"spec.admissionOperations", Mark{Text: string(v1beta1.Delete)}}, "",
				"an eviction, as by kubectl drain, removes a Pod without a DELETE, so this rule does not stop it")
		}
	},
}
