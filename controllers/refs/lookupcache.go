package refs

import (
	"cmp"
	"context"
	"slices"

	"dragnet/controllers/watch"
	"dragnet/core/doc"
	"dragnet/core/rule"
)

// lookupCache answers the queries for one target.
type lookupCache struct {
	*watch.Cache
	namespaced bool
}

func (c lookupCache) find(ctx context.Context, q rule.Query) (*doc.Value, error) {
	if c.Loading() {
		ctx, cancel := context.WithTimeout(ctx, liveReadTimeout)
		defer cancel()
		select {
		case <-c.Settled():
		case <-ctx.Done():
		}
	}
	if err := c.Obstacle(); err != nil {
		return nil, err
	}
	if !c.namespaced {
		q.Namespace = ""
	}
	if q.Name != "" {
		if found := c.Get(q.Namespace, q.Name); found != nil {
			return found.Value, nil
		}
		return nil, nil
	}
	matches := slices.DeleteFunc(c.List(q.Namespace), func(o *watch.Object) bool { return !q.Selector.Matches(rule.Labels{Object: o.Value}) })
	slices.SortFunc(matches, func(a, b *watch.Object) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	values := make([]*doc.Value, len(matches))
	for i, match := range matches {
		values[i] = match.Value
	}
	return doc.NewList(values...), nil
}
