package engine

import (
	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/kube/guard"
	"dragnet/core/lang/eval"
)

// ForPod returns the request with which a controller would create a Pod of a workload, or nil for any other object.
// The Pod, and the ReplicaSet or Job that would own it, have the name of the workload.
func (req *Request) ForPod(workload *doc.Value) *Request {
	path, hasTemplate := eval.TemplatePath(workload)
	kind, name := kube.KindOf(workload).Kind, workload.Get("metadata", "name")
	switch {
	case !hasTemplate || kind == kube.PodKind.Kind || kind == "PodTemplate":
		return nil
	case kind == "Deployment":
		kind = kube.ReplicaSetKind.Kind
	case kind == "CronJob":
		kind = kube.JobKind.Kind
	}
	template := workload.Get(path...)
	owner := doc.NewObject().With("apiVersion", workload.Get("apiVersion")).With("kind", doc.NewString(kind)).
		With("name", name).With("controller", doc.NewBool(true))
	metadata := template.Get("metadata").With("namespace", workload.Get("metadata", "namespace")).
		With("name", name).With("ownerReferences", doc.NewList(owner))
	pod := *req
	pod.Workload = workload
	pod.Object = doc.NewObject().With("apiVersion", doc.NewString("v1")).With("kind", doc.NewString(kube.PodKind.Kind)).
		With("metadata", metadata).With("spec", template.Get("spec"))
	pod.Operation, pod.Resource, pod.OldObject = v1beta1.Create, kube.Pods, nil
	pod.UserInfo = doc.NewObject().With("username", doc.NewString(guard.ControllerManager))
	return &pod
}
