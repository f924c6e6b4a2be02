package generate

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"dragnet/controllers/generate/fairqueue"
	"dragnet/controllers/rules"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube/guard"
)

// A deletion with --cascade=orphan shows only as the finalizer "orphan", which the garbage collector takes off within
// moments. So it is noted from each event, and not from what a cache holds later.

// noteOrphaningRule is for every version of a rule that the watch brings.
func (c *Controller) noteOrphaningRule(stored *rules.Stored) {
	if stored.Orphans() {
		c.orphaningRules.Store(stored.UID, nil)
	}
}

func (c *Controller) ruleOrphans(stored *rules.Stored) bool {
	_, noted := c.orphaningRules.Load(stored.UID)
	return noted || stored.Orphans()
}

// targetOrphans reports whether an object is being deleted with --cascade=orphan.
func targetOrphans(object *doc.Value) bool {
	return guard.Terminating(object) && slices.ContainsFunc(object.Get("metadata", "finalizers").Members(), func(m doc.Member) bool {
		return m.Value.Text() == metav1.FinalizerOrphanDependents
	})
}

// orphanOutputs has the objects that were made for a target stay when it goes. Those that nothing wants may be
// among them: the worker reads that off the object. The caller holds the lock.
func (r *ruleState) orphanOutputs(target engine.Ref, uid types.UID) {
	for key, o := range r.outputs {
		if key.fieldsOnly || len(o.wantedBy) > 0 && !o.wantedBy.Has(target) {
			continue
		}
		if o.orphanedBy == nil {
			o.orphanedBy = map[engine.Ref]types.UID{}
		}
		o.orphanedBy[target] = uid
		r.enqueue(key, fairqueue.Urgent)
	}
}
