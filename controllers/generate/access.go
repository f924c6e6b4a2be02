package generate

import (
	"context"
	"errors"
	"net/http"
	"path"
	"time"

	"golang.org/x/time/rate"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/controllers/generate/fieldset"
	"dragnet/controllers/watch"
	"dragnet/core/doc"
	"dragnet/core/engine"
)

const (
	// One object is repaired at once this many times, and then every repairGap. That tames a fight with
	// another controller, and still leaves nobody a way to keep a policy away for long.
	repairBurst = 10
	repairGap   = 500 * time.Millisecond
)

var (
	errContested = errors.New("conflict: someone else keeps changing it")
	errOvertaken = errors.New("it changed while it was being written")
)

// memory is what a writer knows of an object beyond the cache.
type memory struct {
	// uid, version and state describe the object when it was last as digest wants.
	uid                    types.UID
	version, state, digest string
	// uncached says that the cache cannot tell: a write has had no answer, or the object is someone else's.
	uncached bool
	// birth or loan is what was last written, whatever a webhook or a person has made of it.
	birth birth
	loan  loan

	failures int
	repairs  *rate.Limiter
	// contested is when a repair last had to wait.
	contested time.Time
}

// access reads and writes one object.
type access struct {
	client *watch.Client
	cache  *watch.Cache
	ref    engine.Ref
	*memory
}

func (a *access) api() dynamic.ResourceInterface {
	return a.client.Resource(a.cache.Resource).Namespace(a.ref.Namespace)
}

// read returns the object, or nil. It asks the API server if the cache may be behind this writer.
func (a *access) read(ctx context.Context) (*watch.Object, error) {
	if err := a.cache.Obstacle(); err != nil {
		return nil, err
	}
	cached := a.cache.Get(a.ref.Namespace, a.ref.Name)
	behind := a.version != ""
	if behind && cached != nil {
		order, err := resourceversion.CompareResourceVersion(cached.ResourceVersion, a.version)
		behind = err != nil && cached.ResourceVersion != a.version || order < 0
	}
	if !behind && !a.uncached {
		return cached, nil
	}
	return a.readLive(ctx)
}

func (a *access) readLive(ctx context.Context) (*watch.Object, error) {
	object, err := a.get(ctx)
	if object == nil {
		return nil, err
	}
	return watch.Parse(object)
}

func (a *access) get(ctx context.Context) (*unstructured.Unstructured, error) {
	object, err := a.api().Get(ctx, a.ref.Name, metav1.GetOptions{})
	if err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return object, nil
}

// apply writes manifest onto this very version of live or, if that is nil, onto no object at all.
func (a *access) apply(ctx context.Context, manager string, manifest *doc.Value, live *watch.Object, dryRun ...string) (*watch.Object, error) {
	// The API server ignores the version when an apply creates, and no stored object has the version 1.
	uid, version := (*doc.Value)(nil), "1"
	if live != nil {
		uid, version = doc.NewString(string(live.UID)), live.ResourceVersion
	}
	manifest = manifest.WithPath([]string{"metadata", "uid"}, uid).WithPath([]string{"metadata", "resourceVersion"}, doc.NewString(version))
	resource := a.cache.Resource
	resource.Version = path.Base(manifest.Get("apiVersion").Text())
	options := &metav1.PatchOptions{FieldManager: manager, Force: new(true), DryRun: dryRun}
	object, err := watch.Do(ctx, a.client.Request(http.MethodPatch, resource, a.ref.Namespace, options).Name(a.ref.Name).
		SetHeader("Content-Type", string(types.ApplyPatchType)).Body(manifest.JSON()))
	if err != nil {
		a.uncached = a.uncached || !apierrors.IsForbidden(err) && !apierrors.IsInvalid(err) && !apierrors.IsNotFound(err)
	}
	return object, err
}

// settle notes that live is what comes of w.
func (a *access) settle(w *want, live *watch.Object, manager string) {
	a.uid, a.version, a.digest, a.state, a.uncached = live.UID, live.ResourceVersion, w.digest, stateOf(live, manager), false
}

// inSync reports whether live is as w wants, given that its annotation says that w was applied.
func (a *access) inSync(w *want, live *watch.Object, manager string) bool {
	if a.uid == live.UID && a.digest == w.digest {
		// Field sets can be forged, so values decide wherever they are known.
		return a.version == live.ResourceVersion || a.state == stateOf(live, manager)
	}
	applied := w.manifest.Without("apiVersion").Without("kind").
		WithPath([]string{"metadata", "name"}, nil).WithPath([]string{"metadata", "namespace"}, nil)
	return fieldset.Covers(live.Applied[manager], applied, live.Value)
}

// stateOf stands for the fields that a manager holds, and their values.
func stateOf(live *watch.Object, manager string) string {
	state := live.Applied[manager].AppendSortedJSON(nil)
	for _, field := range fieldset.Leaves(live.Applied[manager]) {
		state = field.Get(live.Value).AppendSortedJSON(state)
	}
	return digest(state)
}

// mayRepair returns errContested if w was brought about too often just now.
func (a *access) mayRepair(w *want) error {
	if a.digest != w.digest {
		return nil
	}
	if a.repairs == nil {
		a.repairs = rate.NewLimiter(rate.Every(repairGap), repairBurst)
	}
	if !a.repairs.Allow() {
		a.contested = time.Now()
		return errContested
	}
	return nil
}
