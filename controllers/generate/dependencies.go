package generate

import (
	"context"
	"maps"
	"strings"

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
