package rulehook

import (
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

func (h *Handler) judgeTemplate(ctx context.Context, req *engine.Request) *engine.Result {
	path, _ := eval.TemplatePath(req.Object)
	template, workload := req.Object.Get(path...), req.Object.Get("metadata")
	owner := doc.NewObject().With("apiVersion", req.Object.Get("apiVersion")).With("kind", req.Object.Get("kind")).
		With("name", workload.Get("name")).With("controller", doc.NewBool(true))
	metadata := template.Get("metadata").With("namespace", workload.Get("namespace")).
		With("name", workload.Get("name")).With("ownerReferences", doc.NewList(owner))
	req.Object = doc.NewObject().With("apiVersion", doc.NewString("v1")).With("kind", doc.NewString("Pod")).
		With("metadata", metadata).With("spec", template.Get("spec"))
	req.Operation, req.Resource, req.OldObject = v1beta1.Create, kube.Pods, nil
	req.UserInfo = doc.NewObject().With("username", doc.NewString(guard.ControllerManager))
	pod := engine.Evaluate(ctx, h.rules.Snapshot(), req)
	return &engine.Result{Input: pod.Input, Rejections: pod.Rejections, Expired: pod.Expired}
}
