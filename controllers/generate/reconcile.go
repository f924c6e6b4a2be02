package generate

import (
	"cmp"
	"context"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"dragnet/api/v1beta1"
	"dragnet/controllers/registration"
	"dragnet/controllers/rules"
	"dragnet/core/rule"
)

// A rule looks this often for kinds that have come or gone: soon if it is waiting for one.
const kindsPoll, blockedPoll = 30 * time.Second, time.Second

var progressing = registration.Condition{
	Reason: v1beta1.ReasonProgressing, Message: "The rule has not yet been through all the objects that it matches.",
}

// reconcileRule follows one rule, and the objects that it matches.
func (c *Controller) reconcileRule(ctx context.Context, key client.ObjectKey) (again time.Duration) {
	stored, request := &rules.Stored{}, reconcile.Request{NamespacedName: key}
	err := c.client.Get(ctx, key, stored)
	if apierrors.IsNotFound(err) {
		c.stopRule(key)
	} else if err == nil {
		again, err = c.reconcile(ctx, stored)
	}
	switch {
	case apierrors.IsConflict(err) || apierrors.IsNotFound(err) || ctx.Err() != nil:
		again = 0 // the watch will bring what has become of the rule
	case err != nil:
		c.log.Error(err, "Cannot reconcile a Generate rule", "rule", key.String())
		return c.backoff.When(request)
	}
	c.backoff.Forget(request)
	return again
}

// pass is one reconciliation of a rule.
type pass struct {
	*ruleState
	stored *rules.Stored
	// status is the stored one, or empty.
	status v1beta1.GenerateStatus
	// rule is nil if the rule is out of service, or ending: deleted, or no longer of this type.
	rule   *rule.Rule
	ending bool
}

func (c *Controller) reconcile(ctx context.Context, stored *rules.Stored) (again time.Duration, err error) {
	compiled, current := c.loader.Compiled(stored)
	if !current || c.cluster.Namespaces.Err() != nil || c.cluster.Nodes.Err() != nil {
		return rules.LoaderLag, nil
	}
	status, deleted := stored.ReadStatus().Generate, stored.DeletionTimestamp != nil
	p := &pass{stored: stored, status: *cmp.Or(status, &v1beta1.GenerateStatus{})}
	p.ending = deleted || compiled != nil && compiled.Type != v1beta1.TypeGenerate
	if !p.ending {
		p.rule = compiled
	}
	if p.rule == nil && !hasFinalizer(stored) && (status == nil || deleted) {
		c.stopRule(client.ObjectKeyFromObject(stored))
		return 0, nil
	}
	p.ruleState = c.startRule(stored)
	if compiled != nil && compiled.MayReadSecrets() {
		p.readsSecrets.Store(true)
	}
	if p.rule != nil {
		p.setOptions(p.rule.GenerateOptions)
	}
	if why, err := p.whyRelease(ctx); why != "" || err != nil {
		p.halt(paused, registration.Condition{Reason: v1beta1.ReasonDisabled, Message: why})
		if err == nil {
			err = rules.SetFinalizer(ctx, c.client, stored, false)
		}
		return uninstallPeriod, err
	}
	if why := registration.SwitchedOff(c.cluster.CachedNamespace(c.settings.SystemNamespace)); why != "" {
		p.halt(paused, registration.Condition{Reason: v1beta1.ReasonDisabled, Message: why})
		return 0, nil
	}
	if p.rule == nil && !p.ending {
		// The loader has taken the rule out of service, and may bring it back with no change to the stored one.
		p.watchers.lookups.Watch()
		p.halt(paused, registration.Condition{})
		return blockedPoll, nil
	}
	return p.sync(ctx)
}

// halt stops evaluating the rule. A condition without a message is not reported.
func (p *pass) halt(m mode, condition registration.Condition) {
	p.takeChanges()
	p.planner.upToDate, p.planner.batch = false, nil
	p.commit(nil, nil, min(m, p.mode))
	if condition.Message != "" {
		p.report(p.stored.Generation, condition, &p.status)
	}
}

