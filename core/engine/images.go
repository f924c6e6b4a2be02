package engine

import (
	"context"
	"slices"

	"dragnet/core/doc"
	"dragnet/core/image"
	"dragnet/core/lang/eval"
	"dragnet/core/rule"
)

// Images tells Verify rules what registries hold. No method may keep the texts that it is given, whose memory is reused.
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

// storedContainer returns the container of the same name in the object that an update replaces, or nil.
func (e *evaluation) storedContainer(container *doc.Value) *doc.Value {
	spec := podTemplate(e.stored()).Get("spec")
	for _, list := range eval.ContainerLists {
		for _, m := range spec.Get(list).Members() {
			if doc.Equal(m.Value.Get("name"), container.Get("name")) {
				return m.Value
			}
		}
	}
	return nil
}

func podTemplate(object *doc.Value) *doc.Value {
	path, _ := eval.TemplatePath(object)
	return object.Get(path...)
}

// withImage returns pod with another image in one container. The container is found in original, of which pod is a
// version with other images.
func withImage(pod, original, container *doc.Value, text string) *doc.Value {
	for _, list := range eval.ContainerLists {
		path := []string{"spec", list}
		at := slices.IndexFunc(original.Get(path...).Members(), func(m doc.Member) bool { return m.Value == container })
		if at >= 0 {
			items := slices.Clone(pod.Get(path...).Members())
			items[at].Value = container.With("image", doc.NewString(text))
			return pod.WithPath(path, doc.ListOf(items))
		}
	}
	return pod
}
