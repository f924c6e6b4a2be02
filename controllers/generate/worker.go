package generate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"dragnet/controllers/generate/writer"
	"dragnet/core/doc"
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
func (c *Controller) write(ctx context.Context, j job) (again time.Duration) {
	task, enqueued := j.rule.startTask(j.key)
	if task == nil {
		return 0
	}
	task.Client, task.HasFinalizer = c.cluster.Client, c.hasFinalizer
	result := task.Run(ctx)
	if result.Found != nil {
		j.rule.noteFound(j.key, result.Found)
	}
	if !result.Raced {
		j.rule.finishTask(j.key, enqueued, task, result)
	}
	return result.RetryAfter
}

func (r *ruleState) noteFound(key outputKey, object *doc.Value) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.changes.found[key] = object
	r.reconcileSoon()
}

// startTask returns no task if there is nothing to do. A change of mode enqueues every output again.
func (r *ruleState) startTask(key outputKey) (task *writer.Task, enqueued int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	o, cache, m := r.outputs[key], r.caches[cacheKey{key.GroupKind(), key.fieldsOnly}], r.mode
	if o == nil || cache == nil || m == paused {
		// Its kind is no longer served, or there is nothing to remember: the plan that ends a pause finds what exists.
		if o != nil && len(o.wantedBy) == 0 && (cache == nil || o.history.Empty() && len(o.orphanedBy) == 0) {
			delete(r.outputs, key)
		}
		r.markDone(key, failure{})
		return nil, 0
	}
	if r.wasMade(key) {
		r.noteMade(key)
		r.markDone(key, failure{})
		return nil, 0
	}
	task = &writer.Task{Owner: r.Owner, History: &o.history, Cache: cache, Ref: key.Ref, FieldsOnly: key.fieldsOnly, Once: r.options.Once}
	task.Desired = make(map[engine.Ref]*writer.Desired, len(o.wantedBy))
	for ref := range o.wantedBy {
		task.Desired[ref] = r.targets[ref].desired[key].Desired
	}
	task.Fate = func(made writer.Provenance) writer.Fate { return r.fateOf(o, m, made) }
	return task, o.enqueued
}

// fateOf decides on an output that nothing wanted when its task began, in the mode m.
func (r *ruleState) fateOf(o *output, m mode, made writer.Provenance) writer.Fate {
	r.mu.Lock()
	defer r.mu.Unlock()
	_, orphaned := o.orphanedBy[made.Target]
	switch {
	case r.mode != m || len(o.wantedBy) > 0:
		return writer.Keep
	case !o.marksTrusted && m != repairOnly:
		return writer.Unlabel
	case orphaned:
		return writer.Orphan
	case m != cleanup && (m != active || !r.knownToBeUnwanted(made)):
		return writer.Keep
	case r.options.Keep:
		return writer.Orphan
	}
	return writer.Remove
}

// knownToBeUnwanted reports false if a target that cannot be judged may still want what was made. The caller holds the lock.
func (r *ruleState) knownToBeUnwanted(made writer.Provenance) bool {
	unmarked := made.Target == engine.Ref{}
	// A kind that is out of sight may still have its objects.
	if r.targets[made.Target].keepsOutputs() || !unmarked && len(r.kinds.served.Versions(made.Target.GroupKind())) == 0 {
		return false
	}
	if !unmarked && !made.Shared {
		return true
	}
	for ref, t := range r.targets {
		// It has failed ever since this process began, so nobody knows what it wanted.
		if t.failure != "" && t.desired == nil && (unmarked || ref.Namespace == made.Target.Namespace) {
			return false
		}
	}
	return true
}

func (r *ruleState) finishTask(key outputKey, enqueued int, task *writer.Task, result writer.Result) {
	r.mu.Lock()
	defer r.mu.Unlock()
	o := r.outputs[key]
	if result.Err == nil && len(task.Desired) > 0 {
		r.noteMade(key)
	}
	if o.enqueued != enqueued {
		return
	}
	o.orphaned = result.Orphaned
	var f failure
	targets := slices.SortedFunc(maps.Keys(task.Desired), engine.Ref.Compare)
	switch name := r.describe(key, targets); {
	case result.Err != nil && len(targets) == 0:
		f = failure{"cannot remove " + name + ": " + r.errorText(key, result.Err), []engine.Ref{cmp.Or(result.Target, key.Ref)}}
	case result.Err != nil:
		f = failure{name + ": " + r.errorText(key, result.Err), targets}
	case !task.Once:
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
		r.queues.rules.AddAfter(r.key, countInterval)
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
