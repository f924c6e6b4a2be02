package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/tools/record"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/kube/guard"
	"dragnet/core/lang/eval"
	"dragnet/core/redact"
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
	notices chan workloadNotice
	seed    maphash.Seed

	mu sync.Mutex
	// sent holds when each eventKey last had an Event.
	sent       map[eventKey]time.Time
	namespaces map[uint64]*rate.Limiter
}

// eventKey is made of hashes, as it is worked out for each patched request and must keep none of its memory.
type eventKey struct{ namespace, owner, rules uint64 }

// workloadNotice is an Event that waits to be sent. It shares no memory with the request.
type workloadNotice struct {
	// owner is the object's controller, or else the object.
	owner         corev1.ObjectReference
	outcome       engine.Status
	object, rules string
	at            time.Time
}

func newWorkloadEvents() *workloadEvents {
	return &workloadEvents{
		notices: make(chan workloadNotice, maxNotices), seed: maphash.MakeSeed(),
		sent: map[eventKey]time.Time{}, namespaces: map[uint64]*rate.Limiter{},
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
	select {
	case w.notices <- newWorkloadNotice(req, result, outcome, referenceTo(typed, named, req.Namespace)):
		return false
	default:
		return true
	}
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

func nameIn(metadata *doc.Value) string {
	return cmp.Or(metadata.Get("name").Text(), metadata.Get("generateName").Text())
}

// unvalidated copies text that the API server has yet to check, and cuts it to the length of a name.
func unvalidated(text string) string {
	return strings.Clone(redact.Line(text, validation.DNS1123SubdomainMaxLength))
}

// referenceTo takes an owner reference twice, or an object and its metadata.
func referenceTo(typed, named *doc.Value, namespace string) corev1.ObjectReference {
	return corev1.ObjectReference{
		APIVersion: unvalidated(typed.Get("apiVersion").Text()), Kind: unvalidated(typed.Get("kind").Text()),
		Namespace: unvalidated(namespace), Name: unvalidated(nameIn(named)), UID: types.UID(unvalidated(named.Get("uid").Text())),
	}
}

func newWorkloadNotice(req *engine.Request, result *engine.Result, outcome engine.Status, owner corev1.ObjectReference) workloadNotice {
	var rules []string
	for i := range result.Outcomes {
		if id := result.Outcomes[i].ID; causes(&result.Outcomes[i], outcome) && !slices.Contains(rules, id) {
			rules = append(rules, id)
		}
	}
	object := fmt.Sprintf("%s %q", redact.Line(result.Input.Get("kind").Text(), 63), unvalidated(nameIn(result.Input.Get("metadata"))))
	return workloadNotice{owner, outcome, object, redact.Shorten(strings.Join(rules, ", "), maxRuleNames), req.Now}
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
			if !exists && n.outcome == engine.Patched {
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

// workloadOf leads from a ReplicaSet or a Job to its controller, and finds the UID of a new workload. If the object cannot be
// read, the reference stays as it is. exists is false for a new object that the API server has not stored.
func workloadOf(ctx context.Context, ref corev1.ObjectReference, stored engine.Workloads) (workload corev1.ObjectReference, exists bool) {
	_, hasTemplate := eval.TemplateOf(ref.APIVersion, ref.Kind)
	mayHaveController := kube.MakesPodsForWorkload(ref.GroupVersionKind().GroupKind())
	if !hasTemplate || ref.UID != "" && !mayHaveController || len(validation.IsDNS1123Subdomain(ref.Name)) > 0 {
		return ref, true
	}
	api, _ := kube.BuiltIn().Of(ref.GroupVersionKind())
	object, err := stored.Workload(ctx, api, ref.Namespace, ref.Name)
	if err != nil {
		return ref, ref.UID != "" || !apierrors.IsNotFound(err)
	}
	if controller := kube.ControllerOf(object); controller != nil && mayHaveController {
		return referenceTo(controller, controller, ref.Namespace), true
	}
	return referenceTo(object, object.Get("metadata"), ref.Namespace), true
}

// message has no rejection and no path, as either could quote a Secret.
func (n workloadNotice) message(workload corev1.ObjectReference) string {
	text := fmt.Sprintf("%s was %s by ModRule %s.", n.object, strings.ToLower(string(n.outcome)), n.rules)
	target := strings.ToLower(workload.Kind) + "/" + workload.Name
	// People paste the command, so it has nothing that a shell would act on.
	if workload.UID == "" || len(content.IsLabelKey(target)) > 0 {
		return text
	}
	return text + " For the details, run: dragnet explain " + target + " -n " + workload.Namespace
}
