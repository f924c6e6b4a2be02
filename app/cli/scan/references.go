package scan

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	corev1 "k8s.io/api/core/v1"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/kube/authored"
)

var (
	namespaces = source{Name: "namespaces", Version: "v1", Kind: corev1.SchemeGroupVersion.WithKind("Namespace")}
	nodes      = source{Name: "nodes", Version: "v1", Kind: corev1.SchemeGroupVersion.WithKind("Node")}
)

// references is the engine.Cluster and engine.Objects of a scan. It lists a kind when a rule first
// reads it, and keeps it until the scan ends. It is safe for concurrent use.
type references struct {
	*scan
	namespaces *shelf

	mu      sync.Mutex
	shelves map[source]func() (*shelf, error)
}

// shelf holds objects without their bookkeeping, as the webhook's caches do.
type shelf struct {
	byKey map[objectKey]*doc.Value
	// sorted holds those of each namespace, and under "" all.
	sorted map[string][]*doc.Value
}

type objectKey struct{ namespace, name string }

func keyOf(object *doc.Value) objectKey {
	metadata := object.Get("metadata")
	return objectKey{metadata.Get("namespace").Text(), metadata.Get("name").Text()}
}

func newShelf(objects ...*doc.Value) *shelf {
	slices.SortFunc(objects, func(a, b *doc.Value) int {
		x, y := keyOf(a), keyOf(b)
		return cmp.Or(cmp.Compare(x.namespace, y.namespace), cmp.Compare(x.name, y.name))
	})
	s := &shelf{map[objectKey]*doc.Value{}, map[string][]*doc.Value{"": objects}}
	for _, object := range objects {
		key := keyOf(object)
		if s.byKey[key] = object; key.namespace != "" {
			s.sorted[key.namespace] = append(s.sorted[key.namespace], object)
		}
	}
	return s
}

// keep returns a copy that holds on to no page.
func keep(object *doc.Value) (*doc.Value, error) {
	return doc.Parse(object.WithPath([]string{"metadata", "managedFields"}, nil).WithPath(authored.LastAppliedPath, nil).JSON())
}

func (c *Client) shelve(ctx context.Context, from source) (*shelf, error) {
	var objects []*doc.Value
	parser := doc.Parser{Defer: func(_, key string) bool { return key == "managedFields" }}
	err := c.pages(ctx, from, func(p page) error {
		for _, item := range p.items {
			object, err := parser.Parse(item)
			if err == nil {
				object, err = keep(from.typed(object))
			}
			if err != nil {
				return err
			}
			objects = append(objects, object)
		}
		return nil
	})
	return newShelf(objects...), err
}

// newReferences reads the Namespaces. Without them there is no telling which have opted out.
func (s *scan) newReferences(ctx context.Context) (*references, error) {
	r := &references{scan: s, shelves: map[source]func() (*shelf, error){}}
	if s.Namespace == "" {
		var err error
		if r.namespaces, err = s.client.shelve(ctx, namespaces); err != nil {
			return nil, fmt.Errorf("cannot list the namespaces (-n scans one without that): %w", err)
		}
		return r, nil
	}
	namespace, err := s.client.get(ctx, namespaces, s.Namespace)
	if err == nil {
		namespace, err = keep(namespace)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the namespace: %w", err)
	}
	if r.namespaces = newShelf(namespace); r.leftAlone(s.Namespace) {
		return nil, errors.New("no rule applies in " + s.Namespace + ": it is the system namespace, is ignored or not managed, or has opted out")
	}
	return r, nil
}

func (r *references) shelf(ctx context.Context, from source) (*shelf, error) {
	r.mu.Lock()
	load := r.shelves[from]
	if load == nil {
		load = sync.OnceValues(func() (*shelf, error) {
			s, err := r.client.shelve(ctx, from)
			if err != nil {
				r.gap(from.String()+", which rules refer to", err)
			}
			return s, err
		})
		r.shelves[from] = load
	}
	r.mu.Unlock()
	return load()
}

func (r *references) leftAlone(namespace string) bool {
	return !r.Settings.Sends(namespace) || r.OptedOut(namespace)
}

func (r *references) OptedOut(namespace string) bool {
	return kube.Labels{Object: r.namespaces.byKey[objectKey{name: namespace}]}.Get(v1beta1.IgnoreLabel) == "true"
}

func (r *references) Namespace(_ context.Context, name string) (*doc.Value, error) {
	return r.namespaces.byKey[objectKey{name: name}], nil
}

func (r *references) Node(ctx context.Context, name string) (*doc.Value, error) {
	s, err := r.shelf(ctx, nodes)
	return s.byKey[objectKey{name: name}], err
}

func (r *references) Kinds() *kube.Kinds { return r.kinds }

func (r *references) Find(ctx context.Context, q engine.Query) ([]*doc.Value, error) {
	from := source{q.API, q.Lookup.Within}
	if !q.API.Namespaced {
		from.namespace = ""
	} else if q.Lookup.BesideObject {
		from.namespace = cmp.Or(from.namespace, r.scan.Namespace)
	}
	s, err := r.shelf(ctx, from)
	if err != nil {
		return nil, err
	}
	if q.Name == "" {
		return s.sorted[q.Namespace], nil
	}
	if found := s.byKey[objectKey{q.Namespace, q.Name}]; found != nil {
		return []*doc.Value{found}, nil
	}
	return nil, nil
}

// beforeCreation is the references as they would be if one object did not exist yet. A rule that
// wants a host to be unique would otherwise find every Ingress in conflict with itself.
type beforeCreation struct {
	*references
	object *doc.Value
}

func (b *beforeCreation) Find(ctx context.Context, q engine.Query) ([]*doc.Value, error) {
	found, err := b.references.Find(ctx, q)
	if q.API.Kind.Kind != b.object.Get("kind").Text() {
		return found, err
	}
	key, uid := keyOf(b.object), b.object.Get("metadata", "uid")
	return slices.DeleteFunc(slices.Clone(found), func(v *doc.Value) bool {
		return keyOf(v) == key && doc.Equal(v.Get("metadata", "uid"), uid)
	}), err
}
