package guard

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/kube/authored"
	"dragnet/core/kube/schema"
)

// byHand lists the field managers of the kubectl commands that send a change, and not a manifest.
var byHand = []string{"kubectl-patch", "kubectl-edit", "kubectl-set", "kubectl-annotate", "kubectl-label"}

// FindOldPatches finds the frozen fields that differ from the stored object only because a rule patched that when it was
// created. Restore gives them their stored values, so that an unchanged manifest applies again. asCreated returns what
// today's rules would make of a new object.
//
// It returns the fields of which it cannot tell whether the manifest or the rule has changed. They are restored too, and
// the client must be told.
func (u *Update) FindOldPatches(fieldManager string, asCreated func(*doc.Value) *doc.Value) (unsure []doc.Pointer) {
	if len(u.changed) == 0 || slices.Contains(byHand, fieldManager) {
		return nil
	}
	h := history{
		Update:      u,
		created:     sync.OnceValue(func() *doc.Value { return asCreated(u.requested) }),
		recreated:   sync.OnceValue(func() *doc.Value { return asCreated(u.stored) }),
		oldManifest: authored.LastApplied(u.stored),
	}
	h.newManifest = cmp.Or(authored.LastApplied(u.requested), h.oldManifest) // kubectl replace drops the annotation
	u.changed = slices.DeleteFunc(u.changed, func(d difference) bool {
		if len(d.path) <= 2 && len(d.path) > 0 && d.path[0].key == "metadata" {
			return false // the API server fills these in
		}
		cause := h.causeOf(d)
		if cause == eitherCause {
			unsure = append(unsure, d.path.pointer())
		}
		if cause != newValue {
			u.restored = append(u.restored, d)
		}
		return cause != newValue
	})
	return unsure
}

// Restore returns the patched object with the stored values of the fields that FindOldPatches found.
func (u *Update) Restore(patched *doc.Value) *doc.Value {
	for _, d := range u.restored {
		stored, current := d.path.in(u.stored), d.path.in(patched)
		if u.isTolerations(d) {
			stored = doc.ListOf(slices.Concat(current.Members(), missingItems(stored, current, sameToleration)))
		}
		if !doc.Equal(stored, current) {
			patched = u.withoutEmptyParents(d.path.with(patched, stored), d.path)
		}
	}
	return patched
}

// withoutEmptyParents removes the structs above a field that are now empty and are not stored. An empty struct is a change too.
func (u *Update) withoutEmptyParents(object *doc.Value, field path) *doc.Value {
	for length := len(field) - 1; length > 0; length-- {
		parent := field[:length]
		if parent.in(u.stored) == nil && parent.in(object).Len() == 0 {
			object = parent.with(object, nil)
		}
	}
	return object
}

// isTolerations recognises those of a Pod. A request may add to them while it lacks those that a rule added.
func (u *Update) isTolerations(d difference) bool {
	return kube.KindOf(u.stored).GroupKind() == kube.PodKind && slices.Equal(d.path.pointer(), []string{"spec", "tolerations"})
}

// cause is why a request differs from the stored object.
type cause int

const (
	newValue cause = iota
	oldPatch
	eitherCause
)

// history is the evidence of how a stored object came about.
type history struct {
	*Update
	// created is what today's rules make of the request, and recreated what they make of the stored object.
	created, recreated func() *doc.Value
	// The manifests are those of client-side apply, and may be nil. No patch of a frozen field is repeated in them.
	oldManifest, newManifest *doc.Value
}

func (h history) causeOf(d difference) cause {
	if h.isTolerations(d) {
		return h.causeOfTolerations(d)
	}
	t := d.fieldType
	requested, stored, created := d.path.in(h.requested), d.path.in(h.stored), d.path.in(h.created())
	was, is := d.path.in(h.oldManifest), d.path.in(h.newManifest)
	isPatched := !doc.Equal(requested, created)
	rulesGiveStored := t.Same(stored, created) ||
		stored.Kind() == doc.List && stored.Len() == created.Len() && addsOnly(t, stored, nil, created)
	isSubset := isPartOfStored(t, requested, stored, created)
	manifestIsUnchanged := is.IsSet() && doc.Equal(was, is) && (t.Same(is, requested) || isSubset && addsOnly(t, requested, nil, is))
	// KubeMod put its own patches into the old manifest.
	manifestHasChanged := h.oldManifest != nil && !doc.Equal(was, is) && !t.Same(was, stored)
	// An edited rule may make the same of both values. So does one that overwrites the author's new value.
	rulesMakeBothAlike := func() bool { return isPatched && doc.Equal(created, d.path.in(h.recreated())) }
	switch {
	case manifestHasChanged && is.IsSet() && !is.IsContainer():
		return newValue
	case rulesGiveStored && (manifestIsUnchanged || d.mutability == frozen || d.isRunningImage()):
		return oldPatch
	case d.isRunningImage() && manifestIsUnchanged && rulesMakeBothAlike():
		return oldPatch
	case d.isRunningImage() && imageName(stored) == imageName(requested) && rulesMakeBothAlike():
		return eitherCause
	case d.mutability == requestOnly, manifestHasChanged:
		return newValue
	case manifestIsUnchanged:
		return oldPatch
	case rulesMakeBothAlike():
		return eitherCause
	case !isPatched && !h.isInPatchedMap(d):
		return newValue
	case !isSubset && doc.Equal(stored, d.path.in(h.recreated())):
		return newValue // the stored value is what today's rules make of some other
	}
	return eitherCause
}

func (h history) causeOfTolerations(d difference) cause {
	requested, created := d.path.in(h.requested), d.path.in(h.created())
	lost := doc.ListOf(missingItems(d.path.in(h.stored), requested, sameToleration))
	byAuthor := lost.Len() - len(missingItems(lost, d.path.in(h.oldManifest), sameToleration))
	switch {
	case len(missingItems(lost, created, sameToleration)) == 0, byAuthor == 0 && d.path.in(h.newManifest).IsSet():
		return oldPatch
	case byAuthor > 0 || doc.Equal(requested, created):
		return newValue
	}
	return eitherCause
}

// isPartOfStored reports whether the request lacks a field, or only lacks some of a stored list. What rules add to a list is not
// the manifest's, while what they change in its items is as good as stored.
func isPartOfStored(t *schema.Type, requested, stored, created *doc.Value) bool {
	ownItems := doc.ListOf(slices.DeleteFunc(slices.Clone(created.Members()), func(item doc.Member) bool {
		return !slices.ContainsFunc(requested.Members(), func(own doc.Member) bool { return t.SameItem(own.Value, item.Value) })
	}))
	return requested == nil || requested.Kind() == doc.List &&
		(addsOnly(t, stored, nil, requested) || ownItems.Len() == requested.Len() && addsOnly(t, stored, nil, ownItems))
}

// imageName returns the last name and the tag of an image, which neither a mirror nor a digest changes.
func imageName(image *doc.Value) string {
	name, _, _ := strings.Cut(image.Text(), "@")
	return strings.TrimSuffix(name[strings.LastIndexByte(name, '/')+1:], ":latest")
}

// isInPatchedMap reports whether the request lacks a key of a map that rules add to. Server-side apply replaces some maps
// whole, such as a nodeSelector.
func (h history) isInPatchedMap(d difference) bool {
	parent, t := d.path[:max(len(d.path)-1, 0)], h.objectType
	for _, s := range parent {
		t = t.Child(s.key)
	}
	return t.Form() == schema.Map && d.path.in(h.requested) == nil && !doc.Equal(parent.in(h.requested), parent.in(h.created()))
}
