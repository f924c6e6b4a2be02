package generate

import (
	"context"
	"maps"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"dragnet/api/v1beta1"
	"dragnet/controllers/registration"
	"dragnet/controllers/rules"
	"dragnet/core/kube"
	"dragnet/core/rule"
)

const (
	// A rule looks this often for kinds that have come or gone: soon if it is waiting for one.
	catalogPoll  = 30 * time.Second
	obstaclePoll = time.Second
)

// Reconcile follows one rule, and the objects that it matches.
func (g *Generator) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	stored := &rules.Stored{}
	if err := g.client.Get(ctx, request.NamespacedName, stored); apierrors.IsNotFound(err) {
		g.end(request.NamespacedName)
		return reconcile.Result{}, nil
	} else if err != nil {
		return reconcile.Result{}, err
	}
	again, err := g.reconcile(ctx, stored)
	if apierrors.IsConflict(err) || apierrors.IsNotFound(err) {
		return reconcile.Result{}, nil // the watch will bring the rule's newer version
	} else if err != nil {
		return reconcile.Result{}, err
	}
	return reconcile.Result{RequeueAfter: again}, nil
}

// pass is one look at a rule.
type pass struct {
	*Generator
	*run
	stored *rules.Stored
	// status is the stored one, or empty.
	status v1beta1.GenerateStatus
	// wanted is nil if the rule is invalid, or ending: deleted, or no longer of this type.
	wanted *rule.Rule
	ending bool
}

func (g *Generator) reconcile(ctx context.Context, stored *rules.Stored) (again time.Duration, err error) {
	compiled, current := g.loader.Compiled(stored)
	if !current || !g.cluster.Loaded() {
		return rules.LoaderLag, nil
	}
	p := &pass{Generator: g, stored: stored, ending: stored.DeletionTimestamp != nil || compiled != nil && compiled.Type != v1beta1.TypeGenerate}
	status := stored.ReadStatus().Generate
	if status != nil {
		p.status = *status
	}
	if !p.ending {
		p.wanted = compiled
	}
	if p.wanted == nil && !isHeld(stored) && (status == nil || stored.DeletionTimestamp != nil) {
		g.end(client.ObjectKeyFromObject(stored))
		return 0, nil
	}
	p.run = g.runOf(stored)

	if why, err := p.leaving(ctx); why != "" || err != nil {
		if p.halt(idle, registration.Verdict{Reason: v1beta1.ReasonDisabled, Message: why}); err == nil {
			err = Hold(ctx, g.client, stored, false)
		}
		return noticePeriod, err
	}
	if why := registration.SwitchedOff(g.cluster.KnownNamespace(g.settings.SystemNamespace)); why != "" {
		p.halt(idle, registration.Verdict{Reason: v1beta1.ReasonDisabled, Message: why})
		return 0, nil
	}
	if p.wanted == nil && !p.ending {
		p.halt(keeping, registration.Verdict{})
		return 0, nil
	}
	return p.advance(ctx)
}

// halt stops evaluating the rule. A verdict without a message is not reported.
func (p *pass) halt(m mode, v registration.Verdict) {
	p.takeNews()
	p.planner.current = false
	p.commit(nil, nil, min(m, p.mode))
	if v.Message != "" {
		p.report(p.stored, v, &p.status)
	}
}

func (p *pass) advance(ctx context.Context) (again time.Duration, err error) {
	var earlier []kube.API
	if p.kinds != nil {
		earlier = p.kinds.apis
	}
	apis := p.catalog.APIs(earlier)
	if apis == nil {
		return rules.LoaderLag, nil
	}
	inventory := p.arrange(apis)
	if v, blocked := p.obstacle(); blocked {
		p.halt(keeping, v)
		return obstaclePoll, nil
	}

	m := closing
	if p.wanted != nil && p.wanted.Action != v1beta1.Enforce {
		m, inventory = idle, p.status.Kinds
	} else if p.wanted != nil {
		m = running
	}
	if m == running && !isHeld(p.stored) {
		p.halt(keeping, registration.Verdict{})
		return 0, Hold(ctx, p.client, p.stored, true)
	}
	progressing := registration.Verdict{Reason: v1beta1.ReasonProgressing, Message: "The rule has not yet been through all the objects that it matches."}
	if !slices.Equal(inventory, p.status.Kinds) {
		p.status.Kinds = inventory
		p.halt(keeping, progressing)
		return 0, nil
	}

	changed, disturbed := p.takeNews()
	verdicts, found := p.plan(ctx, p.run, changed, disturbed)
	p.commit(verdicts, found, m)
	if again = catalogPoll; !p.planner.next().IsZero() {
		again = min(again, max(time.Until(p.planner.next()), time.Millisecond))
	}
	return p.conclude(ctx, again, progressing)
}

// arrange has the right caches running, and returns the kinds that the rule may write or have written.
func (p *pass) arrange(apis []kube.API) []v1beta1.GeneratedKind {
	k, namespace := p.kinds, p.key.Namespace
	if p.planner.rule != p.wanted {
		k = nil
		p.planner.adopt(p.wanted, p.settings.SystemNamespace)
		p.compiled.Store(p.wanted)
	}
	if k == nil || !slices.Equal(k.apis, apis) {
		k, p.planner.current = kindsOf(p.wanted, apis, p.planner.alone), false
	}
	if namespace == p.settings.SystemNamespace {
		namespace = ""
	}
	inventory := union(p.status.Kinds, k.written...)
	caches := p.watches.swap(p.run, p.caches, origins(k, inventory, namespace))
	p.planner.current = p.planner.current && maps.Equal(caches, p.caches)
	p.run.mu.Lock()
	defer p.run.mu.Unlock()
	p.caches, p.kinds = caches, k
	return inventory
}

func (p *pass) obstacle() (v registration.Verdict, blocked bool) {
	if p.kinds.obstacle.Reason != "" {
		return p.kinds.obstacle, true
	}
	if v, blocked = obstacleIn(p.caches); blocked || p.wanted == nil {
		return v, blocked
	}
	v.Reason, v.Message = p.lookups.Obstacle(p.wanted)
	return v, v.Reason != ""
}

// conclude reports on the rule once the writers are done or have been at it for long, and lets go of a rule that has nothing left.
func (p *pass) conclude(ctx context.Context, again time.Duration, progressing registration.Verdict) (time.Duration, error) {
	// Counting takes as long as there are subjects, and events may come much faster.
	if wait := reportGap - time.Since(p.counted); wait > 0 {
		return wait, nil
	}
	p.counted = time.Now()
	status, settled := p.count()
	if status.Kinds = p.status.Kinds; settled {
		p.settled, p.unsettled = p.stored.Generation, time.Time{}
	} else if p.unsettled.IsZero() {
		p.unsettled = time.Now()
		return min(again, patience), nil
	} else if wait := patience - time.Since(p.unsettled); wait > 0 {
		return min(again, wait), nil
	} else {
		p.unsettled, again = time.Now(), min(again, patience)
	}
	if settled && p.mode != idle {
		status.Kinds = p.inUse(status.Kinds)
	}

	v := progressing
	switch {
	case p.ending && settled && len(status.Kinds) == 0:
		if p.stored.DeletionTimestamp == nil {
			p.report(p.stored, v, nil)
		}
		return 0, Hold(ctx, p.client, p.stored, false)
	case p.ending:
		v = registration.Verdict{Reason: v1beta1.ReasonCleaningUp, Message: "What the rule made is being removed."}
	case p.settled == p.stored.Generation:
		v = verdictOn(status, p.mode == running)
	}
	p.report(p.stored, v, status)
	return again, nil
}
