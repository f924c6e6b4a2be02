package engine

import (
	"errors"

	"dragnet/api/v1beta1"
	"dragnet/core/kube"
	"dragnet/core/kube/guard"
	"dragnet/core/lang/eval"
	"dragnet/core/rule"
)

// cannotJudge is the one place that decides between failing open and failing closed.
func (e *evaluation) cannotJudge(a *attempt, err error) {
	policy := a.rule.FailurePolicy
	if policy == "" {
		policy = e.req.DefaultFailurePolicy
		if e.clusterNeeds(err) {
			policy = v1beta1.Ignore
		}
	}
	// Whoever keeps Dragnet busy must not get past a system rule that way.
	if errors.Is(err, errBusy) && a.rule.Scope.System && a.rule.Action == v1beta1.Enforce {
		policy = v1beta1.Fail
	}
	// A rule that fails on the stored object must not keep it from being deleted or replaced.
	if policy == v1beta1.Ignore || e.isHousekeeping(a.rule) {
		e.skip(a, err)
		return
	}
	e.deny(a.rule, "could not be evaluated: "+e.fail(a, err))
}

// cannotPatch is for an operation that fails. As in KubeMod the rule is skipped, unless it says Fail.
func (e *evaluation) cannotPatch(a *attempt, err error) {
	if a.rule.FailurePolicy != v1beta1.Fail {
		e.skip(a, err)
		return
	}
	e.deny(a.rule, "could not be applied: "+e.fail(a, err))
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

// clusterNeeds reports whether a cluster depends on the request in order to come up. Anyone can have a controller create a
// critical Pod, so that counts only if the cause of the failure is not in the Pod.
func (e *evaluation) clusterNeeds(failure error) bool {
	kind := kube.KindOf(e.input)
	_, unavailable := errors.AsType[eval.UnavailableError](failure)
	return guard.NodeNeeds(kind.Group, kind.Kind) ||
		unavailable && kind.GroupKind() == kube.PodKind && guard.IsCriticalPod(e.input, e.req.UserInfo)
}
