// Package offline runs the engine without a cluster. It stands in for what the API server does
// around admission: it knows which namespace an object is in, and which other objects exist.
package offline

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/kube/guard"
	"dragnet/core/kube/schema"
)

// groupKind is a type of object, in any version.
type groupKind struct{ group, kind string }

var (
	namespaceKind  = groupKind{"", "Namespace"}
	nodeKind       = groupKind{"", "Node"}
	definitionKind = groupKind{"apiextensions.k8s.io", "CustomResourceDefinition"}
	modRuleKind    = groupKind{v1beta1.GroupVersion.Group, v1beta1.Kind}

	// referenceKinds are the kinds of manifest that other manifests refer to.
	referenceKinds = []groupKind{namespaceKind, nodeKind, definitionKind}
)

func kindOf(object *doc.Value) groupKind {
	group, kind := guard.GroupKind(object)
	return groupKind{group, kind}
}

// Cluster is an engine.Cluster and engine.Objects that holds given objects. It is safe for concurrent use.
type Cluster struct {
	objects map[groupKind]map[objectKey]*doc.Value
	// unplaced holds, by name, the objects that name no namespace and whose kind may be cluster-scoped.
	unplaced    map[groupKind]map[string]*doc.Value
	customScope map[groupKind]string
	// sorted gives the keys of a kind in objects, in the order in which a lookup lists them.
	sorted map[groupKind]func() []objectKey
	kinds  *kube.Kinds
}

type objectKey struct{ namespace, name string }

func (k objectKey) compare(other objectKey) int {
	return cmp.Or(strings.Compare(k.namespace, other.namespace), strings.Compare(k.name, other.name))
}

// NewCluster takes in objects; those that name no namespace are in namespace. Of two with one name
// the later counts, as it would after kubectl apply.
func NewCluster(objects []*doc.Value, namespace string) *Cluster {
	c := &Cluster{map[groupKind]map[objectKey]*doc.Value{}, map[groupKind]map[string]*doc.Value{}, map[groupKind]string{}, map[groupKind]func() []objectKey{}, kube.BuiltIn().WithCRDs(objects)}
	for _, object := range objects {
		if spec := object.Get("spec"); kindOf(object) == definitionKind {
			c.customScope[groupKind{spec.Get("group").Text(), spec.Get("names", "kind").Text()}] = spec.Get("scope").Text()
		}
	}
	for _, object := range objects {
		kind, key := kindOf(object), c.keyOf(object, namespace)
		if c.objects[kind] == nil {
			c.objects[kind], c.unplaced[kind] = map[objectKey]*doc.Value{}, map[string]*doc.Value{}
		}
		stored := object.WithPath([]string{"metadata", "managedFields"}, nil)
		if kind == namespaceKind {
			// Every stored Namespace has this label.
			stored = stored.WithPath([]string{"metadata", "labels", "kubernetes.io/metadata.name"}, doc.NewString(key.name))
		}
		if object.Get(namespacePath...) == nil && c.customScope[kind] == "" && !schema.IsBuiltIn(object.Get("apiVersion").Text(), kind.kind) {
			c.unplaced[kind][key.name] = stored
		} else {
			stored = inNamespace(stored, key.namespace)
		}
		c.objects[kind][key] = stored
	}
	for kind, ofKind := range c.objects {
		c.sorted[kind] = sync.OnceValue(func() []objectKey { return slices.SortedFunc(maps.Keys(ofKind), objectKey.compare) })
	}
	return c
}

func (c *Cluster) keyOf(object *doc.Value, namespace string) objectKey {
	return objectKey{c.NamespaceOf(object, namespace), object.Get("metadata", "name").Text()}
}

// Namespace returns the Namespace of that name, or nil.
func (c *Cluster) Namespace(_ context.Context, name string) (*doc.Value, error) {
	return c.objects[namespaceKind][objectKey{name: name}], nil
}

// Node returns the Node of that name, or nil.
func (c *Cluster) Node(_ context.Context, name string) (*doc.Value, error) {
	return c.objects[nodeKind][objectKey{name: name}], nil
}

// OptedOut reports whether a Namespace is labelled to be left alone.
func (c *Cluster) OptedOut(namespace string) bool {
	return guard.OptedOut(c.objects[namespaceKind][objectKey{name: namespace}])
}

func (c *Cluster) isClusterScoped(kind groupKind) bool {
	return !c.api(kind).Namespaced
}

func (c *Cluster) api(kind groupKind) kube.API {
	api, _ := c.kinds.Of(runtimeschema.GroupVersionKind{Group: kind.group, Kind: kind.kind})
	return api
}

// Kinds implements engine.Cluster.
func (c *Cluster) Kinds() *kube.Kinds { return c.kinds }

// NamespaceOf returns the namespace that object is in: none if its kind is known to be
// cluster-scoped, else the one that it names, else fallback.
func (c *Cluster) NamespaceOf(object *doc.Value, fallback string) string {
	if c.isClusterScoped(kindOf(object)) {
		return ""
	}
	return cmp.Or(object.Get(namespacePath...).Text(), fallback)
}

// Serve makes the cluster the one that req is judged in. Its objects are files.
func (c *Cluster) Serve(req *engine.Request) {
	req.Cluster, req.Generate, req.FromFile, req.Now = c, true, true, time.Now()
}
