package generate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"dragnet/controllers/leader"
	"dragnet/core/engine"
)

const (
	// writers is how many objects are written at once, as each waits for etcd.
	writers = 16
	// writeTimeout outlasts the API server's wait for a webhook in both phases.
	writeTimeout = 30 * time.Second

	// A failed write is tried again after firstRetry, and then at intervals that double up to lastRetry.
	// That is short because a mended permission, or the deletion of someone else's object, sends no event.
	firstRetry = 50 * time.Millisecond
	lastRetry  = 20 * time.Second
	// maxRaces is how often in a row a write may lose to another before that counts as a failure.
	maxRaces = 4
)

// task is what a writer needs to know of an item, taken at one moment.
type task struct {
	*run
	*access
	key itemKey
	// wants is by subject.
	wants map[engine.Ref]*want
	mode  mode
	// subject is the one for which the object is kept, once that is known.
	subject engine.Ref
}

// write brings one item to what is wanted. A failure goes to the rule's status and not to the log, as it may
// quote the object.
func (g *Generator) write(ctx context.Context, j job) (reconcile.Result, error) {
	t, it, touches := g.take(j)
	if t == nil {
		return reconcile.Result{}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	var exists bool
	var err error
	if j.key.borrowed {
		exists, err = t.lend(ctx, g.borrowing)
	} else {
		exists, err = t.make(ctx)
	}

	m, again := &it.memory, time.Duration(0)
	if err == nil && time.Since(m.contested) < patience && len(t.wants) > 0 {
		err = errContested // or the status would change with each round of the fight
	}
	if err == nil {
		m.failures = 0
	} else {
		again = min(firstRetry<<min(m.failures, 16), lastRetry)
		if m.failures++; errors.Is(err, errContested) {
			again, m.failures = repairGap, 0
		}
		if raced := apierrors.IsConflict(err) || errors.Is(err, errOvertaken) || errors.Is(err, leader.ErrDeposed); raced && m.failures <= maxRaces {
			return reconcile.Result{RequeueAfter: again}, nil
		}
	}
	t.finish(it, touches, exists, err)
	return reconcile.Result{RequeueAfter: again, Priority: new(int(bulk))}, nil
}

// take returns no task if there is nothing to do. A change of mode touches every item again.
func (g *Generator) take(j job) (t *task, it *item, touches int) {
	r := j.run
	r.mu.Lock()
	defer r.mu.Unlock()
	it, cache := r.items[j.key], r.caches[slot{j.key.GroupKind(), j.key.borrowed}]
	if it == nil || cache == nil || r.mode == idle {
		// Its kind is no longer served, or there is nothing to remember: the survey that ends an idle time finds what exists.
		if it != nil && len(it.wantedBy) == 0 && (cache == nil || it.memory.uid == "" && !it.memory.uncached) {
			delete(r.items, j.key)
		}
		r.done(j.key, trouble{})
		return nil, nil, 0
	}
	t = &task{run: r, key: j.key, mode: r.mode, wants: make(map[engine.Ref]*want, len(it.wantedBy))}
	t.access = &access{client: g.dynamic, cache: cache, ref: j.key.Ref, memory: &it.memory}
	for ref := range it.wantedBy {
		t.wants[ref] = r.subjects[ref].wants[j.key]
	}
	return t, it, it.touches
}

// removable reports whether what was written for a subject may go, now that nothing wants it.
func (t *task) removable(subject engine.Ref) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	// A kind that is out of sight may still have its objects.
	_, served := t.kinds.served(subject.GroupKind().WithVersion(""))
	return t.run.mode == t.mode && len(t.items[t.key].wantedBy) == 0 &&
		(t.mode == closing || t.mode == running && !t.subjects[subject].holds() && (served || subject == engine.Ref{}))
}

func (t *task) finish(it *item, touches int, exists bool, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	var problem trouble
	switch {
	case err != nil && len(t.wants) == 0:
		problem = trouble{fmt.Sprintf("cannot remove %s: %s", t.describe(), t.explain(err)), []engine.Ref{cmp.Or(t.subject, t.key.Ref)}}
	case err != nil:
		problem = trouble{t.describe() + ": " + t.explain(err), sortedRefs(t.wants)}
	default:
		for _, ref := range sortedRefs(t.wants) {
			if t.wants[ref].digest != t.wants[t.subject].digest {
				problem = trouble{fmt.Sprintf("%s: conflict: it is generated differently for %s", t.key.Ref, t.subject), append(problem.subjects, ref)}
			}
		}
	}
	if it.touches != touches {
		return
	}
	if err == nil && !exists && len(it.wantedBy) == 0 {
		delete(t.items, t.key)
	}
	t.done(t.key, problem)
}

// done takes an item off those that are pending. The caller holds the lock.
func (r *run) done(key itemKey, problem trouble) {
	if delete(r.failing, key); problem.reason != "" {
		r.failing[key] = problem
	}
	if r.pending.Delete(key).Len() == 0 {
		r.wake(reportGap)
	}
}

func (t *task) describe() string {
	if t.key.borrowed {
		return "its fields"
	}
	return t.key.String()
}

// explain leaves out whatever could quote a Secret. The caller holds the lock.
func (t *task) explain(err error) string {
	status, fromServer := errors.AsType[*apierrors.StatusError](err)
	if !fromServer || !t.kinds.secret && t.key.GroupKind() != secretKind {
		return err.Error()
	}
	parts := []string{fmt.Sprintf("the API server answers %d %s", status.ErrStatus.Code, status.ErrStatus.Reason)}
	if details := status.ErrStatus.Details; details != nil {
		for _, cause := range details.Causes {
			field, _, _ := strings.Cut(cause.Field, "[") // a key may be secret too
			parts = append(parts, fmt.Sprintf("%s in %s", cause.Type, field))
		}
	}
	return strings.Join(parts, ", ") + "; its message is left out, as it may quote a Secret"
}

func compareRefs(a, b engine.Ref) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Group, b.Group))
}

func sortedRefs[V any](byRef map[engine.Ref]V) []engine.Ref {
	return slices.SortedFunc(maps.Keys(byRef), compareRefs)
}
