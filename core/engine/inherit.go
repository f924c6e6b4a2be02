package engine

import (
	"cmp"
	"slices"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/lang/eval"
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
		spared := e.sparedIn(a.rule, workload)
		var left []selector.Item
		var last *rule.Exception
		for _, item := range a.items {
			if by := spared[rule.ItemID(item)]; by != nil {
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
	spares := e.allowsExisting(r) && e.stored() == nil
	for exception := range r.ExceptionsIn(e.req.Namespace) {
		spares = spares || !exception.Expired(e.req.Now)
	}
	if !spares || e.stored() == nil {
		return spares
	}
	// An update can keep what the object has inherited, and can gain nothing.
	update := *a
	reason, err := e.compareViolations(&update)
	return reason != "" && err == nil
}

// sparedIn returns the exceptions under which the workload has the object's violations, by rule.ItemID.
func (e *evaluation) sparedIn(r *rule.Rule, workload *doc.Value) (spared map[string]*rule.Exception) {
	s, withPod := &e.env.Context, e.withPodOfObject(workload)
	defer e.beginJudgingWorkload(workload)()
	isOlder := r.IsNewerThan(workload)
	// A rule that does not judge updates cannot tell what is old. A tag that has verified may have been moved since.
	allowsOld := e.allowsExisting(r) && r.Scope.RunsOn(v1beta1.Update) && (r.Verify == nil || isOlder)
	judge, a := r, e.beginCharged(r)
	if !isOlder {
		judge = r.ForAdmitted(e.req.Namespace)
	}
	err := e.within(&a, func() {
		s.Object = workload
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

// beginJudgingWorkload lets the references describe a workload instead of the object, until end is called.
func (e *evaluation) beginJudgingWorkload(workload *doc.Value) (end func()) {
	object, api, request, authored := e.env.Context.Object, e.scope.API, e.refs.request, e.refs.authoredValue
	e.scope.API, _ = e.cluster().Kinds().Of(kube.KindOf(workload))
	e.refs.request, e.refs.authoredValue = e.describeRequest().With("name", workload.Get("metadata", "name")), workload
	return func() {
		e.env.Context.Object, e.scope.API, e.refs.request, e.refs.authoredValue = object, api, request, authored
	}
}

// withPodOfObject returns the workload with the Pod, or the template, of the current object. Its containers lack what they
// get on their way through no doing of the namespace: default resources, the system's patches and the digest of their image.
func (e *evaluation) withPodOfObject(workload *doc.Value) *doc.Value {
	pod, written := podTemplate(e.env.Context.Object), podTemplate(workload).Get("spec")
	req := *e.req
	req.Operation, req.Object, req.OldObject = v1beta1.Create, withPodSpec(e.input, written), nil
	req.Resource, req.RejectOnly, req.SystemOnly = req.Resource.Parent(), false, true
	patched := podTemplate(e.evaluateWithin(&req, func(inner *evaluation) { inner.onlyPatching = true }).Object).Get("spec")

	spec := withoutPins(pod.Get("spec"), patched)
	for _, list := range eval.ContainerLists {
		containers := slices.Clone(spec.Get(list).Members())
		for i, m := range containers {
			if was := sameItem(written.Get(list), m.Value); was != nil {
				containers[i].Value = containerAsWritten(was, cmp.Or(sameItem(patched.Get(list), m.Value), was), m.Value)
			}
		}
		if containers != nil {
			spec = spec.With(list, doc.ListOf(containers))
		}
	}
	path, _ := eval.TemplatePath(workload)
	for _, key := range []string{"labels", "annotations"} {
		workload = workload.WithPath(slices.Concat(path, []string{"metadata", key}), pod.Get("metadata", key))
	}
	return withPodSpec(workload, spec)
}

func containerAsWritten(written, patched, now *doc.Value) *doc.Value {
	now = withoutPatch(written, patched, now)
	for _, part := range now.Get("resources").Members() {
		path := []string{"resources", part.Key}
		if written.Get(path...) == nil {
			now = now.WithPath(path, nil)
			continue
		}
		for _, m := range part.Value.Members() {
			if part.Value.Kind() == doc.Object && written.Get(path...).Get(m.Key) == nil {
				now = now.WithPath(append(path, m.Key), nil)
			}
		}
	}
	return now
}

// withoutPatch gives now the written value wherever it has the patched one.
func withoutPatch(written, patched, now *doc.Value) *doc.Value {
	switch {
	case doc.Equal(patched, now):
		return written
	case patched.Kind() != doc.Object || now.Kind() != doc.Object || doc.Equal(written, patched):
		return now
	}
	for pair := range doc.Pairs(written, patched) {
		now = now.With(pair.Key, withoutPatch(pair.Was, pair.Now, now.Get(pair.Key)))
	}
	return now
}
