package refs

import (
	"cmp"
	"context"
	"slices"

	"dragnet/controllers/watch"
	"dragnet/core/doc"
	"dragnet/core/engine"
)

// lookupCache answers the queries for one target.
type lookupCache struct {
	*watch.Cache
	namespaced bool
}

func (c lookupCache) find(ctx context.Context, q engine.Query) ([]*doc.Value, error) {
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
	if q.Name != "" {
		if found := c.Get(q.Namespace, q.Name); found != nil {
			return []*doc.Value{found.Value}, nil
		}
		return nil, nil
	}
	matches := c.List(q.Namespace)
	slices.SortFunc(matches, func(a, b *watch.Object) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	values := make([]*doc.Value, len(matches))
	for i, match := range matches {
		values[i] = match.Value
	}
	return values, nil
}
