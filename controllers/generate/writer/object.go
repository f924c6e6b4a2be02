package writer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/controllers/cluster"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube/guard"
	"dragnet/core/kube/marks"
	"dragnet/core/redact"
)

var (
	errForeign     = redact.Public(errors.New("conflict: someone else made an object of this name, and it is left alone"))
	errTerminating = redact.Public(errors.New("it is being deleted, and comes back once it is gone"))
	errUnlabelled  = redact.Public(errors.New(
		"conflict: a Patch rule or a webhook takes the label " + marks.Label + " off it, so it cannot be watched"))
)

// syncObject creates, repairs or deletes a generated object.
func (t *Task) syncObject(ctx context.Context) (exists bool, err error) {
	live, err := t.read(ctx)
	if err != nil {
		return true, err
	}
	if len(t.Desired) == 0 {
		return t.deleteObject(ctx, live)
	}
	err = t.applyObject(ctx, live)
	if live != nil || !apierrors.IsConflict(err) {
		return true, err
	}
	// It exists without the label.
	live, err = t.readLive(ctx)
	if err != nil {
		return true, err
	}
	return true, t.applyObject(ctx, live)
}

func (t *Task) owns(live *cluster.Object) bool { return live.UID == t.uid || t.Made(live) }

func (t *Task) applyObject(ctx context.Context, live *cluster.Object) (err error) {
	var stored Provenance
	if live != nil {
		stored = ProvenanceOf(live.Value)
	}
	// Of several targets that want one object, the one for which it was made keeps it.
	t.target = stored.Target
	if t.Desired[t.target] == nil {
		t.target = slices.MinFunc(slices.Collect(maps.Keys(t.Desired)), engine.Ref.Compare)
	}
	desired := t.Desired[t.target]
	mark := Provenance{Rule: t.ID, Target: t.target, Self: t.Ref.String(), Depth: desired.Depth, Digest: desired.Digest}
	mark.Shared = stored.Shared || len(t.Desired) > 1
	if live != nil && !t.owns(live) {
		t.bypassCache = true
		if stored.Rule == "" {
			return errForeign
		}
		return redact.Public(fmt.Errorf("conflict: the rule %s made an object of this name", stored.Rule))
	}
	if live != nil && t.Once {
		return nil
	}
	live, err = t.writeObject(ctx, desired, mark, live)
	if err != nil {
		return err
	}
	switch {
	case !t.HasLabel(live):
		return errUnlabelled
	case guard.Terminating(live.Value): // it is kept up all the same, as a finalizer can keep it in force for ever
		return errTerminating
	}
	return nil
}

// writeObject returns the object once it is as desired. live may be nil.
func (t *Task) writeObject(ctx context.Context, desired *Desired, mark Provenance, live *cluster.Object) (_ *cluster.Object, err error) {
	existed := live != nil
	marked := existed && (t.provenance == mark && t.uid == live.UID || ProvenanceOf(live.Value) == mark && t.HasLabel(live))
	if !marked || !t.inSync(desired, live, t.managers.Object) {
		live, err = t.applyMarked(ctx, desired, mark, live)
	}
	if err == nil && existed && t.isPolicy() {
		live, err = t.removeAddedFields(ctx, desired, live)
	}
	if err != nil {
		return nil, err
	}
	t.remember(desired.Digest, live, t.managers.Object)
	t.valuesMark = t.ValuesMark(desired.Manifest)
	if t.isPolicy() {
		t.policy = live.Value
	}
	return live, nil
}

func (t *Task) applyMarked(ctx context.Context, desired *Desired, mark Provenance, live *cluster.Object) (*cluster.Object, error) {
	if live != nil {
		if err := t.checkValues(desired, live); err != nil {
			return nil, err
		}
	}
	if err := t.throttleRepair(desired); err != nil {
		return nil, err
	}
	manifest := desired.Manifest.WithPath([]string{"metadata", "labels", marks.Label}, doc.NewString(t.label))
	written, err := t.apply(ctx, t.managers.Object, annotated(manifest, marks.Provenance, mark), live)
	if err == nil {
		t.provenance = mark
	}
	return written, err
}

func (t *Task) deleteObject(ctx context.Context, live *cluster.Object) (exists bool, err error) {
	// Marks alone do not prove that the rule wrote it: someone may have created it from a saved copy.
	if live == nil || !t.owns(live) || live.UID != t.uid && live.Applied[t.managers.Object] == nil || guard.Terminating(live.Value) {
		return false, nil
	}
	made := ProvenanceOf(live.Value)
	t.target = made.Target
	switch fate := t.Fate(made); {
	case fate == Unlabel:
		_, err = t.replace(ctx, live, live.Value.WithPath([]string{"metadata", "labels", marks.Label}, nil))
		return client.IgnoreNotFound(err) != nil, client.IgnoreNotFound(err)
	case fate == Keep || made.Orphaned:
		t.orphaned = made.Orphaned
		return true, nil
	case fate == Orphan:
		made.Orphaned = true
		_, err = t.replace(ctx, live, annotated(live.Value, marks.Provenance, made))
		t.provenance, t.orphaned, t.bypassCache = made, err == nil, true
		return true, err
	}
	t.bypassCache = true
	options := metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: &live.UID}}
	options.PropagationPolicy = new(metav1.DeletePropagationBackground)
	body, _ := json.Marshal(options) // it holds nothing that could fail
	request := t.Client.Request(http.MethodDelete, t.Cache.Resource, t.Ref.Namespace, &metav1.GetOptions{}).Name(t.Ref.Name)
	err = client.IgnoreNotFound(request.SetHeader("Content-Type", "application/json").Body(body).Do(ctx).Error())
	return err != nil, err
}
