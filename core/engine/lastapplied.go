package engine

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/kube/authored"
	"dragnet/core/kube/guard"
	"dragnet/core/kube/schema"
	"dragnet/core/lang/eval"
	"dragnet/core/rule"
)

// maxAnnotations is what the API server allows for all annotations of an object together.
const maxAnnotations = 256 << 10

// lastApplied repeats patches in the manifest that client-side apply keeps in an annotation, so that
// the next apply takes out what a changed or deleted rule put in.
type lastApplied struct {
	read bool
	// original is nil if there is no manifest, or it must be left alone.
	original, current *doc.Value
}

// repeat makes all the changes of a rule in the manifest, or none: a mount must not outlast its volume. A rule that
// does not run on UPDATE could not put back what the next apply takes out.
func (l *lastApplied) repeat(r *rule.Rule, before, after *doc.Value, definition *schema.Definition, req *Request) {
	if !l.read && req.Object.Get(kube.LastAppliedPath...) != nil && !req.Scanning && !argoWrites(req.Object, req) {
		l.original = authored.LastApplied(req.Object)
		l.current = l.original
	}
	l.read = true
	if l.original == nil || !r.Scope.RunsOn(v1beta1.Update) {
		return
	}
	m := mirror{rule: r, object: before, definition: definition}
	if manifest := m.follow(l.current, before, after, definition.Type, nil); !m.unsafe {
		l.current = manifest
	}
}

// mirror makes the changes of one rule in a manifest.
type mirror struct {
	rule       *rule.Rule
	object     *doc.Value
	definition *schema.Definition
	// unsafe says that the next apply could delete something that is not the rule's.
	unsafe bool
}

// follow returns the part of the manifest at path. kubectl deletes a map or list whole if the annotation has it and the
// file does not, so none is ever added: only single keys and items, to those that the author wrote.
func (m *mirror) follow(manifest, before, after *doc.Value, t *schema.Type, path doc.Pointer) *doc.Value {
	switch {
	case before == after || slices.Equal(path, kube.LastAppliedPath):
		return manifest
	case manifest.Kind() == doc.Object && after.Kind() == doc.Object:
		for pair := range doc.Pairs(before, after) {
			if pair.Was != pair.Now {
				member := m.follow(manifest.Get(pair.Key), pair.Was, pair.Now, t.Child(pair.Key), append(path, pair.Key))
				manifest = manifest.WithPath([]string{pair.Key}, member)
			}
		}
		return manifest
	case guard.Frozen(kube.KindOf(m.object).GroupKind(), m.definition, m.object, path):
		// The next apply must not try to take that out, and the rule may be held back then.
		m.unsafe = true
		return manifest
	case len(path) > 0 && path[len(path)-1] == "finalizers":
		// kubectl would delete each one that the annotation has and the file lacks, and most are other controllers'.
		m.unsafe = true
		return manifest
	case manifest.Kind() == doc.List && after.Kind() == doc.List && t.PatchMergeKey() != "":
		return m.followItems(manifest, before, after, t, path)
	}
	m.unsafe = m.unsafe || manifest == nil && after != nil && (before != nil || after.IsContainer() || m.yields(path)) ||
		after.Kind() == doc.Object
	return after
}

func (m *mirror) followItems(manifest, before, after *doc.Value, t *schema.Type, path doc.Pointer) *doc.Value {
	key, items := t.PatchMergeKey(), slices.Clone(manifest.Members())
	for pair := range doc.Pairs(before, after) {
		if pair.Was == pair.Now {
			continue
		}
		hasKey := func(item doc.Member) bool { return doc.Equal(item.Value.Get(key), cmp.Or(pair.Now, pair.Was).Get(key)) }
		switch at := slices.IndexFunc(items, hasKey); {
		case at >= 0 && pair.Now == nil:
			items = slices.Delete(items, at, at+1)
		case at >= 0 && hasKey(doc.Member{Value: pair.Was}):
			items[at].Value = m.follow(items[at].Value, pair.Was, pair.Now, t.Child(""), append(path, strconv.Itoa(at)))
		case pair.Now != nil:
			// kubectl deletes every item that has the key, such as a port's UDP twin. A sidecar is the rule's in any case.
			isSidecar := slices.Contains(eval.ContainerLists[:], path[len(path)-1]) && !m.rule.Patch.HasDefault()
			m.unsafe = m.unsafe || at >= 0 || slices.ContainsFunc(before.Members(), hasKey) || m.yields(path) && !isSidecar
			items = append(items, doc.Member{Value: pair.Now})
		}
	}
	return doc.ListOf(items)
}

// yields reports whether the rule may leave a value at path that someone else has set. The next apply would delete it.
func (m *mirror) yields(path doc.Pointer) bool {
	return m.rule.Patch.HasDefault() || slices.ContainsFunc(m.rule.Facts.Reads, func(keys []string) bool {
		keys, inObject := eval.PathInObject(m.object, keys)
		return inObject && doc.Overlap(keys, path)
	})
}

// argoWrites recognises Argo CD, which compares the annotation with Git and would report drift for ever.
func argoWrites(object *doc.Value, req *Request) bool {
	metadata := object.Get("metadata")
	return strings.HasPrefix(req.FieldManager, "argocd") ||
		strings.HasSuffix(req.UserInfo.Get("username").Text(), "argocd-application-controller") ||
		metadata.Get("annotations", "argocd.argoproj.io/tracking-id") != nil ||
		metadata.Get("labels", "argocd.argoproj.io/instance") != nil
}

// write returns patched with its annotation brought up to date, unless a rule has changed that itself.
func (l *lastApplied) write(patched, requested, stored *doc.Value) *doc.Value {
	before := requested.Get(kube.LastAppliedPath...)
	if l.original != nil && stored != nil && !doc.Equal(stored.Get(kube.LastAppliedPath...), before) {
		patched = withOthers(patched, requested, stored, authored.LastApplied(stored))
	}
	if l.current == l.original || !doc.Equal(patched.Get(kube.LastAppliedPath...), before) {
		return patched
	}
	text := l.current.WithPath(kube.LastAppliedPath, nil).AppendSortedJSON(make([]byte, 0, 2*len(before.Text())))
	if strings.HasSuffix(before.Text(), "\n") {
		text = append(text, '\n')
	}
	written := patched.WithPath(kube.LastAppliedPath, doc.NewString(string(text)))
	if written.Get(kube.LastAppliedPath[:2]...).Size() > maxAnnotations {
		return patched
	}

	return written
}

// withOthers repairs the first apply after KubeMod, which put whole maps into the annotation. That apply deletes such a
// map. Where a rule makes it again, the keys that were never applied go back into it.
func withOthers(patched, requested, stored, applied *doc.Value) *doc.Value {
	if patched == requested || patched.Kind() != doc.Object || applied.Kind() != doc.Object {
		return patched
	}
	for _, m := range stored.Members() {
		if current := patched.Get(m.Key); current != nil {
			patched = patched.WithPath([]string{m.Key}, withOthers(current, requested.Get(m.Key), m.Value, applied.Get(m.Key)))
		} else if requested.Len() == 0 && applied.Get(m.Key) == nil {
			patched = patched.With(m.Key, m.Value)
		}
	}
	return patched
}
