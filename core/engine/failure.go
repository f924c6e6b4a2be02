package engine

import (
	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/kube/guard"
	"dragnet/core/rule"
)

// cannotJudge is the one place that decides between failing open and failing closed.
func (e *evaluation) cannotJudge(a *attempt, err error) {
	policy := a.rule.FailurePolicy
	if policy == "" {
		policy = e.req.DefaultFailurePolicy
		if nodeNeeds(e.input, e.req.UserInfo) {
			policy = v1beta1.Ignore
		}
	}
	// A rule that fails on the stored object must not keep it from being deleted or replaced.
	if policy == v1beta1.Ignore || e.isHousekeeping() {
		e.skip(a, err)
		return
	}
	e.deny(a.rule, "could not be evaluated: "+e.fail(a, err))
}

// failEveryRule drops what has been decided, and leaves the request to the failure policy of each rule in scope.
func (e *evaluation) failEveryRule(fault error) {
	*e.result = Result{Input: e.input, Object: e.input}
	e.housekeeping, e.housekeepingKnown = false, true
	for r := range e.rules.All() {
		if mismatch, _ := r.Scope.Check(&e.scope); mismatch == rule.InScope && e.runsType(r.Type) {
			e.cannotJudge(&attempt{rule: r}, fault)
		}
	}
}

// DaemonSetController is the user as which the DaemonSet controller creates Pods.
const DaemonSetController = "system:serviceaccount:kube-system:daemon-set-controller"

// nodeNeeds reports whether a node depends on such requests in order to come up.
func nodeNeeds(object, user *doc.Value) bool {
	kind := kube.KindOf(object)
	isCriticalPod := kind.GroupKind() == kube.PodKind && object.Get("spec", "priorityClassName").Text() == "system-node-critical"
	return guard.NodeNeeds(kind.Group, kind.Kind) || isCriticalPod && user.Get("username").Text() == DaemonSetController
}
