package generate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/controllers/generate/fieldset"
	"dragnet/controllers/watch"
	"dragnet/core/doc"
)

var errSecretData = errors.New("a rule cannot overwrite the data of a Secret, as the earlier value would be kept in an annotation")

// lend keeps the rule's fields on a matched object, or gives them back. exists says whether it still has any.
// active reports whether another rule is still there to hold its own.
func (t *task) lend(ctx context.Context, active func(context.Context, client.ObjectKey) bool) (exists bool, err error) {
	t.subject = t.key.Ref
	live, err := t.read(ctx)
	if err != nil || live == nil {
		return err != nil, err
	}
	w, old := t.wants[t.subject], t.loanOn(live)
	switch {
	case w == nil && !t.borrows(live):
		return false, nil
	case w == nil && !t.removable(t.subject):
		return true, nil
	case w != nil && old.Digest == w.digest && t.inSync(w, live, t.borrower):
		t.loan = old
		t.settle(w, live, t.borrower)
		return true, nil
	}

	manifest, next := identify(live), loan{}
	if w != nil {
		if next, err = t.borrow(ctx, w, live, old); err == nil {
			err = errors.Join(t.contest(ctx, live, old, next, active), t.mayRepair(w))
		}
		if err != nil {
			return true, err
		}
		manifest = annotated(w.manifest, t.loanKey(), next)
	}
	if w == nil || slices.ContainsFunc(old.Fields, func(f borrowed) bool { return next.find(f.Path) < 0 }) {
		if live, err = t.giveBack(ctx, live, old, next); err != nil {
			return true, err
		}
	}
	if live, err = t.apply(ctx, t.borrower, manifest, live); err != nil {
		return true, err
	}
	if t.loan = next; w == nil {
		w = &want{}
	}
	t.settle(w, live, t.borrower)
	return next.Fields != nil, nil
}

// loanOn prefers what was written to an annotation that someone else has changed.
func (t *task) loanOn(live *watch.Object) loan {
	if own := (fieldset.Path{"f:metadata", "f:annotations", "f:" + t.loanKey()}); t.uid == live.UID && (t.version == live.ResourceVersion || !own.In(live.Applied[t.borrower])) {
		return t.loan
	}
	return loanIn(live.Value, t.loanKey())
}

// identify returns the manifest that names an object and sets nothing.
func identify(live *watch.Object) *doc.Value {
	var manifest *doc.Value
	for _, path := range [][]string{{"apiVersion"}, {"kind"}, {"metadata", "name"}, {"metadata", "namespace"}} {
		manifest = manifest.WithPath(path, live.Value.Get(path...))
	}
	return manifest
}

// borrow returns the loan that applying w makes.
func (t *task) borrow(ctx context.Context, w *want, live *watch.Object, old loan) (loan, error) {
	paths, err := t.fieldsOf(ctx, w.manifest, live)
	next, found := loan{Rule: t.id, Digest: w.digest, Fields: make([]borrowed, len(paths))}, t.asFound(live)
	for i, path := range paths {
		f := &next.Fields[i]
		if at := old.find(path); at >= 0 {
			*f = old.Fields[at]
			continue
		}
		for f.Path = path; f.Found < len(path) && path[:f.Found+1].Get(found) != nil; f.Found++ {
		}
		if !path.In(live.Applied[t.borrower]) {
			f.Earlier = path.Get(live.Value)
		}
		if t.key.GroupKind() == secretKind && path[0] == "f:data" && f.Earlier != nil {
			return next, errSecretData
		}
	}
	return next, err
}

// fieldsOf returns the fields that a manifest sets. Beyond labels and annotations only the API server can tell
// which lists and maps are replaced whole, so it is asked in a dry run.
func (t *task) fieldsOf(ctx context.Context, manifest *doc.Value, live *watch.Object) (paths []fieldset.Path, err error) {
	rest := manifest
	for _, name := range []string{"labels", "annotations"} {
		for _, m := range manifest.Get("metadata", name).Members() {
			paths = append(paths, fieldset.Path{"f:metadata", "f:" + name, "f:" + m.Key})
		}
		rest = rest.WithPath([]string{"metadata", name}, nil)
	}
	if doc.Equal(rest, identify(live)) {
		return paths, nil
	}
	tried, err := t.apply(ctx, t.borrower, manifest, live, metav1.DryRunAll)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(fieldset.Leaves(tried.Applied[t.borrower]), func(path fieldset.Path) bool {
		// An empty map that leaves the keys of others in place.
		return path.Get(manifest).Kind() == doc.Object && path.Get(manifest).Len() == 0 && path.Get(tried.Value).Len() > 0
	}), nil
}

// contest returns an error if another rule came first to one of the fields.
func (t *task) contest(ctx context.Context, live *watch.Object, old, next loan, active func(context.Context, client.ObjectKey) bool) error {
	for _, m := range live.Value.Get("metadata", "annotations").Members() {
		if !strings.HasPrefix(m.Key, loanPrefix) || m.Key == t.loanKey() {
			continue
		}
		other := loanIn(live.Value, m.Key)
		name, err := cache.ParseObjectName(other.Rule)
		theirs := live.Applied[ownerOf(name.AsNamespacedName()).borrower]
		if err != nil || theirs == nil || !active(ctx, name.AsNamespacedName()) {
			continue
		}
		for _, f := range next.Fields {
			// Both loans have the field if one rule was away for a while. It then stays with the one that holds it.
			first := old.find(f.Path) >= 0 && (f.Path.In(live.Applied[t.borrower]) || !f.Path.In(theirs))
			if !first && !f.Path.IsKey() && other.find(f.Path) >= 0 {
				return fmt.Errorf("conflict: the rule %s already sets %s", other.Rule, f.Path)
			}
		}
	}
	return nil
}

// giveBack restores the fields that the rule is about to leave, under another manager so that they outlast its
// next apply. A field that someone has set since is theirs. It can be repeated, should the process end before that apply.
func (t *task) giveBack(ctx context.Context, live *watch.Object, old, next loan) (*watch.Object, error) {
	whole, err := t.get(ctx)
	if err != nil {
		return nil, err
	}
	if whole == nil || whole.GetResourceVersion() != live.ResourceVersion {
		t.uncached = true
		return nil, errOvertaken
	}
	var others []*doc.Value
	for _, entry := range whole.GetManagedFields() {
		if entry.Manager != t.borrower && entry.FieldsV1 != nil {
			set, _ := doc.Parse(entry.FieldsV1.GetRawBytes()) // the API server wrote it
			others = append(others, set)
		}
	}
	own, manifest := live.Applied[t.borrower], identify(live)
	for _, path := range fieldset.Leaves(live.Applied[restoredManager]) {
		manifest = path.With(manifest, path.Get(live.Value))
	}
	before := manifest
	for _, path := range fieldset.Strays(live.Value, own, others) {
		// In what the rule itself added, they are the API server's defaults, and go with it.
		if path[0] == "f:metadata" || old.found(path[:len(path)-1]) {
			manifest = path.With(manifest, path.Get(live.Value))
		}
	}
	for _, f := range old.Fields {
		if f.Earlier != nil && next.find(f.Path) < 0 && f.Path.In(own) {
			manifest = f.Path.With(manifest, f.Earlier)
		}
	}
	if manifest == before {
		return live, nil
	}
	return t.apply(ctx, restoredManager, manifest, live)
}
