// Package rulehook is the webhook that runs the rules: it translates them to and from engine.Evaluate.
package rulehook

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-logr/logr"

	"dragnet/api/v1beta1"
	"dragnet/app/bodylimit"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube/marks"
	"dragnet/core/store"
)

// The paths under which the handler is registered in the two phases of admission.
const (
	MutatePath   = "/dragnet-webhook"
	ValidatePath = "/dragnet-webhook-validate"
)

const (
	// MaxReview bounds a review. A request may be 3 MiB, its JSON grows sixfold where it holds <, >
	// or &, and an update carries the stored object too.
	MaxReview = 40 << 20

	// maxPooled keeps the memory of a rare huge review from being held for the usual small ones.
	maxPooled = 4 << 20

	// defaultTimeout is the API server's, for callers that do not state theirs.
	defaultTimeout = 10 * time.Second
)

// limits leaves ordinary reviews uncounted, so that large ones cannot hold them up. The largest
// objects in real use have some 100,000 values.
var limits = bodylimit.Limits{
	MaxBytes:       MaxReview,
	TotalBytes:     2 * MaxReview,
	MaxValues:      1_000_000,
	ExtraValues:    250_000,
	UncountedBytes: 64 << 10,
	MaxWait:        defaultTimeout / 4,
}

// Options configures a Handler.
type Options struct {
	// DefaultFailurePolicy is that of rules which state none. Empty means Fail.
	DefaultFailurePolicy v1beta1.FailurePolicy
	// Observer may be nil.
	Observer Observer
	// Workloads and Images may be nil.
	Workloads engine.Workloads
	Images    engine.Images
}

// Observer is told of each call, on the request's own goroutine, so it must be quick.
type Observer interface {
	// Observe must clone any text or document that it keeps, as their memory is reused.
	Observe(req *engine.Request, result *engine.Result, elapsed time.Duration)
	// Refused is called instead for a request that got an HTTP error.
	Refused(status int)
}

// Handler answers reviews v1 and v1beta1.
type Handler struct {
	rules     *store.Store
	cluster   engine.Cluster
	options   Options
	limiter   *bodylimit.Limiter
	log       logr.Logger
	exchanges sync.Pool
	// ownUser is Dragnet's service account.
	ownUser                             string
	largeReviews                        *perNamespace
	costlyForSystem, costlyForNamespace costlyQueue
}

// exchange is the memory of one review and its answer. Nothing that refers to it may outlive the request.
type exchange struct {
	body    bytes.Buffer
	parser  doc.Parser
	series  doc.Series
	review  review
	turn    turn
	scratch []byte
	answer  []byte
}

// New returns a handler that judges by the rules in the store at the time of each request.
func New(rules *store.Store, cluster engine.Cluster, options Options, log logr.Logger) *Handler {
	h := &Handler{rules: rules, cluster: cluster, options: options, limiter: bodylimit.New(limits), log: log}
	h.ownUser = "system:serviceaccount:" + rules.Snapshot().SystemNamespace() + ":" + v1beta1.InstallationName
	h.largeReviews, h.costlyForSystem, h.costlyForNamespace = newPerNamespace(largeBytesPerNamespace), newCostlyQueue(), newCostlyQueue()
	h.exchanges.New = func() any { return &exchange{parser: doc.Parser{Defer: seldomRead}} }
	return h
}

// Mutating patches. The validating call follows wherever a Reject rule could match; see engine.Request.Mutating.
func (h *Handler) Mutating() http.Handler {
	return h.handle(func(ctx context.Context, req *engine.Request) *engine.Result {
		req.Mutating = true
		return h.judge(ctx, req)
	})
}

// Validating only rejects, so that no later mutator gets around a Reject rule.
func (h *Handler) Validating() http.Handler {
	return h.handle(func(ctx context.Context, req *engine.Request) *engine.Result {
		req.RejectOnly = true
		return h.judge(ctx, req)
	})
}

type judgeFunc func(context.Context, *engine.Request) *engine.Result

func (h *Handler) judge(ctx context.Context, req *engine.Request) *engine.Result {
	rules := h.rules.Snapshot()
	// The field manager comes first, as the user is parsed only when it is read.
	req.SystemOnly = marks.WrittenFor(rules.SystemNamespace(), req.FieldManager, req.Object, req.OldObject) &&
		req.UserInfo.Get("username").Text() == h.ownUser
	return engine.Evaluate(ctx, rules, req)
}

func (h *Handler) handle(judge judgeFunc) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { h.serve(w, r, judge) })
}

var jsonContent = []string{"application/json"}

