package writer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/controllers/cluster"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/kube/fieldset"
	"dragnet/core/kube/marks"
	"dragnet/core/redact"
)

var errSecretData = redact.Public(errors.New(
	"a rule cannot overwrite the data of a Secret, as the earlier value would be kept in an annotation"))

// syncTargetFields sets the rule's fields on a target, or restores what they were.
func (t *Task) syncTargetFields(ctx context.Context) (exists bool, err error) {
	t.target = t.Ref
	live, err := t.read(ctx)
	if err != nil || live == nil {
		return err != nil, err
	}
	desired, record := t.Desired[t.target], t.recordOn(live)
	switch {
	case desired == nil && (!t.HasFields(live) || t.Fate(Provenance{Target: t.target}) != Remove):
		return t.HasFields(live), nil
	case desired != nil && t.Once && t.HasFields(live):
		return true, nil
	case desired == nil || record.Digest != desired.Digest || !t.inSync(desired, live, t.managers.Fields):
		live, record, err = t.setTargetFields(ctx, desired, live, record)
		if err != nil {
			return true, err
		}
	}
	if desired != nil {
		t.valuesMark = t.ValuesMark(desired.Manifest)
	}
	t.record = record
	t.remember(record.Digest, live, t.managers.Fields)
	return desired != nil, nil
}

// setTargetFields returns the target as it is written, and its new record. desired may be nil.
func (t *Task) setTargetFields(
	ctx context.Context, desired *Desired, live *cluster.Object, old fieldRecord,
) (_ *cluster.Object, next fieldRecord, err error) {
	manifest := emptyManifest(live)
	if desired != nil {
		if t.HasFields(live) {
			err = t.checkValues(desired, live)
		}
		if err == nil {
			next, err = t.newRecord(ctx, desired, live, old)
		}
		if err == nil {
			err = errors.Join(t.checkConflict(ctx, live, old, next), t.throttleRepair(desired))
		}
		manifest = annotated(desired.Manifest, t.recordKey(), next)
	}
	dropsField := slices.ContainsFunc(old.Fields, func(f recordedField) bool { return next.find(f.Path) == nil })
	if err == nil && (desired == nil || dropsField) {
		live, err = t.restoreFields(ctx, live, old, next)
	}
	if err == nil {
		live, err = t.apply(ctx, t.managers.Fields, manifest, live)
	}
	return live, next, err
}

// recordOn prefers what was written to an annotation that someone else has changed.
func (t *Task) recordOn(live *cluster.Object) fieldRecord {
	untouched := fieldset.Field("metadata", "annotations", t.recordKey()).In(live.Applied[t.managers.Fields])
	if t.uid == live.UID && (t.version == live.ResourceVersion || !untouched) {
		return t.record
	}
	return recordIn(live.Value, t.recordKey())
}

// emptyManifest names an object and sets nothing.
func emptyManifest(live *cluster.Object) (manifest *doc.Value) {
	for _, path := range kube.IdentityPaths {
		manifest = manifest.WithPath(path, live.Value.Get(path...))
	}
	return manifest
}

// newRecord returns the record of applying a manifest.
func (t *Task) newRecord(ctx context.Context, desired *Desired, live *cluster.Object, old fieldRecord) (fieldRecord, error) {
	paths, err := t.fieldsOf(ctx, desired.Manifest, live)
	next, original := fieldRecord{Rule: t.ID, Digest: desired.Digest, Fields: []recordedField{}}, t.Original(live)
	for _, path := range paths {
		if known := old.find(path); known != nil {
			next.Fields = append(next.Fields, *known)
			continue
		}
		f := recordedField{Path: path}
		for f.ExistingSteps < len(path) && path[:f.ExistingSteps+1].Get(original) != nil {
			f.ExistingSteps++
		}
		if !path.In(live.Applied[t.managers.Fields]) {
			f.PreviousValue = path.Get(live.Value)
		}
		if t.Ref.GroupKind() == kube.SecretKind && path.HasPrefix(fieldset.Field("data")) && f.PreviousValue != nil {
			return next, errSecretData
		}
		next.Fields = append(next.Fields, f)
	}
	return next, err
}

