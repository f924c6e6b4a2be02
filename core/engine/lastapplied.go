package engine

import (
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/kube/authored"
	"dragnet/core/kube/guard"
	"dragnet/core/lang/patch"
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
	leftOut           func(doc.Pointer) bool
}

// mirror returns what follows the changes of r, or nil. A rule that does not run on UPDATE could
// not put back what the next apply takes out.
func (l *lastApplied) mirror(r *rule.Rule, object *doc.Value, req *Request, series *doc.Series) *patch.Mirror {
	if !r.Scope.RunsOn(v1beta1.Update) {
		return nil
	}
	if !l.read && object.Get(kube.LastAppliedPath...) != nil && !argoWrites(object, req) {
		l.original = authored.LastApplied(object)
		l.current = l.original
		l.leftOut = func(path doc.Pointer) bool {
			return guard.Frozen(object, path) || slices.Equal(path, kube.LastAppliedPath)
		}
	}
	l.read = true
	if l.original == nil {
		return nil
	}
	return patch.NewMirror(l.current, series, l.leftOut)
}

// argoWrites recognises Argo CD, which compares the annotation with Git and would report drift for ever.
func argoWrites(object *doc.Value, req *Request) bool {
	metadata := object.Get("metadata")
	return strings.HasPrefix(req.FieldManager, "argocd") ||
		strings.HasSuffix(req.UserInfo.Get("username").Text(), "argocd-application-controller") ||
		metadata.Get("annotations", "argocd.argoproj.io/tracking-id") != nil ||
		metadata.Get("labels", "argocd.argoproj.io/instance") != nil
}

func (l *lastApplied) keep(mirror *patch.Mirror) {
	if mirror != nil {
		if manifest, fits := mirror.Result(); fits {
			l.current = manifest
		}
	}
}

// write returns patched with its annotation brought up to date, unless a rule has changed that itself.
func (l *lastApplied) write(patched, requested, stored *doc.Value) *doc.Value {
	before := requested.Get(kube.LastAppliedPath...)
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
	if stored != nil {
		written = l.spareOthers(written, requested, stored)
	}
	return written
}

// spareOthers undoes a side effect. Where only a rule put a map into the manifest, such as its
// labels, the next apply deletes that whole map, with the keys that others have set since.
func (l *lastApplied) spareOthers(patched, requested, stored *doc.Value) *doc.Value {
	var previous *doc.Value
	for _, edit := range doc.Diff(l.original, l.current) {
		kept := stored.Get(edit.Path...)
		if edit.Op != doc.Add || kept.Kind() != doc.Object || requested.Get(edit.Path...).Len() > 0 {
			continue
		}
		if previous == nil {
			previous = authored.LastApplied(stored)
		}
		if applied := previous.Get(edit.Path...); applied != nil {
			patched = patched.WithPath(edit.Path, withOthers(patched.Get(edit.Path...), kept, applied))
		}
	}
	return patched
}

// withOthers adds to patched the keys of stored that were never applied.
func withOthers(patched, stored, applied *doc.Value) *doc.Value {
	if patched.Kind() != doc.Object || stored.Kind() != doc.Object {
		return patched
	}
	members := slices.Clone(patched.Members())
	for _, m := range stored.Members() {
		if current := patched.Get(m.Key); current != nil {
			members = append(members, doc.Member{Key: m.Key, Value: withOthers(current, m.Value, applied.Get(m.Key))})
		} else if applied.Get(m.Key) == nil {
			members = append(members, m)
		}
	}
	return doc.NewObject(members...)
}
