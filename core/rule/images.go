package rule

import (
	"hash/maphash"
	"slices"
	"strings"

	"dragnet/core/doc"
	"dragnet/core/image"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/selector"
)

// ImageItems returns the items of a Verify rule in a pod spec: its containers, and then its image volumes. A volume has the
// form of a container, with its reference as its image, so that one criterion serves for both. Only a volume has Keys.
func ImageItems(podSpec *doc.Value) []selector.Item {
	var lists [len(eval.ContainerLists)][]doc.Member
	count := 0
	for i, name := range eval.ContainerLists {
		lists[i] = podSpec.Get(name).Members()
		count += len(lists[i])
	}
	items := make([]selector.Item, 0, count)
	for _, list := range lists {
		for _, m := range list {
			items = append(items, selector.Item{Value: m.Value})
		}
	}
	volumes := podSpec.Get("volumes")
	for i, m := range volumes.Members() {
		if reference := m.Value.Get("image", "reference"); reference != nil {
			items = append(items, selector.Item{Value: m.Value.With("image", reference), Keys: []selector.Key{{In: volumes, Position: i}}})
		}
	}
	return items
}

// SameImageItem returns the container or volume among items that has the name of item, or nil.
func SameImageItem(items []selector.Item, item selector.Item) *doc.Value {
	for _, other := range items {
		if len(other.Keys) == len(item.Keys) && doc.Equal(other.Value.Get("name"), item.Value.Get("name")) {
			return other.Value
		}
	}
	return nil
}

// WithImage returns a pod spec with another image for one of the ImageItems of original. The two differ at most in their images.
func WithImage(podSpec, original *doc.Value, item selector.Item, text string) *doc.Value {
	set := func(list string, position int, path ...string) *doc.Value {
		members := slices.Clone(podSpec.Get(list).Members())
		members[position].Value = members[position].Value.WithPath(path, doc.NewString(text))
		return podSpec.With(list, doc.ListOf(members))
	}
	if item.Keys != nil {
		return set("volumes", item.Keys[0].Position, "image", "reference")
	}
	for _, list := range eval.ContainerLists {
		position := slices.IndexFunc(original.Get(list).Members(), func(m doc.Member) bool { return m.Value == item.Value })
		if position >= 0 {
			return set(list, position, "image")
		}
	}
	return podSpec
}

// Image is what a Verify rule makes of the text of an image. It is shared, and never changed.
type Image struct {
	image.Ref
	Valid bool

	text    string
	covered bool
}

var imageSeed = maphash.MakeSeed()

// Covers reports whether spec.verify.images matches the image of an item.
func (v *Verify) Covers(item *doc.Value, b *budget.Budget) bool {
	text := item.Get("image").Text()
	return b.Scan(budget.Product(len(text), 1+len(v.Images))) && v.Parse(text).covered
}

// Parse reads an image, or finds it among those that the rule has read lately.
func (v *Verify) Parse(text string) *Image {
	slot := &v.parsed[maphash.String(imageSeed, text)%uint64(len(v.parsed))]
	if known := slot.Load(); known != nil && known.text == text {
		return known
	}
	parsed := &Image{text: strings.Clone(text)} // the memory of a request is reused
	parsed.Ref, parsed.Valid = image.Parse(parsed.text)
	if !parsed.Valid {
		// It is compared as it is written. But a workload may leave its images to be filled in.
		parsed.covered = strings.TrimSpace(text) != "" && v.matches(text)
		return parsed // not kept, as it can have any length
	}
	parsed.covered = v.matches(parsed.Name())
	slot.Store(parsed)
	return parsed
}

func (v *Verify) matches(name string) bool {
	return slices.ContainsFunc(v.Images, func(p image.Pattern) bool { return p.Matches(name) })
}
