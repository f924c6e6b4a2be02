package cluster

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
)

// contents is what one list and its watch have brought.
type contents struct {
	// projection is nil if the objects are whole.
	projection *projection
	// objects is by namespace and name, and nil before the first list.
	objects map[string]map[string]*Object
	indexed map[indexKey]sets.Set[*Object]
}

func newContents(p *projection) contents {
	return contents{p, map[string]map[string]*Object{}, map[indexKey]sets.Set[*Object]{}}
}

// put returns the object that it replaces, or nil.
func (c contents) put(o *Object) (before *Object) {
	before = c.remove(o)
	if c.objects[o.Namespace] == nil {
		c.objects[o.Namespace] = map[string]*Object{}
	}
	c.objects[o.Namespace][o.Name] = o
	for _, key := range o.keys {
		if c.indexed[key] == nil {
			c.indexed[key] = sets.New[*Object]()
		}
		c.indexed[key].Insert(o)
	}
	return before
}

// remove returns the object that had the same name, or nil.
func (c contents) remove(o *Object) (before *Object) {
	before = c.objects[o.Namespace][o.Name]
	if before == nil {
		return nil
	}
	delete(c.objects[o.Namespace], o.Name)
	if len(c.objects[o.Namespace]) == 0 {
		delete(c.objects, o.Namespace)
	}
	for _, key := range before.keys {
		if c.indexed[key].Delete(before).Len() == 0 {
			delete(c.indexed, key)
		}
	}
	return before
}

func (c contents) list(namespace string) (objects []*Object) {
	if namespace != "" {
		return slices.Collect(maps.Values(c.objects[namespace]))
	}
	for _, byName := range c.objects {
		objects = slices.AppendSeq(objects, maps.Values(byName))
	}
	return objects
}
