package rulehook

import (
	"cmp"
	"context"
	"net/http"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/kube/guard"
	"dragnet/core/lang/eval"
)

// CriticalWorkloadPath is where the handler of that name is registered.
const CriticalWorkloadPath = "/dragnet-webhook-critical-workload"

// CriticalWorkload refuses a workload of a critical priority class whose Pods the rules would reject. Such Pods are admitted
// while Dragnet is down, so a tenant could otherwise leave the workload waiting for an outage.
func (h *Handler) CriticalWorkload() http.Handler { return h.handle(h.judgeTemplate) }

// podOwners holds the kinds through which a workload makes its Pods.
var podOwners = map[string]string{"Deployment": "ReplicaSet", "CronJob": "Job"}

func (h *Handler) judgeTemplate(ctx context.Context, req *engine.Request) *engine.Result {
	path, _ := eval.TemplatePath(req.Object)
	template, workload := req.Object.Get(path...), req.Object.Get("metadata")
	kind := req.Object.Get("kind").Text()
	owner := doc.NewObject().With("apiVersion", req.Object.Get("apiVersion")).With("kind", doc.NewString(cmp.Or(podOwners[kind], kind))).
		With("name", workload.Get("name")).With("controller", doc.NewBool(true))
	metadata := template.Get("metadata").With("namespace", workload.Get("namespace")).
		With("name", workload.Get("name")).With("ownerReferences", doc.NewList(owner))
	req.Object = doc.NewObject().With("apiVersion", doc.NewString("v1")).With("kind", doc.NewString("Pod")).
		With("metadata", metadata).With("spec", template.Get("spec"))
	req.Operation, req.Resource, req.OldObject = v1beta1.Create, kube.Pods, nil
	req.UserInfo = doc.NewObject().With("username", doc.NewString(guard.ControllerManager))
	req.RejectOnly, req.InOutage = true, true // in an outage no rule patches the Pod
	pod := engine.Evaluate(ctx, h.rules.Snapshot(), req)
	if last := len(pod.Rejections) - 1; last >= 0 {
		pod.Rejections[last] += " (judged as an unpatched Pod, since Pods of this priority class are admitted while Dragnet is down)"
	}
	return &engine.Result{Input: pod.Input, Rejections: pod.Rejections, Expired: pod.Expired}
}