func (p *pass) sync(ctx context.Context) (again time.Duration, err error) {
	served := p.controller.cluster.Kinds()
	if served == nil {
		return rules.LoaderLag, nil
	}
	inventory := p.watch(p.rule, served, p.status.Kinds)
	if condition, blocked := p.whyBlocked(); blocked {
		p.halt(repairOnly, condition)
		return blockedPoll, nil
	}
	m := cleanup
	if p.rule != nil && p.rule.Action != v1beta1.Enforce {
		m, inventory = paused, p.status.Kinds
	} else if p.rule != nil {
		m = active
	}
	// The finalizer and the kinds are stored before the first write.
	if m == active && !hasFinalizer(p.stored) {
		p.halt(repairOnly, registration.Condition{})
		return 0, rules.SetFinalizer(ctx, p.controller.client, p.stored, true)
	}
	if !slices.Equal(inventory, p.status.Kinds) {
		p.status.Kinds = inventory
		p.halt(repairOnly, progressing)
		return 0, nil
	}
	finished := p.plan(ctx)
	if finished == nil {
		p.reconcileSoon()
		return 0, nil
	}
	p.commit(finished.evaluated, finished.existing, m)
	p.enqueueFound(finished.found)
	return p.updateStatus(ctx, p.planner.untilNextChange(kindsPoll))
}

func (p *pass) whyBlocked() (condition registration.Condition, blocked bool) {
	if p.kinds.notServed != "" {
		return registration.Condition{Reason: v1beta1.ReasonNotServed, Message: p.kinds.notServed}, true
	}
	condition, blocked = p.cacheProblem()
	if blocked || p.rule == nil {
		return condition, blocked
	}
	condition.Reason, condition.Message = p.controller.cluster.LookupProblem(p.rule.AsWritten())
	return condition, condition.Reason != ""
}

// updateStatus reports once the workers are done or have been busy for long. It releases a rule that has nothing left.
func (p *pass) updateStatus(ctx context.Context, again time.Duration) (time.Duration, error) {
	// Counting takes as long as there are targets, and events may come much faster.
	if wait := countInterval - time.Since(p.lastCounted); wait > 0 {
		return wait, nil
	}
	p.lastCounted = time.Now()
	status, idle := p.count()
	status.Kinds, status.Made = p.status.Kinds, p.madeForStatus()
	if idle {
		p.syncedGeneration, p.busySince = p.stored.Generation, time.Time{}
	} else {
		p.busySince = cmp.Or(p.busySince, p.lastCounted)
		if wait := busyReportDelay - time.Since(p.busySince); wait > 0 {
			return min(again, wait), nil
		}
		p.busySince, again = p.lastCounted, min(again, busyReportDelay)
	}
	if idle && p.mode != paused {
		status.Kinds = p.kindsInUse(status.Kinds)
	}
	if p.ending && idle && len(status.Kinds) == 0 {
		if p.stored.DeletionTimestamp == nil {
			p.report(p.stored.Generation, progressing, nil)
		}
		return 0, rules.SetFinalizer(ctx, p.controller.client, p.stored, false)
	}
	p.report(p.stored.Generation, p.condition(status), status)
	return again, nil
}

func (p *pass) condition(status *v1beta1.GenerateStatus) registration.Condition {
	message := "The rule is in effect."
	switch {
	case p.ending:
		return registration.Condition{Reason: v1beta1.ReasonCleaningUp, Message: "What the rule made is being removed."}
	case p.syncedGeneration != p.stored.Generation:
		return progressing
	case p.mode != active:
		message = "The rule only counts what it matches, as its action is not Enforce."
	}
	if status.Failed > 0 {
		message += " It fails for some objects; see status.generate.reasons."
	}
	return registration.Condition{Ready: true, Reason: v1beta1.ReasonActive, Message: message}
}
