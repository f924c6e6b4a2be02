package scan

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"dragnet/controllers/cluster"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/kube/guard"
	"dragnet/core/simulate"
)

// references is the engine.Cluster of a scan. It lists a kind when a rule first reads it, and keeps it until the scan
// ends. It is safe for concurrent use.
type references struct {
	*scan
	namespaces simulate.Objects
	// lists holds a func() (simulate.Objects, error) for each source.
	lists  sync.Map
	finder simulate.Finder[source]
}

func (s *scan) list(ctx context.Context, from source) (objects simulate.Objects, err error) {
	parser := doc.Parser{Defer: func(_, key string) bool { return key == "managedFields" }}
	err = s.client.pages(ctx, from, func(p cluster.Page) error {
		for _, item := range p.Items {
			object, err := parser.Parse(item)
			if err != nil {
				return err
			}
			objects = append(objects, kube.AsReference(from.typed(object)))
		}
		return nil
	})
	return simulate.SortObjects(objects), err
}

func coreSource(kind schema.GroupKind) source { return source{API: kube.BuiltIn().Versions(kind)[0]} }

// newReferences reads the Namespaces. Without them there is no telling which have opted out.
func (s *scan) newReferences(ctx context.Context) (*references, error) {
	if s.Namespace == "" {
		namespaces, err := s.list(ctx, coreSource(kube.NamespaceKind))
		if err != nil {
			return nil, fmt.Errorf("cannot list the namespaces (-n scans one without that): %w", err)
		}
		return &references{scan: s, namespaces: namespaces}, nil
	}
	namespace, err := s.client.api.Get(ctx, coreSource(kube.NamespaceKind).GroupVersionResource(), "", s.Namespace)
	if err != nil {
		return nil, fmt.Errorf("cannot read the namespace: %w", err)
	}
	if !s.Settings.Sends(s.Namespace) || guard.OptedOut(namespace.Value) {
		return nil, fmt.Errorf("no rule applies in %s: it is the system namespace, is ignored or not managed, or has opted out",
			s.Namespace)
	}
	return &references{scan: s, namespaces: simulate.Objects{namespace.Value}}, nil
}

func (r *references) listOnce(ctx context.Context, from source) (simulate.Objects, error) {
	list, found := r.lists.Load(from)
	if !found {
		list, _ = r.lists.LoadOrStore(from, sync.OnceValues(func() (simulate.Objects, error) {
			objects, err := r.list(ctx, from)
			if err != nil {
				r.gap(from.String()+", which rules refer to", err)
			}
			return objects, err
		}))
	}
	return list.(func() (simulate.Objects, error))()
}

func (r *references) Kinds() *kube.Kinds { return r.kinds }

func (r *references) OptedOut(namespace string) bool {
	return guard.OptedOut(r.namespaces.Get("", namespace))
}

func (r *references) Namespace(_ context.Context, name string) (*doc.Value, error) {
	return r.namespaces.Get("", name), nil
}

func (r *references) Node(ctx context.Context, name string) (*doc.Value, error) {
	nodes, err := r.listOnce(ctx, coreSource(kube.NodeKind))
	return nodes.Get("", name), err
}

func (r *references) Find(ctx context.Context, q engine.Query) ([]*doc.Value, error) {
	from := source{q.API, q.Lookup.Within}
	if !q.API.Namespaced {
		from.namespace = ""
	} else if q.Lookup.BesideObject {
		from.namespace = cmp.Or(from.namespace, r.scan.Namespace)
	}
	objects, err := r.listOnce(ctx, from)
	return r.finder.Find(from, objects, q), err
}
