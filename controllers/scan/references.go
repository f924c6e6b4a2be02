package scan

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"dragnet/controllers/cluster"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/kube/guard"
	"dragnet/core/simulate"
)

// Reader is the engine.Cluster of a command, which has no caches. It lists a kind when a rule first reads it, and
// keeps it. It is safe for concurrent use.
type Reader struct {
	// Notes names the APIs that are down.
	Notes []string

	client   *Client
	settings engine.Settings
	// namespace, if set, is the only one whose objects are judged.
	namespace  string
	kinds      *kube.Kinds
	namespaces simulate.Objects
	// lists holds a func() (simulate.Objects, error) for each source.
	lists  sync.Map
	finder simulate.Finder[source]

	mu   sync.Mutex
	gaps []Gap
}

// NewReader reads discovery, and the Namespace of that name or else all. Without them there is no telling which have opted out.
func NewReader(ctx context.Context, client *Client, settings engine.Settings, namespace string) (*Reader, error) {
	served, err := cluster.Discover(ctx, client.discovery)
	if err != nil {
		return nil, fmt.Errorf("cannot read the API server's discovery: %w", err)
	}
	r := &Reader{client: client, settings: settings, namespace: namespace}
	r.kinds = kube.NewKinds(served.APIs("list")).WithDefinitions((&cluster.Definitions{Client: client.api}).Of)
	for version := range served.Down {
		r.Notes = append(r.Notes, "the API "+version.String()+" is down, so its kinds are not scanned")
	}
	slices.Sort(r.Notes)
	r.namespaces, err = r.readNamespaces(ctx)
	return r, err
}

func (r *Reader) readNamespaces(ctx context.Context) (simulate.Objects, error) {
	if r.namespace == "" {
		namespaces, err := r.list(ctx, coreSource(kube.NamespaceKind))
		if err != nil {
			return nil, fmt.Errorf("cannot list the namespaces (-n scans one without that): %w", err)
		}
		return namespaces, nil
	}
	namespace, err := r.client.api.Get(ctx, coreSource(kube.NamespaceKind).GroupVersionResource(), "", r.namespace)
	if err != nil {
		return nil, fmt.Errorf("cannot read the namespace: %w", err)
	}
	if !r.settings.Sends(r.namespace) || guard.OptedOut(namespace.Value) {
		return nil, fmt.Errorf("no rule applies in %s: it is the system namespace, is ignored or not managed, or has opted out",
			r.namespace)
	}
	return simulate.Objects{namespace.Value}, nil
}

// Cluster returns the Reader in the form that Run takes.
func (r *Reader) Cluster() Cluster { return Cluster{r, r.kinds, r.namespaces} }

// Gaps returns what could not be read so far, together with others, in order.
func (r *Reader) Gaps(others ...Gap) []Gap {
	r.mu.Lock()
	defer r.mu.Unlock()
	gaps := append(append([]Gap{}, r.gaps...), others...)
	slices.SortFunc(gaps, compareGaps)
	return gaps
}

func (r *Reader) gap(what string, err error) { r.add(Gap{What: what, Reason: err.Error()}) }

func (r *Reader) add(gap Gap) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.gaps = append(r.gaps, gap)
}

func (r *Reader) list(ctx context.Context, from source) (objects simulate.Objects, err error) {
	parser := doc.Parser{Defer: func(_, key string) bool { return key == "managedFields" }}
	err = r.client.pages(ctx, from, func(p cluster.Page) error {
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

func (r *Reader) listOnce(ctx context.Context, from source) (simulate.Objects, error) {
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

// Kinds implements engine.Cluster.
func (r *Reader) Kinds() *kube.Kinds { return r.kinds }

// OptedOut implements engine.Cluster.
func (r *Reader) OptedOut(namespace string) bool {
	return guard.OptedOut(r.namespaces.Get("", namespace))
}

// Namespace implements engine.Cluster.
func (r *Reader) Namespace(_ context.Context, name string) (*doc.Value, error) {
	return r.namespaces.Get("", name), nil
}

// Node implements engine.Cluster.
func (r *Reader) Node(ctx context.Context, name string) (*doc.Value, error) {
	nodes, err := r.listOnce(ctx, coreSource(kube.NodeKind))
	return nodes.Get("", name), err
}

// Find implements engine.Cluster.
func (r *Reader) Find(ctx context.Context, q engine.Query) ([]*doc.Value, error) {
	from := source{q.API, q.Lookup.Within}
	if !q.API.Namespaced {
		from.namespace = ""
	} else if q.Lookup.BesideObject {
		from.namespace = cmp.Or(from.namespace, r.namespace)
	}
	objects, err := r.listOnce(ctx, from)
	return r.finder.Find(from, objects, q), err
}
