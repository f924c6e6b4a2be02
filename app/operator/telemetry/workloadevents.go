package telemetry

import (
	"cmp"
	"context"
	"hash/maphash"
	"maps"
	"sync"
	"time"

	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/record"

	"dragnet/api/v1beta1"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/kube/guard"
)

const (
	// workloadEventInterval lets a rollout of a thousand Pods give one Event.
	workloadEventInterval = time.Minute
	// These keep one namespace from using up eventsPerSecond. Patches and refusals count apart.
	namespaceEventBurst    = 20
	namespaceEventInterval = 3 * time.Second
	// storeDelay lets a new workload be stored. kubectl describe shows only the Events that have its UID.
	storeDelay = time.Second
	// maxRuleNames keeps a message within the 1,024 bytes that an Event may have.
	maxRuleNames = 300
)

// workloadEvents tells the developers of a namespace what rules have done to their objects.
type workloadEvents struct {
	notices chan *workloadNotice
	seed    maphash.Seed

	mu sync.Mutex
	// sent holds when each eventKey last had an Event.
	sent       map[eventKey]time.Time
	namespaces map[uint64]*rate.Limiter
	// patches holds the Events on a patch that wait to be sent, by the hash of their request.
	patches map[uint64]*workloadNotice
}

// eventKey is made of hashes, as it is worked out for each patched request and must keep none of its memory.
type eventKey struct{ namespace, owner, rules uint64 }

func newWorkloadEvents() *workloadEvents {
	return &workloadEvents{
		notices: make(chan *workloadNotice, maxNotices), seed: maphash.MakeSeed(),
		sent: map[eventKey]time.Time{}, namespaces: map[uint64]*rate.Limiter{}, patches: map[uint64]*workloadNotice{},
	}
}

// workloadOutcome returns Patched, Rejected, or "" for a request that deserves no Event. A person sees a refusal at once.
func workloadOutcome(req *engine.Request, result *engine.Result) engine.Status {
	switch {
	case req.DryRun || req.Namespace == "" || len(result.Outcomes) == 0 || result.Input.Get("kind").Text() == "Event":
		return ""
	case len(result.Rejections) == 0 && len(result.Patch) > 0:
		return engine.Patched
	case len(result.Rejections) == 0:
		return ""
	case guard.IsController(req.UserInfo), req.Operation == v1beta1.Create && kube.ControllerOf(result.Input) != nil:
		return engine.Rejected
	}
	return ""
}

// observe never waits, and allocates only for an Event. It reports whether one was dropped because too many wait.
func (w *workloadEvents) observe(req *engine.Request, result *engine.Result) (dropped bool) {
	if len(result.Rejections) > 0 && !req.DryRun {
		w.withdraw(w.hashOfRequest(req, result))
	}
	outcome := workloadOutcome(req, result)
	if outcome == "" {
		return false
	}
	typed, named := result.Input, result.Input.Get("metadata")
	if controller := kube.ControllerOf(result.Input); controller != nil {
		typed, named = controller, controller
	}
	key := eventKey{
		namespace: maphash.Comparable(w.seed, [...]string{req.Namespace, string(outcome)}),
		owner:     maphash.Comparable(w.seed, [...]string{typed.Get("kind").Text(), nameIn(named)}),
	}
	for i := range result.Outcomes {
		if causes(&result.Outcomes[i], outcome) {
			key.rules += maphash.String(w.seed, result.Outcomes[i].ID)
		}
	}
	if key.rules == 0 || !w.allow(key, req.Now) {
		return false
	}
	n := newWorkloadNotice(req, result, outcome, referenceTo(typed, named, req.Namespace))
	n.key, n.request = key, w.hashOfRequest(req, result)
	return !w.enqueue(n)
}

// hashOfRequest is the same in the mutating and the validating call, although only the second sees a generated name.
func (w *workloadEvents) hashOfRequest(req *engine.Request, result *engine.Result) uint64 {
	metadata := result.Input.Get("metadata")
	name := cmp.Or(metadata.Get("generateName").Text(), metadata.Get("name").Text())
	return maphash.Comparable(w.seed, [...]string{string(req.Operation), req.Namespace, result.Input.Get("kind").Text(), name})
}

func (w *workloadEvents) enqueue(n *workloadNotice) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	select {
	case w.notices <- n:
	default:
		return false
	}
	if n.outcome == engine.Patched {
		w.patches[n.request] = n
	}
	return true
}

// withdraw drops the Event on the patch of a request that is rejected after all.
func (w *workloadEvents) withdraw(request uint64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if n := w.patches[request]; n != nil {
		n.withdrawn = true
		delete(w.sent, n.key)
		delete(w.patches, request)
	}
}

// dequeue reports whether an Event is still to be sent.
func (w *workloadEvents) dequeue(n *workloadNotice) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.patches[n.request] == n {
		delete(w.patches, n.request)
	}
	return !n.withdrawn
}

// causes reports whether the outcome of a rule led to that of the request.
func causes(ofRule *engine.Outcome, ofRequest engine.Status) bool {
	failedClosed := ofRule.Status == engine.Failed && ofRule.Rule.FailurePolicy != v1beta1.Ignore
	return ofRule.Status == ofRequest || ofRequest == engine.Rejected && failedClosed
}

func (w *workloadEvents) allow(key eventKey, now time.Time) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if last, found := w.sent[key]; found && now.Sub(last) < workloadEventInterval {
		return false
	}
	if w.namespaces[key.namespace] == nil {
		w.namespaces[key.namespace] = rate.NewLimiter(rate.Every(namespaceEventInterval), namespaceEventBurst)
	}
	if !w.namespaces[key.namespace].AllowN(now, 1) {
		return false
	}
	w.sent[key] = now
	return true
}

// forget drops what no longer limits anything.
func (w *workloadEvents) forget(now time.Time) {
	w.mu.Lock()
	defer w.mu.Unlock()
	maps.DeleteFunc(w.sent, func(_ eventKey, last time.Time) bool { return now.Sub(last) >= workloadEventInterval })
	maps.DeleteFunc(w.namespaces, func(_ uint64, limiter *rate.Limiter) bool { return limiter.TokensAt(now) >= namespaceEventBurst })
}

// run sends the Events until ctx ends.
func (w *workloadEvents) run(ctx context.Context, recorder record.EventRecorder, stored engine.Workloads) {
	pace := rate.NewLimiter(eventsPerSecond, eventsPerSecond)
	for forget := time.Tick(forgetInterval); pace.Wait(ctx) == nil; {
		select {
		case <-ctx.Done():
		case now := <-forget:
			w.forget(now)
		case n := <-w.notices:
			time.Sleep(time.Until(n.at.Add(storeDelay)))
			workload, exists := workloadOf(ctx, n.owner, stored)
			if !w.dequeue(n) || !exists && n.outcome == engine.Patched {
				continue // the request was refused after it was patched
			}
			eventType := corev1.EventTypeNormal
			if n.outcome == engine.Rejected {
				eventType = corev1.EventTypeWarning
			}
			recorder.Event(&workload, eventType, string(n.outcome), n.message(workload))
		}
	}
}
