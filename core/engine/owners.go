package engine

import (
	"cmp"
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/kube/guard"
	"dragnet/core/lang/eval"
	"dragnet/core/rule"
)

// Anyone can write an owner reference. This file decides which workloads an object really comes from.

// ownerKinds lists, for each kind that Kubernetes' own controllers make from a template, the kinds that have the template.
var ownerKinds = map[string][]string{
	"Pod":        {"DaemonSet", "Job", "ReplicaSet", "ReplicationController", "StatefulSet"},
	"ReplicaSet": {"Deployment"},
	"Job":        {"CronJob"},
}

// owners holds the stored controller of the request's object, and then that of the controller. Each is read at most once.
type owners struct {
	workloads [2]*doc.Value
	isRead    [2]bool
}

// isMadeByController reports whether the owner reference of the request's object can be believed. That is so when a built-in
// controller creates it. One that is stored already must at least be named after its owner.
func (e *evaluation) isMadeByController() bool {
	if e.stored() != nil || e.req.Scanning {
		return isNamedAfterOwner(cmp.Or(e.stored(), e.input))
	}
	return e.req.Operation == v1beta1.Create && kube.ControllerOf(e.input) != nil && e.isSentByController()
}

func (e *evaluation) isSentByController() bool {
	return guard.MakesFromTemplates(e.req.UserInfo, e.req.Object)
}

func (e *evaluation) isReplicaSet() bool { return e.scope.API.Kind.GroupKind() == kube.ReplicaSetKind }

// isNamedAfterOwner allows for the controllers, which shorten a very long name.
func isNamedAfterOwner(object *doc.Value) bool {
	const longName = 200
	owner := kube.ControllerOf(object).Get("name").Text()
	name := cmp.Or(object.Get("metadata", "generateName").Text(), object.Get("metadata", "name").Text())
	return owner != "" && strings.HasPrefix(name, (owner + "-")[:min(len(owner)+1, longName)])
}

// owner returns the controller of the object at level 0, and its controller at level 1. It is nil if there is none, or
// if it cannot be read: the request is then judged on its own, and a controller tries again.
func (e *evaluation) owner(level int) *doc.Value {
	if e.req.Workload != nil {
		return [...]*doc.Value{e.req.Workload, nil}[level]
	}
	if o := &e.owners; !o.isRead[level] {
		o.isRead[level] = true
		if level == 0 {
			o.workloads[0] = e.readController(cmp.Or(e.stored(), e.input))
		} else if isNamedAfterOwner(e.owner(0)) {
			o.workloads[1] = e.readController(e.owner(0))
		}
	}
	return e.owners.workloads[level]
}

func (e *evaluation) readController(object *doc.Value) *doc.Value {
	reference := kube.ControllerOf(object)
	kind := kube.KindOf(reference)
	_, isBuiltIn := eval.TemplateOf(kind.ToAPIVersionAndKind())
	api, served := e.cluster().Kinds().Of(kind)
	if !isBuiltIn || !served || !slices.Contains(ownerKinds[object.Get("kind").Text()], kind.Kind) {
		return nil
	}
	workload, err := e.workload(api, reference.Get("name").Text())
	if err != nil || !doc.Equal(workload.Get("metadata", "uid"), reference.Get("uid")) {
		return nil
	}
	return visible(workload)
}

// judgesKindOf reports whether the rule judges a workload of that kind in the request's namespace.
func (e *evaluation) judgesKindOf(r *rule.Rule, workload *doc.Value) bool {
	scope := e.scope
	scope.API, _ = e.cluster().Kinds().Of(kube.KindOf(workload))
	scope.Operation = v1beta1.Create
	mismatch, err := r.Scope.Check(&scope)
	return mismatch == rule.InScope && err == nil
}

// ownerFor is owner, as far as a rule may go by it. The ReplicaSet or Job in between may have been given its owner by anyone.
// So it must have the owner's template, or else be an earlier revision that the rule has judged.
func (e *evaluation) ownerFor(r *rule.Rule, level int) *doc.Value {
	workload := e.owner(level)
	if workload == nil || level == 0 {
		return workload
	}
	child := e.owner(0)
	hasSameTemplate := doc.Equal(podTemplate(child).Get("spec"), podTemplate(workload).Get("spec"))
	if hasSameTemplate || e.judgesKindOf(r, child) && isRevision(child, workload) {
		return workload
	}
	return nil
}

// isRevision goes by what cannot be changed once a ReplicaSet or Job is stored: its age, its name and its selector.
func isRevision(child, owner *doc.Value) bool {
	metadata := func(object *doc.Value, key string) string { return object.Get("metadata", key).Text() }
	suffix := strings.TrimPrefix(metadata(child, "name"), metadata(owner, "name")+"-")
	if metadata(child, "creationTimestamp") < metadata(owner, "creationTimestamp") {
		return false
	}
	if child.Get("kind").Text() == kube.JobKind.Kind {
		return strings.Trim(suffix, "0123456789") == "" // the scheduled time
	}
	return suffix == child.Get("spec", "selector", "matchLabels", "pod-template-hash").Text()
}
