package engine

import (
	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube/guard"
)

// unable is the one place that decides between failing open and failing closed.
func (e *evaluation) unable(a *attempt, err error) {
	policy := a.rule.FailurePolicy
	if policy == "" {
		if policy = e.req.DefaultFailurePolicy; nodeNeeds(e.input, e.req.UserInfo) {
			policy = v1beta1.Ignore
		}
	}
	// A rule that fails on the stored object must not keep it from being deleted or replaced.
	if policy == v1beta1.Ignore || e.isHousekeeping() {
		e.skip(a, err)
		return
	}
	reason := printable(e.disclose(a.rule, err), maxMessage, "")
	e.record(a, Failed, reason)
	e.deny(a.rule, "could not be evaluated: "+reason)
}

// DaemonSetController is the user as which the DaemonSet controller creates Pods.
const DaemonSetController = "system:serviceaccount:kube-system:daemon-set-controller"

// nodeNeeds reports whether a node depends on such requests in order to come up.
func nodeNeeds(object, user *doc.Value) bool {
	group, kind := guard.GroupKind(object)
	return guard.NodeNeeds(group, kind) || group == "" && kind == "Pod" &&
		object.Get("spec", "priorityClassName").Text() == "system-node-critical" && user.Get("username").Text() == DaemonSetController
}
