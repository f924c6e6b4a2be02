package rulehook

import (
	"context"
	"net/http"

	"dragnet/core/engine"
)

// CriticalWorkloadPath is where the handler of that name is registered.
const CriticalWorkloadPath = "/dragnet-webhook-critical-workload"

// CriticalWorkload refuses a workload of a critical priority class whose Pods the rules would reject. Such Pods are admitted
// while Dragnet is down, so a tenant could otherwise leave the workload waiting for an outage.
func (h *Handler) CriticalWorkload() http.Handler { return h.handle(h.judgeTemplate) }

func (h *Handler) judgeTemplate(ctx context.Context, req *engine.Request) *engine.Result {
	podRequest := req.ForPod(req.Object)
	if podRequest == nil {
		return &engine.Result{Input: req.Object}
	}
	podRequest.RejectOnly, podRequest.InOutage = true, true // in an outage no rule patches the Pod
	pod := engine.Evaluate(ctx, h.rules.Snapshot(), podRequest)
	if last := len(pod.Rejections) - 1; last >= 0 {
		pod.Rejections[last] += " (judged as an unpatched Pod, since Pods of this priority class are admitted while Dragnet is down)"
	}
	return &engine.Result{Input: pod.Input, Rejections: pod.Rejections, Expired: pod.Expired}
}
