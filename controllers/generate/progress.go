package generate

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/api/v1beta1"
	"dragnet/controllers/registration"
	"dragnet/controllers/rules"
	"dragnet/core/engine"
)

const (
	// reportGap gathers the writes that end close together into one count.
	reportGap = 50 * time.Millisecond
	// patience is how long writes may go on before the status tells of them. So a quick repair changes no status.
	patience = 2 * time.Second

	maxReasons      = 5
	maxReasonLength = 500
)

// count returns the state of the subjects, without an inventory. settled says that no writer has anything to do.
func (r *run) count() (status *v1beta1.GenerateStatus, settled bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	reasons, waiting := map[engine.Ref]string{}, sets.New[engine.Ref]()
	for _, problem := range r.failing {
		for _, ref := range problem.subjects {
			if other, found := reasons[ref]; !found || problem.reason < other {
				reasons[ref] = problem.reason
			}
		}
	}
	for key := range r.pending {
		for ref := range r.items[key].wantedBy {
			waiting.Insert(ref)
		}
	}
	status = &v1beta1.GenerateStatus{}
	for ref, s := range r.subjects {
		if s.failure != "" {
			reasons[ref] = s.failure
		}
		if !s.exempt {
			status.Matched++
		}
		if !s.exempt && reasons[ref] == "" && !waiting.Has(ref) && r.mode == running {
			status.InSync++
		}
	}
	status.Failed = int32(len(reasons))
	for _, ref := range sortedRefs(reasons)[:min(len(reasons), maxReasons)] {
		reason := fmt.Sprintf("%s: %s", ref, reasons[ref])
		if len(reason) > maxReasonLength {
			reason = strings.ToValidUTF8(reason[:maxReasonLength], "") + "..."
		}
		status.Reasons = append(status.Reasons, reason)
	}
	return status, len(r.pending) == 0
}

// inUse returns those of an inventory that the rule still needs, or has something left of.
func (r *run) inUse(inventory []v1beta1.GeneratedKind) []v1beta1.GeneratedKind {
	r.mu.Lock()
	defer r.mu.Unlock()
	if slices.Equal(inventory, r.kinds.written) {
		return inventory
	}
	left := sets.New[slot]()
	for key := range r.items {
		left.Insert(slot{key.GroupKind(), key.borrowed})
	}
	var kept []v1beta1.GeneratedKind
	for _, k := range inventory {
		if k.Matched = left.Has(slot{kindOf(k).GroupKind(), true}); k.Matched || left.Has(slot{kindOf(k).GroupKind(), false}) {
			kept = append(kept, k)
		}
	}
	return union(kept, r.kinds.written...)
}

func (r *run) report(stored *rules.Stored, v registration.Verdict, status *v1beta1.GenerateStatus) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.progressOf != stored.Generation || r.progress.Verdict != v || !equality.Semantic.DeepEqual(r.progress.Status, status) {
		r.progress, r.progressOf = rules.Progress{Verdict: v, Status: status}, stored.Generation
		r.queues.status(r.key)
	}
}

func verdictOn(status *v1beta1.GenerateStatus, enforced bool) registration.Verdict {
	v := registration.Verdict{Ready: true, Reason: v1beta1.ReasonActive, Message: "The rule is in effect."}
	if !enforced {
		v.Message = "The rule only counts what it matches, as its action is not Enforce."
	}
	if status.Failed > 0 {
		v.Message += " It fails for some objects; see status.generate.reasons."
	}
	return v
}
