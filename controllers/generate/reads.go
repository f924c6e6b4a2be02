package generate

import (
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube"
)

// recorder answers one evaluation, and notes which objects it asked for. A list has no name.
type recorder struct {
	engine.Cluster
	kinds *kinds
	read  []engine.Ref
}

func namespaceRef(name string) engine.Ref { return engine.Ref{Kind: "Namespace", Name: name} }

// OptedOut implements engine.Cluster. That was asked before the evaluation, and another answer now would pass for
// the end of the match.
func (*recorder) OptedOut(string) bool { return false }

// Node implements engine.Cluster.
func (r *recorder) Node(ctx context.Context, name string) (*doc.Value, error) {
	r.read = append(r.read, engine.Ref{Kind: "Node", Name: name})
	return r.Cluster.Node(ctx, name)
}

// Kinds implements engine.Cluster.
func (r *recorder) Kinds() *kube.Kinds { return r.kinds.all }

// Find implements engine.Cluster.
func (r *recorder) Find(ctx context.Context, q engine.Query) ([]*doc.Value, error) {
	r.read = append(r.read, engine.Ref{Group: q.API.Group, Kind: q.API.Kind.Kind, Namespace: strings.Clone(q.Namespace), Name: strings.Clone(q.Name)})
	return r.Cluster.Find(ctx, q)
}

// readers holds, for each thing that was read, the subjects whose evaluation did so.
type readers map[engine.Ref]sets.Set[engine.Ref]

func (rs readers) replace(subject engine.Ref, before, after []engine.Ref) {
	for _, read := range before {
		if rs[read].Delete(subject).Len() == 0 {
			delete(rs, read)
		}
	}
	for _, read := range after {
		if rs[read] == nil {
			rs[read] = sets.New[engine.Ref]()
		}
		rs[read].Insert(subject)
	}
}

// of returns the subjects that read any of the objects, by name or in a list.
func (rs readers) of(objects sets.Set[engine.Ref]) sets.Set[engine.Ref] {
	queries := sets.New[engine.Ref]()
	for object := range objects {
		inNamespace := engine.Ref{Group: object.Group, Kind: object.Kind, Namespace: object.Namespace}
		queries.Insert(object, inNamespace, engine.Ref{Group: object.Group, Kind: object.Kind})
	}
	subjects := sets.New[engine.Ref]()
	for query := range queries {
		for subject := range rs[query] {
			subjects.Insert(subject)
		}
	}
	return subjects
}
