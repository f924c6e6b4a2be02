package generate

import (
	"context"
	"maps"
	"strings"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube"
)

// recorder answers one evaluation, and notes which objects it asked for. A list has no name.
type recorder struct {
	engine.Cluster
	kinds   *kube.Kinds
	objects []engine.Ref
}

// OptedOut was asked before the evaluation, and another answer now would pass for the end of the match.
func (*recorder) OptedOut(string) bool { return false }

func (r *recorder) Kinds() *kube.Kinds { return r.kinds }

func (r *recorder) Node(ctx context.Context, name string) (*doc.Value, error) {
	r.objects = append(r.objects, engine.Ref{Kind: kube.NodeKind.Kind, Name: name})
	return r.Cluster.Node(ctx, name)
}

func (r *recorder) Find(ctx context.Context, q engine.Query) ([]*doc.Value, error) {
	namespace, name := strings.Clone(q.Namespace), strings.Clone(q.Name)
	r.objects = append(r.objects, engine.Ref{Group: q.API.Group, Kind: q.API.Kind.Kind, Namespace: namespace, Name: name})
	return r.Cluster.Find(ctx, q)
}

// dependents holds, for each object or list that was read, the targets whose evaluation did so.
type dependents map[engine.Ref]sets.Set[engine.Ref]

func (d dependents) replace(target engine.Ref, before, after []engine.Ref) {
	for _, read := range before {
		if d[read].Delete(target).Len() == 0 {
			delete(d, read)
		}
	}
	for _, read := range after {
		if d[read] == nil {
			d[read] = sets.New[engine.Ref]()
		}
		d[read].Insert(target)
	}
}

// of returns the targets that read any of the objects, by name or in a list.
func (d dependents) of(objects sets.Set[engine.Ref]) sets.Set[engine.Ref] {
	queries, targets := sets.New[engine.Ref](), sets.New[engine.Ref]()
	for object := range objects {
		inNamespace := engine.Ref{Group: object.Group, Kind: object.Kind, Namespace: object.Namespace}
		queries.Insert(object, inNamespace, engine.Ref{Group: object.Group, Kind: object.Kind})
	}
	for query := range queries {
		maps.Copy(targets, d[query])
	}
	return targets
}

const (
	// What is desired for one object may change this often at once, and then once a second. A rule that depends
	// on its own output, or on another's, changes it as fast as the API server answers.
	changeBurst = 20
	firstPause  = 10 * time.Second
	maxPause    = time.Hour
)

// loopBackoff breaks the loops in which writing an object changes what is desired.
type loopBackoff struct {
	changes *rate.Limiter
	pause   time.Duration
	until   time.Time
}

// allow reports whether one more change may take effect now. If not, none may before b.until.
func (b *loopBackoff) allow(now time.Time) bool {
	if b.changes == nil {
		b.changes = rate.NewLimiter(1, changeBurst)
	}
	if now.Before(b.until) {
		return false
	}
	if b.changes.AllowN(now, 1) {
		return true
	}
	// The same loop would have resumed as soon as the last pause ended.
	if now.Sub(b.until) > time.Minute {
		b.pause = 0
	}
	b.pause = min(max(2*b.pause, firstPause), maxPause)
	b.until = now.Add(b.pause)
	return false
}