// fieldsOf returns the fields that a manifest sets. Beyond labels and annotations only the API server can tell
// which lists and maps are replaced whole, so it is asked in a dry run.
func (t *Task) fieldsOf(ctx context.Context, manifest *doc.Value, live *cluster.Object) (paths []fieldset.Path, err error) {
	rest := manifest
	for _, name := range []string{"labels", "annotations"} {
		for _, m := range manifest.Get("metadata", name).Members() {
			paths = append(paths, fieldset.Field("metadata", name, m.Key))
		}
		rest = rest.WithPath([]string{"metadata", name}, nil)
	}
	if doc.Equal(rest, emptyManifest(live)) {
		return paths, nil
	}
	tried, err := t.apply(ctx, t.managers.Fields, manifest, live, metav1.DryRunAll)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(fieldset.Leaves(tried.Applied[t.managers.Fields]), func(path fieldset.Path) bool {
		// An empty map leaves the keys of others in place.
		return path.Get(manifest).Kind() == doc.Object && path.Get(manifest).Len() == 0 && path.Get(tried.Value).Len() > 0
	}), nil
}

// checkConflict returns an error if another rule came first to one of the fields.
func (t *Task) checkConflict(ctx context.Context, live *cluster.Object, old, next fieldRecord) error {
	for _, m := range live.Value.Get("metadata", "annotations").Members() {
		if !strings.HasPrefix(m.Key, marks.FieldsPrefix) || m.Key == t.recordKey() {
			continue
		}
		other := recordIn(live.Value, m.Key)
		namespace, name, _ := strings.Cut(other.Rule, "/")
		key := client.ObjectKey{Namespace: namespace, Name: name}
		theirs := live.Applied[OwnerOf(key).managers.Fields]
		if theirs == nil || !t.HasFinalizer(ctx, key) {
			continue
		}
		for _, f := range next.Fields {
			// Both records have the field if one rule was away for a while. It then stays with the one that holds it.
			first := old.find(f.Path) != nil && (f.Path.In(live.Applied[t.managers.Fields]) || !f.Path.In(theirs))
			if !first && !f.Path.IsKey() && other.find(f.Path) != nil {
				return fmt.Errorf("%w already sets %s", redact.Public(errors.New("conflict: the rule "+other.Rule)), f.Path)
			}
		}
	}
	return nil
}

// restoreFields gives the fields that the rule is about to leave their previous values, under another manager so that
// they outlast its next apply. A field that someone has set since is theirs. It can be repeated, should the process end
// before that apply.
func (t *Task) restoreFields(ctx context.Context, live *cluster.Object, old, next fieldRecord) (*cluster.Object, error) {
	whole, err := t.readWhole(ctx, live)
	if err != nil {
		return nil, err
	}
	own, others := live.Applied[t.managers.Fields], &fieldset.Set{}
	for entry := range fieldset.Entries(whole) {
		if entry.Manager != t.managers.Fields {
			others = others.Union(entry.Fields())
		}
	}
	manifest := emptyManifest(live)
	for _, path := range fieldset.Leaves(live.Applied[t.managers.Restored]) {
		manifest = path.With(manifest, path.Get(live.Value))
	}
	before := manifest
	for _, path := range fieldset.Unowned(live.Value, own, others) {
		// In what the rule itself added, they are the API server's defaults, and go with it.
		if path.HasPrefix(fieldset.Field("metadata")) || old.existed(path[:len(path)-1]) {
			manifest = path.With(manifest, path.Get(live.Value))
		}
	}
	for _, f := range old.Fields {
		if f.PreviousValue != nil && next.find(f.Path) == nil && f.Path.In(own) {
			manifest = f.Path.With(manifest, f.PreviousValue)
		}
	}
	if manifest == before {
		return live, nil
	}
	return t.apply(ctx, t.managers.Restored, manifest, live)
}
