package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/time/rate"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/record"

	"dragnet/api/v1beta1"
	"dragnet/core/engine"
	"dragnet/core/redact"
)

const (
	// A controller that retries a rejected write must not flood etcd through the rule's Events.
	ruleEventBurst    = 5
	ruleEventInterval = 10 * time.Second
	// eventsPerSecond bounds all rules together.
	eventsPerSecond = 10
	// maxNotices is as many as are sent in half a minute. Later ones would be old news.
	maxNotices = 30 * eventsPerSecond
	// forgetInterval frees the places of deleted rules where no scrape does.
	forgetInterval = time.Minute

	component = "dragnet"
)

// notice is an Event that waits to be sent. It shares no memory with the request.
type notice struct {
	rule    corev1.ObjectReference
	outcome engine.Status
	request string
}

func deservesEvent(req *engine.Request, result *engine.Result, status engine.Status) bool {
	if req.DryRun || status == engine.Patched || status == engine.Exempt {
		return false
	}
	// An Event about a rejected Event would be rejected in its turn, for ever.
	return result.Input.Get("involvedObject", "kind").Text() != v1beta1.Kind
}

func newNotice(req *engine.Request, result *engine.Result, outcome *engine.Outcome) notice {
	// A rule may have patched a value of a Secret into the name.
	metadata := result.Input.Get("metadata")
	name := cmp.Or(metadata.Get("name").Text(), req.Name, metadata.Get("generateName").Text())
	kind := result.Input.Get("kind").Text()
	if req.Operation == v1beta1.Connect {
		kind = req.Resource.String() // the object holds only the options of an exec or the like
	}
	// The API server has not validated the name yet, so it is cut to a legal length and quoted.
	request := fmt.Sprintf("%s of %s %q", req.Operation, redact.Line(kind, 63), redact.Shorten(name, 253))
	if req.Namespace != "" {
		request += fmt.Sprintf(" in %q", redact.Shorten(req.Namespace, 63))
	}
	r := outcome.Rule
	return notice{outcome: outcome.Status, request: request, rule: corev1.ObjectReference{
		APIVersion: v1beta1.GroupVersion.String(), Kind: v1beta1.Kind, Namespace: r.Namespace, Name: r.Name, UID: r.UID,
	}}
}

// message leaves out what a rule would have patched, as even a path can be built from the object's text.
func (n notice) message() string {
	switch n.outcome {
	case engine.Failed:
		return "Failed on the " + n.request + ". A server-side dry run shows why, unless the rule's action is Audit."
	case engine.WouldPatch:
		return "Would have patched the " + n.request + "."
	case engine.WouldReject:
		return "Would have rejected the " + n.request + "."
	}
	return "Rejected the " + n.request + "."
}

func (o *Observer) enqueue(n notice) {
	select {
	case o.notices <- n:
	default:
		o.dropped.Inc()
	}
}

// Run sends the Events, with a line in the log for each of a rule, until ctx ends.
func (o *Observer) Run(ctx context.Context, sink record.EventSink, stored engine.Workloads, log logr.Logger) {
	// The broadcaster merges repeats. Its own limit for a rule is set to what the Observer's let through.
	broadcaster := record.NewBroadcaster(record.WithContext(ctx), record.WithCorrelatorOptions(record.CorrelatorOptions{
		BurstSize: 2 * ruleEventBurst, QPS: float32(2 * rate.Every(ruleEventInterval)),
	}))
	defer broadcaster.Shutdown()
	broadcaster.StartRecordingToSink(sink)
	// A reference needs no scheme.
	recorder := broadcaster.NewRecorder(nil, corev1.EventSource{Component: component})
	go o.workloads.run(ctx, recorder, stored)

	pace := rate.NewLimiter(eventsPerSecond, eventsPerSecond)
	for forget := time.Tick(forgetInterval); pace.Wait(ctx) == nil; {
		select {
		case <-ctx.Done():
		case <-forget:
			o.live()
		case n := <-o.notices:
			recorder.Event(&n.rule, corev1.EventTypeWarning, string(n.outcome), n.message())
			log.Info("A rule has an Event", "rule", n.rule.Namespace+"/"+n.rule.Name, "outcome", n.outcome, "request", n.request)
		}
	}
}
