package rulehook

import (
	"context"

	"dragnet/core/image"
)

// A turn is also the engine.Images of its request, so that it knows when that waits for a registry.

// Cached implements engine.Images.
func (t *turn) Cached(q image.Query) *image.Answer { return t.handler.options.Images.Cached(q) }

// Fetch implements engine.Images. The request gives up its place among the costly ones, and the engine has it queue again.
// It waits for so long as leaves the Reject rules time to run.
func (t *turn) Fetch(ctx context.Context, queries []image.Query) []*image.Answer {
	t.end()
	ctx, cancel := context.WithDeadline(ctx, t.start.Add(timeout(t.request)*3/5))
	defer cancel()
	return t.handler.options.Images.Fetch(ctx, queries)
}