// serve answers what is not a review with an HTTP error, which leaves the decision to the failure policy.
func (h *Handler) serve(w http.ResponseWriter, r *http.Request, judge judgeFunc) {
	start := time.Now()
	x := h.exchanges.Get().(*exchange)
	x.turn = turn{handler: h, request: r, start: start}
	defer h.recycle(x)
	var head reviewHead
	if r.ContentLength < 0 || r.ContentLength > limits.UncountedBytes && r.ContentLength <= limits.MaxBytes {
		head = peek(r)
		release := h.awaitLargeReviews(r, x, head.namespace)
		if release == nil {
			h.refuseAsBusy(w, r, x, head)
			return
		}
		defer release()
	}
	reservation, refusal := h.read(w, r, x)
	defer reservation.Release()
	if refusal != nil && refusal.Status == http.StatusTooManyRequests {
		h.refuseAsBusy(w, r, x, head)
		return
	}
	if refusal != nil {
		h.refuse(w, r, refusal)
		return
	}
	req := &x.review.request
	x.series.Reuse()
	req.Series = &x.series
	x.turn.namespace = req.Namespace
	req.DefaultFailurePolicy, req.Workloads = h.options.DefaultFailurePolicy, h.options.Workloads
	req.Cluster, req.Now, req.Queue, req.Late = h.cluster, start, &x.turn, x.turn.isLate
	if h.options.Images != nil {
		req.Images = &x.turn
	}
	result := judge(r.Context(), req)
	x.respond(result, http.StatusForbidden)
	x.send(w)
	if h.options.Observer != nil {
		h.options.Observer.Observe(req, result, time.Since(start))
	}
}

func (h *Handler) recycle(x *exchange) {
	x.turn.end()
	x.turn = turn{}
	if max(x.body.Cap(), cap(x.answer)) <= maxPooled {
		h.exchanges.Put(x)
	}
}

// awaitLargeReviews waits behind the other large reviews of the namespace. It returns nil if that takes too long.
func (h *Handler) awaitLargeReviews(r *http.Request, x *exchange, namespace string) (release func()) {
	ctx, cancel := x.turn.waiting(false)
	defer cancel()
	size := r.ContentLength
	if size < 0 {
		size = limits.MaxBytes
	}
	return h.largeReviews.acquire(ctx, namespace, size)
}

// refuseAsBusy denies the request where a system rule is enforced. An HTTP error would let whoever floods Dragnet past a rule
// with failurePolicy: Ignore.
func (h *Handler) refuseAsBusy(w http.ResponseWriter, r *http.Request, x *exchange, head reviewHead) {
	const busy = "too many large requests at once: try again in a second"
	if head.uid == "" || !h.rules.Snapshot().SystemEnforcesIn(head.namespace) {
		w.Header().Set("Retry-After", "1")
		h.refuse(w, r, &bodylimit.Refusal{Status: http.StatusTooManyRequests, Message: busy})
		return
	}
	// A caller that cannot finish sending reports a broken connection, and not the answer.
	_, _ = io.CopyN(io.Discard, r.Body, limits.MaxBytes)
	x.review = review{apiVersion: "admission.k8s.io/v1", uid: head.uid}
	x.respond(&engine.Result{Rejections: []string{busy}}, http.StatusTooManyRequests)
	x.send(w)
}

func (h *Handler) refuse(w http.ResponseWriter, r *http.Request, refusal *bodylimit.Refusal) {
	h.log.V(1).Info("Refused a request", "status", refusal.Status, "from", r.RemoteAddr)
	http.Error(w, refusal.Message, refusal.Status)
	if h.options.Observer != nil {
		h.options.Observer.Refused(refusal.Status)
	}
}

func (x *exchange) send(w http.ResponseWriter) {
	header := w.Header()
	header["Content-Type"] = jsonContent
	if len(x.answer) > 2048 {
		// net/http counts shorter answers itself, and would send longer ones in chunks.
		header.Set("Content-Length", strconv.Itoa(len(x.answer)))
	}
	_, _ = w.Write(x.answer)
}

func (h *Handler) read(w http.ResponseWriter, r *http.Request, x *exchange) (bodylimit.Reservation, *bodylimit.Refusal) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		return bodylimit.Reservation{}, &bodylimit.Refusal{
			Status: http.StatusMethodNotAllowed, Message: "an AdmissionReview is sent with POST",
		}
	}
	x.body.Reset()
	reservation, refusal := h.limiter.Read(w, r, &x.body)
	if refusal != nil {
		return reservation, refusal
	}
	parsed, err := x.parser.Parse(x.body.Bytes())
	if err == nil {
		x.review, err = readReview(parsed)
	}
	if err != nil {
		return reservation, &bodylimit.Refusal{Status: http.StatusBadRequest, Message: "malformed AdmissionReview: " + err.Error()}
	}
	return reservation, nil
}

// timeout returns how long the API server will wait, which it sends as the only query parameter.
func timeout(r *http.Request) time.Duration {
	if text, ok := strings.CutPrefix(r.URL.RawQuery, "timeout="); ok {
		if d, err := time.ParseDuration(text); err == nil && d > 0 {
			return d
		}
	}
	return defaultTimeout
}
