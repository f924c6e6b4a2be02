package simulate

import (
	"context"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube"
)

func (p Pipeline) storedRequest(
	ctx context.Context, operation v1beta1.Operation, resource kube.Resource, object *doc.Value,
) *engine.Request {
	req := p.request(ctx, operation, object, nil)
	req.Namespace, req.Resource, req.Scanning = object.Get(namespacePath...).Text(), resource, true
	if operation == v1beta1.Create {
		req.Cluster = withoutObject{p.Cluster, engine.RefOf(object)}
	} else {
		req.OldObject = object
	}
	return req
}

// JudgeStored judges an object of the Cluster as if it were created now, or else updated with no change.
func (p Pipeline) JudgeStored(ctx context.Context, operation v1beta1.Operation, resource kube.Resource, object *doc.Value) *engine.Result {
	return engine.Evaluate(ctx, p.Rules, p.storedRequest(ctx, operation, resource, object))
}

// GenerateFor says what Generate rules want for an object of the Cluster. The Pipeline must have no other rules, as the
// controller goes by the object as it is stored.
func (p Pipeline) GenerateFor(ctx context.Context, resource kube.Resource, object *doc.Value) *engine.Result {
	req := p.storedRequest(ctx, v1beta1.Create, resource, object)
	req.Cluster, req.Generate = p.Cluster, true
	return engine.Evaluate(ctx, p.Rules, req)
}

// AdmitStored is JudgeStored with the Generate rules, as a Verdict.
func (p Pipeline) AdmitStored(ctx context.Context, operation v1beta1.Operation, resource kube.Resource, object *doc.Value) *Verdict {
	req := p.storedRequest(ctx, operation, resource, object)
	req.Generate = true
	return &Verdict{Result: engine.Evaluate(ctx, p.Rules, req), Operation: operation, Namespace: req.Namespace, IsStored: true}
}

// AdmitPod judges a new Pod of the workload in a traced verdict. It returns nil if the object is none, or will have no Pods.
func (p Pipeline) AdmitPod(ctx context.Context, v *Verdict) (*Verdict, error) {
	if v.Operation == v1beta1.Delete || v.Excluded != "" || len(v.Rejections) > 0 && !v.IsStored {
		return nil, nil
	}
	workload, fromSecret := v.Input, false
	if !v.IsStored {
		workload, fromSecret = v.Object, !doc.Equal(v.Object, v.Shown)
	}
	pod := new(engine.Request).ForPod(workload)
	if pod == nil {
		return nil, nil
	}
	return p.Admit(ctx, Request{
		Operation: pod.Operation, Object: pod.Object, User: pod.UserInfo, workload: workload, fromSecret: fromSecret,
	})
}
