package engine

import (
	"context"

	"dragnet/core/doc"
	"dragnet/core/image"
	"dragnet/core/lang/eval"
	"dragnet/core/rule"
)

// Images tells Verify rules what registries hold.
type Images interface {
	// Cached returns an earlier answer without Err, or nil. It never waits.
	Cached(q image.Query) *image.Answer
	// Fetch returns an answer to each query. It may wait for registries, though not beyond ctx.
	Fetch(ctx context.Context, queries []image.Query) []*image.Answer
}

// MissingImage is the answer for an image that was not given, where no registry may be asked.
func MissingImage(ref image.Ref) *image.Answer {
	name := ref.Name() + ":" + ref.Tag
	if ref.Digest != "" {
		name = ref.Name() + "@" + ref.Digest
	}
	return &image.Answer{Err: &rule.MissingError{Object: "an ImageAnswer for " + name}}
}

// noImages serves a request that has no Images.
type noImages struct{}

func (noImages) Cached(image.Query) *image.Answer { return nil }

func (noImages) Fetch(_ context.Context, queries []image.Query) (answers []*image.Answer) {
	for _, q := range queries {
		answers = append(answers, MissingImage(q.Ref))
	}
	return answers
}

func (e *evaluation) images() Images {
	if e.req.Images == nil {
		return noImages{}
	}
	return e.req.Images
}

func podTemplate(object *doc.Value) *doc.Value {
	path, _ := eval.TemplatePath(object)
	return object.Get(path...)
}

// withoutPins returns a pod spec without the digests that its images have gained since an earlier version.
func withoutPins(podSpec, earlier *doc.Value) *doc.Value {
	unpinned, earlierItems := podSpec, rule.ImageItems(earlier)
	for _, item := range rule.ImageItems(podSpec) {
		was := rule.SameImageItem(earlierItems, item).Get("image").Text()
		if image.IsPinOf(item.Value.Get("image").Text(), was) {
			unpinned = rule.WithImage(unpinned, podSpec, item, was)
		}
	}
	return unpinned
}
