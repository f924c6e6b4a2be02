package simulate

import (
	"cmp"
	"context"
	"slices"
	"sort"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/kube/guard"
	"dragnet/core/rule"
)

// Cluster is an engine.Cluster that holds given objects. It is safe for concurrent use.
type Cluster struct {
	// OptionalNamespaces makes a Namespace that was not given undefined, as in KubeMod's dry run, and not an error.
	OptionalNamespaces bool

	kinds  *kube.Kinds
	byKind map[schema.GroupKind]Objects
	finder Finder[schema.GroupKind]
	images givenImages
}

// NewCluster takes in objects. Those that name no namespace are in namespace, unless their kind may be cluster-scoped.
func NewCluster(objects []*doc.Value, namespace string) *Cluster {
	c := &Cluster{kinds: kube.BuiltIn().WithCRDs(objects), byKind: map[schema.GroupKind]Objects{}, images: givenImages{}}
	for _, object := range objects {
		if kube.KindOf(object).GroupKind() == imageAnswerKind {
			c.images.add(object)
			continue
		}
		api, _ := c.kinds.Of(kube.KindOf(object))
		if !api.Guessed {
			object = inNamespace(object, namespaceOf(c.kinds, object, namespace))
		}
		c.byKind[api.Kind.GroupKind()] = append(c.byKind[api.Kind.GroupKind()], asStored(object))
	}
	for kind, ofKind := range c.byKind {
		c.byKind[kind] = SortObjects(ofKind)
	}
	return c
}

func asStored(object *doc.Value) *doc.Value {
	if kube.KindOf(object).GroupKind() == kube.NamespaceKind {
		object = object.WithPath([]string{"metadata", "labels", corev1.LabelMetadataName}, object.Get("metadata", "name"))
	}
	return kube.AsReference(object)
}

// Kinds implements engine.Cluster.
func (c *Cluster) Kinds() *kube.Kinds { return c.kinds }

// Namespace implements engine.Cluster. In a cluster an object's Namespace always exists, so its absence decides nothing.
func (c *Cluster) Namespace(_ context.Context, name string) (*doc.Value, error) {
	namespace := c.byKind[kube.NamespaceKind].Get("", name)
	if namespace == nil && !c.OptionalNamespaces {
		return nil, &rule.MissingError{Object: "the Namespace " + name}
	}
	return namespace, nil
}

// Node implements engine.Cluster.
func (c *Cluster) Node(_ context.Context, name string) (*doc.Value, error) {
	return c.byKind[kube.NodeKind].Get("", name), nil
}

// Workload implements engine.Workloads.
func (c *Cluster) Workload(_ context.Context, api kube.API, namespace, name string) (*doc.Value, error) {
	workload := c.byKind[api.Kind.GroupKind()].Get(namespace, name)
	if workload == nil {
		return nil, &rule.MissingError{Object: "the " + api.Kind.Kind + " " + name}
	}
	return workload, nil
}

// OptedOut implements engine.Cluster.
func (c *Cluster) OptedOut(namespace string) bool {
	return guard.OptedOut(c.byKind[kube.NamespaceKind].Get("", namespace))
}

// Find implements engine.Cluster. It finds objects in whichever version they were given.
func (c *Cluster) Find(_ context.Context, q engine.Query) ([]*doc.Value, error) {
	kind := q.API.Kind.GroupKind()
	return c.finder.Find(kind, c.byKind[kind], q), nil
}

// namespaceOf returns none for a kind that is known to be cluster-scoped, else the one that object names, else fallback.
func namespaceOf(kinds *kube.Kinds, object *doc.Value, fallback string) string {
	if api, _ := kinds.Of(kube.KindOf(object)); !api.Namespaced {
		return ""
	}
	return cmp.Or(object.Get(namespacePath...).Text(), fallback)
}

// RefOf names a manifest as the cluster would store it. fallback is the namespace of one that names none.
func (c *Cluster) RefOf(object *doc.Value, fallback string) engine.Ref {
	return engine.RefOf(inNamespace(object, namespaceOf(c.kinds, object, fallback)))
}

func inNamespace(object *doc.Value, namespace string) *doc.Value {
	metadata := object.Get("metadata")
	if metadata.Kind() != doc.Object || metadata.Get("namespace").Text() == namespace {
		return object
	}
	if namespace == "" {
		return object.WithPath(namespacePath, nil)
	}
	return object.WithPath(namespacePath, doc.NewString(namespace))
}

// withoutObject is a cluster before one object was created. A rule that wants a host to be unique would otherwise
// find every Ingress in conflict with itself.
type withoutObject struct {
	engine.Cluster
	object engine.Ref
}

func (c withoutObject) Find(ctx context.Context, q engine.Query) ([]*doc.Value, error) {
	found, err := c.Cluster.Find(ctx, q)
	if q.API.Kind.GroupKind() != c.object.GroupKind() {
		return found, err
	}
	return slices.DeleteFunc(slices.Clone(found), func(v *doc.Value) bool { return engine.RefOf(v) == c.object }), err
}

// Objects is the objects of one kind, in the order of namespace and name.
type Objects []*doc.Value

// SortObjects sorts objects in place. Of two with one name it keeps the later, as kubectl apply would.
func SortObjects(objects []*doc.Value) Objects {
	slices.Reverse(objects)
	slices.SortStableFunc(objects, func(a, b *doc.Value) int { return engine.RefOf(a).Compare(engine.RefOf(b)) })
	return slices.CompactFunc(objects, func(a, b *doc.Value) bool { return engine.RefOf(a) == engine.RefOf(b) })
}

// Get returns an object, or nil. One that names no namespace is found in any.
func (o Objects) Get(namespace, name string) *doc.Value {
	for _, candidates := range [...]Objects{o.with("namespace", namespace), o.with("namespace", "")} {
		if found := candidates.with("name", name); len(found) > 0 {
			return found[0]
		}
	}
	return nil
}

// Find returns the object of a name or, without one, those of a namespace or all. The caller must not change the result.
func (o Objects) Find(namespace, name string) []*doc.Value {
	switch {
	case name == "" && namespace == "":
		return o
	case name == "":
		return slices.Concat(o.with("namespace", ""), o.with("namespace", namespace))
	}
	return slices.DeleteFunc([]*doc.Value{o.Get(namespace, name)}, func(v *doc.Value) bool { return v == nil })
}

// with returns the objects that have a value in a field of their metadata, by which they must be sorted.
func (o Objects) with(field, value string) Objects {
	text := func(i int) string { return o[i].Get("metadata", field).Text() }
	first := sort.Search(len(o), func(i int) bool { return text(i) >= value })
	return o[first:sort.Search(len(o), func(i int) bool { return text(i) > value })]
}
