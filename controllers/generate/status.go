package generate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"dragnet/api/v1beta1"
	"dragnet/controllers/registration"
	"dragnet/controllers/rules"
	"dragnet/core/engine"
	"dragnet/core/redact"
)

const (
	// countInterval gathers the writes that end close together into one count.
	countInterval = 50 * time.Millisecond
	// busyReportDelay is how long writes may go on before the status tells of them. So a quick repair changes no status.
	busyReportDelay = 2 * time.Second
	maxReasons      = 5
	maxReasonLength = 500
)

// count returns the state of the targets, without the kinds. idle says that no worker has anything to do.
func (r *ruleState) count() (status *v1beta1.GenerateStatus, idle bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	reasons, waiting := map[engine.Ref]string{}, sets.New[engine.Ref]()
	for _, f := range r.failures {
		for _, ref := range f.targets {
			reasons[ref] = min(cmp.Or(reasons[ref], f.reason), f.reason)
		}
	}
	for key := range r.pending {
		maps.Copy(waiting, r.outputs[key].wantedBy)
	}
	status = &v1beta1.GenerateStatus{}
	for ref, t := range r.targets {
		if t.failure != "" {
			reasons[ref] = t.failure
		}
		if !t.exempt {
			status.Matched++
		}
		if !t.exempt && reasons[ref] == "" && !waiting.Has(ref) && r.mode == active {
			status.InSync++
		}
	}
	status.Failed = int32(len(reasons))
	for _, ref := range slices.SortedFunc(maps.Keys(reasons), engine.Ref.Compare)[:min(len(reasons), maxReasons)] {
		status.Reasons = append(status.Reasons, redact.Shorten(fmt.Sprintf("%s: %s", ref, reasons[ref]), maxReasonLength))
	}
	return status, len(r.pending) == 0
}

// kindsInUse returns those of an inventory that the rule still needs, or has something left of.
func (r *ruleState) kindsInUse(inventory []v1beta1.GeneratedKind) []v1beta1.GeneratedKind {
	r.mu.Lock()
	defer r.mu.Unlock()
	if slices.Equal(inventory, r.kinds.written) {
		return inventory
	}
	left := sets.New[cacheKey]()
	for key, o := range r.outputs {
		if !o.orphaned {
			left.Insert(cacheKey{key.GroupKind(), key.fieldsOnly})
		}
	}
	var kept []v1beta1.GeneratedKind
	for _, k := range inventory {
		k.Matched = left.Has(cacheKey{kindOf(k).GroupKind(), true})
		if k.Matched || left.Has(cacheKey{kindOf(k).GroupKind(), false}) {
			kept = append(kept, k)
		}
	}
	return withKinds(kept, r.kinds.written...)
}

// report hands a status to the StatusWriter.
func (r *ruleState) report(generation int64, condition registration.Condition, status *v1beta1.GenerateStatus) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.progressOf != generation || r.progress.Condition != condition || !equality.Semantic.DeepEqual(r.progress.Status, status) {
		r.progress, r.progressOf = rules.Progress{Condition: condition, Status: status}, generation
		r.controller.statusChanged.Send(r.key)
	}
}

// Progress implements rules.Generator.
func (c *Controller) Progress(stored *rules.Stored) (rules.Progress, bool) {
	if r := c.stateOf(client.ObjectKeyFromObject(stored)); r != nil && r.uid == stored.UID {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.progressOf == stored.Generation {
			return r.progress, true
		}
	}
	return rules.Progress{}, false
}

// Changes implements rules.Generator.
func (c *Controller) Changes() source.Source { return c.statusChanged.Source() }
