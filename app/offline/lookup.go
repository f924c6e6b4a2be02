package offline

import (
	"context"

	"dragnet/core/doc"
	"dragnet/core/rule"
)

// Find returns what a lookup asks for among the cluster's objects, in whichever version they were given.
func (c *Cluster) Find(_ context.Context, _ *rule.Rule, q rule.Query) (*doc.Value, error) {
	kind := groupKind{q.Kind.Group, q.Kind.Kind}
	if c.isClusterScoped(kind) {
		q.Namespace = ""
	}
	ofKind, unplaced := c.objects[kind], c.unplaced[kind]
	if q.Name != "" {
		if found := ofKind[objectKey{q.Namespace, q.Name}]; found != nil {
			return found, nil
		}
		return unplaced[q.Name], nil
	}
	if ofKind == nil {
		return doc.NewList(), nil
	}
	var found []*doc.Value
	for _, key := range c.sorted[kind]() {
		if q.Namespace != "" && key.namespace != q.Namespace && (len(unplaced) == 0 || unplaced[key.name] != ofKind[key]) {
			continue
		}
		if object := ofKind[key]; q.Selector.Matches(rule.Labels{Object: object}) {
			found = append(found, object)
		}
	}
	return doc.NewList(found...), nil
}
