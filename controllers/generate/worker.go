package generate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"dragnet/controllers/generate/writer"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/redact"
)

// job is an output for a worker.
type job struct {
	rule *ruleState
	key  outputKey
}

// write brings one output to what is desired. A failure goes to the rule's status and not to the log, as it may
// quote the object.
func (c *Controller) write(ctx context.Context, j job) (reconcile.Result, error) {
	task, enqueued := j.rule.startTask(j.key)
	if task == nil {
		return reconcile.Result{}, nil
	}
	task.Client, task.HasFinalizer = c.cluster.Client, c.hasFinalizer
	result := task.Run(ctx)
	if result.Raced {
		return reconcile.Result{RequeueAfter: result.RetryAfter}, nil
	}
	j.rule.finishTask(j.key, enqueued, task, result)
	return reconcile.Result{RequeueAfter: result.RetryAfter, Priority: new(bulk)}, nil
}

// startTask returns no task if there is nothing to do. A change of mode enqueues every output again.
func (r *ruleState) startTask(key outputKey) (task *writer.Task, enqueued int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	o, cache, m := r.outputs[key], r.caches[cacheKey{key.GroupKind(), key.fieldsOnly}], r.mode
	if o == nil || cache == nil || m == paused {
		// Its kind is no longer served, or there is nothing to remember: the plan that ends a pause finds what exists.
		if o != nil && len(o.wantedBy) == 0 && (cache == nil || o.history.Empty()) {
			delete(r.outputs, key)
		}
		r.markDone(key, failure{})
		return nil, 0
	}
	task = &writer.Task{Owner: r.Owner, History: &o.history, Cache: cache, Ref: key.Ref, FieldsOnly: key.fieldsOnly}
	task.Desired = make(map[engine.Ref]*writer.Desired, len(o.wantedBy))
	for ref := range o.wantedBy {
		task.Desired[ref] = r.targets[ref].desired[key].Desired
	}
	task.MayRemove = func(target engine.Ref) bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		// A kind that is out of sight may still have its objects.
		visible := target == engine.Ref{} || len(r.kinds.served.Versions(target.GroupKind())) > 0
		return r.mode == m && len(o.wantedBy) == 0 && (m == cleanup || m == active && visible && !r.targets[target].keepsOutputs())
	}
	return task, o.enqueued
}

func (r *ruleState) finishTask(key outputKey, enqueued int, task *writer.Task, result writer.Result) {
	r.mu.Lock()
	defer r.mu.Unlock()
	o := r.outputs[key]
	if o.enqueued != enqueued {
		return
	}
	var f failure
	targets := slices.SortedFunc(maps.Keys(task.Desired), engine.Ref.Compare)
	switch name := r.describe(key, targets); {
	case result.Err != nil && len(targets) == 0:
		f = failure{"cannot remove " + name + ": " + r.errorText(key, result.Err), []engine.Ref{cmp.Or(result.Target, key.Ref)}}
	case result.Err != nil:
		f = failure{name + ": " + r.errorText(key, result.Err), targets}
	default:
		f.targets = slices.DeleteFunc(targets, func(ref engine.Ref) bool {
			return task.Desired[ref].Digest == task.Desired[result.Target].Digest
		})
		f.reason = fmt.Sprintf("%s: conflict: it is generated differently for %s", name, result.Target)
	}
	if result.Err == nil && !result.Exists && len(o.wantedBy) == 0 {
		delete(r.outputs, key)
	}
	r.markDone(key, f)
}

// markDone takes an output off those that are pending. The caller holds the lock.
func (r *ruleState) markDone(key outputKey, f failure) {
	delete(r.failures, key)
	if len(f.targets) > 0 {
		r.failures[key] = f
	}
	if r.pending.Delete(key).Len() == 0 {
		r.reconcileAfter(countInterval)
	}
}

// describe names an output for the status. The caller holds the lock.
func (r *ruleState) describe(key outputKey, targets []engine.Ref) string {
	switch {
	case key.fieldsOnly:
		return "its fields"
	case len(targets) > 0:
		return r.targets[targets[0]].desired[key].shownName.String()
	case r.readsSecrets.Load():
		return "a " + key.Kind
	}
	return key.String()
}

func (r *ruleState) errorText(key outputKey, err error) string {
	if r.readsSecrets.Load() || key.GroupKind() == kube.SecretKind {
		return redact.Error(err)
	}
	return err.Error()
}
