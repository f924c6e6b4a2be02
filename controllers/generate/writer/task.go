// Package writer brings one output of a Generate rule to what is desired, by server-side apply. An output is a generated
// object (object.go), or the fields that the rule sets on a target, which is an object that it matches (fields.go).
// A policy is kept whole (policy.go). Each write leaves marks (marks.go) from which any later leader can undo it.
package writer

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"golang.org/x/time/rate"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/controllers/cluster"
	"dragnet/controllers/leader"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/kube/fieldset"
	"dragnet/core/kube/marks"
	"dragnet/core/redact"
)

const (
	// timeout outlasts the API server's wait for a webhook in both phases.
	timeout = 30 * time.Second
	// One object is repaired at once this many times, and then every repairInterval. That slows a fight with
	// another controller, and still leaves nobody a way to keep a policy away for long.
	repairBurst    = 10
	repairInterval = 500 * time.Millisecond
	// A failed write is tried again after minRetry, and then at intervals that double up to maxRetry.
	// That is short because a mended permission, or the deletion of someone else's object, sends no event.
	minRetry = 50 * time.Millisecond
	maxRetry = 20 * time.Second
	// maxRaces is how often in a row a write may lose to another before that counts as a failure.
	maxRaces = 4
)

var (
	errKeepsChanging = redact.Public(errors.New("conflict: someone else keeps changing it"))
	errChanged       = redact.Public(errors.New("it changed while it was being written"))
)

// Desired is a manifest that a rule wants.
type Desired struct {
	Manifest *doc.Value
	Digest   string
	// Depth is that of the Provenance.
	Depth int
	// Basis is the ValuesMark that the object had when the values in Manifest were taken from it, if they were.
	Basis string
}

// Fate is what becomes of an output that nothing wants.
type Fate int

// The fates.
const (
	Keep Fate = iota
	Remove
	// Orphan is to keep it for good.
	Orphan
	// Unlabel is for an object that someone else has marked as the rule's, so that no later leader believes it.
	Unlabel
)

// History is what earlier tasks on one output have learnt beyond the cache.
type History struct {
	// uid, version and state describe the object when it was last as digest wants.
	uid                    types.UID
	version, state, digest string
	// bypassCache says that the cache cannot tell: a write has had no answer, or the object is someone else's.
	bypassCache bool
	// provenance or record is what was last written, whatever a webhook or a person has made of it.
	provenance Provenance
	record     fieldRecord
	// valuesMark is that of the manifest, and policy the object itself if it is kept whole, when it was last as desired.
	valuesMark string
	policy     *doc.Value

	failures      int
	repairs       *rate.Limiter
	lastThrottled time.Time
}

// Empty reports whether nothing is known that the cache would not tell again.
func (h *History) Empty() bool { return h.uid == "" && !h.bypassCache }

// Task is one attempt at one output. Only one at a time may use a History.
type Task struct {
	Owner
	*History
	Client *cluster.Client
	Cache  *cluster.Cache
	Ref    engine.Ref
	// FieldsOnly says that Ref is a target.
	FieldsOnly bool
	// Once says that what the rule has written is left as it is found.
	Once bool
	// Desired is by target. It is empty if the output should go.
	Desired map[engine.Ref]*Desired
	// Fate is asked before what was written is removed.
	Fate func(Provenance) Fate
	// HasFinalizer reports whether another rule is still there to restore its own fields.
	HasFinalizer func(context.Context, client.ObjectKey) bool

	// target is the one for which the output is kept, once that is known.
	target engine.Ref
	// found and orphaned are for the Result.
	found    *doc.Value
	orphaned bool
}

// Result is what came of a Task.
type Result struct {
	// Target is the one for which the output is kept. It may be zero.
	Target engine.Ref
	// Exists says that something of the output may be left.
	Exists bool
	// Orphaned says that what is left is to stay for good.
	Orphaned bool
	// Found is the object, if it has random or clock values that Desired must be worked out from again.
	Found *doc.Value
	// Err may quote the object.
	Err error
	// Raced says that Err is only a lost race, which is not worth reporting.
	Raced      bool
	RetryAfter time.Duration
}

// Run writes what is needed, if anything.
func (t *Task) Run(ctx context.Context) Result {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	sync := t.syncObject
	if t.FieldsOnly {
		sync = t.syncTargetFields
	}
	exists, err := sync(ctx)
	if err == nil && len(t.Desired) > 0 && time.Since(t.lastThrottled) < 4*repairInterval {
		err = errKeepsChanging // or the status would change with each round of the fight
	}
	result := Result{Target: t.target, Exists: exists, Orphaned: t.orphaned, Found: t.found, Err: err}
	switch {
	case err == nil:
		t.failures = 0
	case errors.Is(err, errKeepsChanging):
		t.failures, result.RetryAfter = 0, repairInterval
	default:
		result.RetryAfter = min(minRetry<<min(t.failures, 16), maxRetry)
		t.failures++
		lostRace := apierrors.IsConflict(err) || errors.Is(err, errChanged) || errors.Is(err, leader.ErrLeaseLost)
		result.Raced = lostRace && t.failures <= maxRaces
	}
	return result
}

