package offline

import (
	"context"
	"maps"
	"slices"

	"dragnet/core/doc"
	"dragnet/core/rule"
)

// Find returns what a lookup asks for among the cluster's objects, in whichever version they were given.
func (c *Cluster) Find(_ context.Context, _ *rule.Rule, q rule.Query) (*doc.Value, error) {
	kind := groupKind{q.Kind.Group, q.Kind.Kind}
	if c.isClusterScoped(kind) {
		q.Namespace = ""
	}
	ofKind := c.objects[kind]
	if q.Name != "" {
		if found := ofKind[objectKey{q.Namespace, q.Name}]; found != nil {
			return found, nil
		}
		return c.unplaced[kind][q.Name], nil
	}
	var found []*doc.Value
	for _, key := range slices.SortedFunc(maps.Keys(ofKind), objectKey.compare) {
		object := ofKind[key]
		if (q.Namespace == "" || key.namespace == q.Namespace || c.unplaced[kind][key.name] == object) && q.Selector.Matches(rule.Labels{Object: object}) {
			found = append(found, object)
		}
	}
	return doc.NewList(found...), nil
}
