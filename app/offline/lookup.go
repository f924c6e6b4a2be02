package offline

import (
	"cmp"
	"context"

	"dragnet/core/doc"
	"dragnet/core/engine"
)

// Find returns what a lookup asks for among the cluster's objects, in whichever version they were given.
func (c *Cluster) Find(_ context.Context, q engine.Query) ([]*doc.Value, error) {
	kind := groupKind{q.API.Kind.Group, q.API.Kind.Kind}
	ofKind, unplaced := c.objects[kind], c.unplaced[kind]
	if q.Name != "" {
		if found := cmp.Or(ofKind[objectKey{q.Namespace, q.Name}], unplaced[q.Name]); found != nil {
			return []*doc.Value{found}, nil
		}
		return nil, nil
	}
	if ofKind == nil {
		return nil, nil
	}
	var found []*doc.Value
	for _, key := range c.sorted[kind]() {
		if q.Namespace != "" && key.namespace != q.Namespace && (len(unplaced) == 0 || unplaced[key.name] != ofKind[key]) {
			continue
		}
		found = append(found, ofKind[key])
	}
	return found, nil
}