// read returns the object, or nil. It asks the API server if the cache may be behind the last write.
func (t *Task) read(ctx context.Context) (*cluster.Object, error) {
	if err := t.Cache.Err(); err != nil {
		return nil, err
	}
	cached := t.Cache.Get(t.Ref.Namespace, t.Ref.Name)
	behind := t.version != ""
	if behind && cached != nil {
		order, err := resourceversion.CompareResourceVersion(cached.ResourceVersion, t.version)
		behind = err != nil && cached.ResourceVersion != t.version || order < 0
	}
	if !behind && !t.bypassCache {
		return cached, nil
	}
	return t.readLive(ctx)
}

func (t *Task) readLive(ctx context.Context) (*cluster.Object, error) {
	live, err := t.Client.Get(ctx, t.Cache.Resource, t.Ref.Namespace, t.Ref.Name)
	return live, client.IgnoreNotFound(err)
}

// readWhole returns this very version of an object with all its managedFields.
func (t *Task) readWhole(ctx context.Context, live *cluster.Object) (*doc.Value, error) {
	request := t.Client.Request(http.MethodGet, t.Cache.Resource, t.Ref.Namespace, &metav1.GetOptions{}).Name(t.Ref.Name)
	whole, err := cluster.Do(ctx, request, doc.Parse)
	if client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	if whole.Get("metadata", "resourceVersion").Text() != live.ResourceVersion {
		t.bypassCache = true
		return nil, errChanged
	}
	return whole, nil
}

// apply writes manifest onto this very version of live or, if that is nil, onto no object at all.
func (t *Task) apply(
	ctx context.Context, manager string, manifest *doc.Value, live *cluster.Object, dryRun ...string,
) (*cluster.Object, error) {
	// The API server ignores the version when an apply creates, and no stored object has the version 1.
	uid, version := (*doc.Value)(nil), "1"
	if live != nil {
		uid, version = doc.NewString(string(live.UID)), live.ResourceVersion
	}
	manifest = manifest.With("metadata", manifest.Get("metadata").With("uid", uid).With("resourceVersion", doc.NewString(version)))
	options := &metav1.PatchOptions{FieldManager: manager, Force: new(true), DryRun: dryRun}
	return t.patch(ctx, kube.KindOf(manifest).Version, types.ApplyPatchType, manifest.JSON(), options)
}

// replace turns this very version of a generated object into changed. An apply could not remove what others hold.
func (t *Task) replace(ctx context.Context, live *cluster.Object, changed *doc.Value) (*cluster.Object, error) {
	// Setting the version, unlike testing it, fails with a conflict.
	before := live.Value.WithPath([]string{"metadata", "resourceVersion"}, nil)
	options := &metav1.PatchOptions{FieldManager: t.managers.Object}
	return t.patch(ctx, kube.KindOf(changed).Version, types.JSONPatchType, doc.Diff(before, changed).JSON(), options)
}

func (t *Task) patch(
	ctx context.Context, version string, patchType types.PatchType, body []byte, options *metav1.PatchOptions,
) (*cluster.Object, error) {
	resource := t.Cache.Resource
	resource.Version = version
	request := t.Client.Request(http.MethodPatch, resource, t.Ref.Namespace, options).Name(t.Ref.Name)
	written, err := cluster.Do(ctx, request.SetHeader("Content-Type", string(patchType)).Body(body), cluster.Decode)
	if err != nil && !apierrors.IsForbidden(err) && !apierrors.IsInvalid(err) && !apierrors.IsNotFound(err) {
		t.bypassCache = true
	}
	return written, err
}

// remember notes that live is what comes of the manifest with that digest.
func (t *Task) remember(digest string, live *cluster.Object, manager string) {
	t.uid, t.version, t.bypassCache = live.UID, live.ResourceVersion, false
	t.digest, t.state = digest, stateOf(live, manager)
}

// inSync reports whether live is as desired, given that its annotation says that this manifest was applied.
func (t *Task) inSync(desired *Desired, live *cluster.Object, manager string) bool {
	if t.uid == live.UID && t.digest == desired.Digest {
		// Field sets can be forged, so values decide wherever they are known.
		return t.version == live.ResourceVersion || t.state == stateOf(live, manager)
	}
	applied := desired.Manifest
	for _, path := range kube.IdentityPaths {
		applied = applied.WithPath(path, nil)
	}
	return fieldset.Covers(live.Applied[manager], applied, live.Value)
}

// stateOf stands for the fields that a manager holds, and their values.
func stateOf(live *cluster.Object, manager string) string {
	var state []byte
	for _, field := range fieldset.Leaves(live.Applied[manager]) {
		state = field.Get(live.Value).AppendSortedJSON(fmt.Appendf(state, "%q", field))
	}
	return marks.Digest(state)
}

// checkValues returns errChanged if desired would write newly drawn values over others that its planner has not seen,
// such as those of another leader.
func (t *Task) checkValues(desired *Desired, live *cluster.Object) error {
	wanted, stored := t.ValuesMark(desired.Manifest), t.ValuesMark(live.Value)
	isNew := wanted != "" && wanted != t.valuesMark
	if isNew && !slices.Contains([]string{"", wanted, desired.Basis, t.valuesMark}, stored) {
		t.found = live.Value
		return errChanged
	}
	return nil
}

// throttleRepair returns errKeepsChanging if the same manifest was written too often just now.
func (t *Task) throttleRepair(desired *Desired) error {
	if t.digest != desired.Digest {
		return nil
	}
	if t.repairs == nil {
		t.repairs = rate.NewLimiter(rate.Every(repairInterval), repairBurst)
	}
	if !t.repairs.Allow() {
		t.lastThrottled = time.Now()
		return errKeepsChanging
	}
	return nil
}
