package engine

import (
	"cmp"
	"slices"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/lang/selector"
	"dragnet/core/redact"
	"dragnet/core/rule"
)

// What a built-in controller makes from a spared workload is spared the same violations, and no others. To tell which those
// are, the object's Pod takes the place of the workload's template, and the result is compared with the workload as it is.

// oldViolation stands in for an exception where it is allowExisting that spares a workload.
var oldViolation = &rule.Exception{Action: v1beta1.ExceptionSkip}

// inherit moves the items that are spared in one of the object's workloads from a.items to a.spared. It reports whether that
// leaves none. It has then recorded the outcome, unless the rule is still to warn or to audit.
func (e *evaluation) inherit(a *attempt) (isSpared bool) {
	if !e.mayInherit(a) {
		return false
	}
	for level := range len(e.owners.workloads) {
		workload := e.ownerFor(a.rule, level)
		if workload == nil {
			continue
		}
		spared := e.sparedIn(a.rule, workload, true)
		var withPorts map[string]*rule.Exception
		if defaulted := withHostPorts(workload); defaulted != workload {
			// The rule has not seen these ports, so they are old only if the workload is.
			withPorts = e.sparedIn(a.rule, defaulted, a.rule.IsNewerThan(workload))
		}
		var left []selector.Item
		var last *rule.Exception
		for _, item := range a.items {
			if by := cmp.Or(spared[rule.ItemID(item)], withPorts[rule.ItemID(item)]); by != nil {
				a.spared, last = append(slices.Clip(a.spared), rule.Spared{Item: item, By: by}), by
			} else {
				left = append(left, item)
			}
		}
		a.items = left
		if left == nil {
			e.recordInherited(a, last, workload)
			return true
		}
	}
	return false
}

func (e *evaluation) recordInherited(a *attempt, by *rule.Exception, workload *doc.Value) {
	name := redact.Line("the "+workload.Get("kind").Text()+" "+workload.Get("metadata", "name").Text(), maxMessage)
	if by == oldViolation {
		e.record(a, Exempt, name+" has the same violations")
	} else if by.Action == v1beta1.ExceptionSkip {
		e.recordException(a, by, name)
	}
}

// mayInherit is quick to say no, as the owners have to be read from the API server.
func (e *evaluation) mayInherit(a *attempt) bool {
	r := a.rule
	if a.exception != nil || ownerKinds[e.scope.API.Kind.Kind] == nil || !e.isMadeByController() {
		return false
	}
	// A Deployment scales its new ReplicaSet up step by step, so that may come to break a rule on replicas only in an update.
	isFromTemplate := e.stored() == nil || e.isReplicaSet() && e.isSentByController()
	spares := e.allowsExisting(r) && isFromTemplate
	for exception := range r.ExceptionsIn(e.req.Namespace) {
		spares = spares || !exception.Expired(e.req.Now)
	}
	if !spares || isFromTemplate {
		return spares
	}
	// Any other update can keep what the object has inherited, and can gain nothing.
	update := *a
	reason, err := e.compareViolations(&update)
	return reason != "" && err == nil
}

// sparedIn returns the exceptions under which the workload has the object's violations, by rule.ItemID.
func (e *evaluation) sparedIn(r *rule.Rule, workload *doc.Value, mayBeOld bool) map[string]*rule.Exception {
	if !e.judgesKindOf(r, workload) {
		// The object stands in for the workload. No violation counts as old: the template may have changed unseen.
		return e.sparedBy(e.forPodsOf(r, workload), r, withPod(e.env.Context.Object, podTemplate(workload)), false)
	}
	// A rule that does not judge updates has not admitted the workload as it is now.
	seesUpdates, isOlder := r.Scope.RunsOn(v1beta1.Update), r.IsNewerThan(workload)
	// A tag that has verified may have been moved since.
	allowsOld := mayBeOld && e.allowsExisting(r) && seesUpdates && (r.Verify == nil || isOlder)
	if seesUpdates && !isOlder {
		return e.sparedBy(r.ForAdmitted(e.req.Namespace), r, workload, allowsOld)
	}
	return e.sparedBy(r, r, workload, allowsOld)
}

// forPodsOf is rule.ForPodsOf. If that fails, no exception of the workload counts.
func (e *evaluation) forPodsOf(r *rule.Rule, workload *doc.Value) *rule.Rule {
	defer e.beginJudgingWorkload(workload)()
	forPods, a := r, e.beginCharged(r)
	_ = e.within(&a, func() { forPods = r.ForPodsOf(&e.env) })
	return forPods
}

// sparedBy is sparedIn, where judge is the version of r that says what the workload is spared.
func (e *evaluation) sparedBy(judge, r *rule.Rule, workload *doc.Value, allowsOld bool) (spared map[string]*rule.Exception) {
	withPod := e.withPodOfObject(workload)
	defer e.beginJudgingWorkload(workload)()
	a := e.beginCharged(r)
	err := e.within(&a, func() {
		found := judge.Find(&e.env)
		for i := 0; i < len(found.Items) && allowsOld; i++ {
			found.Spared = append(found.Spared, rule.Spared{Item: found.Items[i], By: oldViolation})
		}
		if found.Spared != nil {
			spared = e.keptViolations(r, found.Spared, withPod)
		}
	})
	if err != nil || len(spared) == 0 || e.hasGrown(r, workload, withPod) {
		return nil
	}
	return spared
}

// keptViolations returns those of withPod that are among the spared ones of the current object. An ID that also
// has another violation is left out.
func (e *evaluation) keptViolations(r *rule.Rule, spared []rule.Spared, withPod *doc.Value) map[string]*rule.Exception {
	old := map[string][]*rule.Exception{}
	for i, name := range r.Violations(&e.env, rule.Finding{Spared: spared}.All()) {
		old[name] = append(old[name], spared[min(i, len(spared)-1)].By)
	}
	e.env.Context.Object = withPod
	items := r.Find(&e.env).All()
	if len(items) == 0 {
		return nil
	}
	kept := map[string]*rule.Exception{}
	if r.ForEach == nil {
		kept[rule.ItemID(items[0])] = spared[0].By
	}
	for i, name := range r.Violations(&e.env, items) {
		// Without forEach, all violations belong to the one item.
		id := rule.ItemID(items[min(i, len(items)-1)])
		if len(old[name]) == 0 {
			kept[id] = nil
			continue
		}
		if _, isDecided := kept[id]; !isDecided {
			kept[id] = old[name][0]
		}
		old[name] = old[name][1:]
	}
	return kept
}

// beginJudgingWorkload makes a workload the current object, also for the references, until end is called.
func (e *evaluation) beginJudgingWorkload(workload *doc.Value) (end func()) {
	object, api, request, authored := e.env.Context.Object, e.scope.API, e.refs.request, e.refs.authoredValue
	e.env.Context.Object = workload
	e.scope.API, _ = e.cluster().Kinds().Of(kube.KindOf(workload))
	e.refs.request, e.refs.authoredValue = e.describeRequest().With("name", workload.Get("metadata", "name")), workload
	return func() {
		e.env.Context.Object, e.scope.API, e.refs.request, e.refs.authoredValue = object, api, request, authored
	}
}
