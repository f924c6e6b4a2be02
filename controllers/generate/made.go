package generate

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/controllers/watch"
	"dragnet/core/doc"
	"dragnet/core/kube/guard"
)

var (
	errForeign     = errors.New("conflict: someone else made an object of this name, and it is left alone")
	errTerminating = errors.New("it is being deleted, and comes back once it is gone")
	errUnmarked    = errors.New("conflict: a Patch rule or a webhook takes the label " + madeLabel + " off it, so it cannot be watched")
)

// make keeps a generated object as it is wanted, or removes it. exists says whether the rule still has it.
func (t *task) make(ctx context.Context) (exists bool, err error) {
	live, err := t.read(ctx)
	if err != nil {
		return true, err
	}
	if len(t.wants) == 0 {
		return t.remove(ctx, live)
	}
	err = t.keep(ctx, live)
	if live == nil && apierrors.IsConflict(err) {
		// It exists without the label.
		if live, err = t.readLive(ctx); err == nil {
			err = t.keep(ctx, live)
		}
	}
	return true, err
}

func (t *task) owns(live *watch.Object) bool { return live.UID == t.uid || t.made(live) }

func (t *task) keep(ctx context.Context, live *watch.Object) error {
	var born birth
	if live != nil {
		born = birthOf(live.Value)
	}
	// Of several subjects that want one object, the one for which it was made keeps it.
	if t.subject = born.For; t.wants[t.subject] == nil {
		t.subject = sortedRefs(t.wants)[0]
	}
	w := t.wants[t.subject]
	mark := birth{Rule: t.id, For: t.subject, As: t.key.String(), Depth: w.depth, Digest: w.digest}
	switch {
	case live == nil:
	case !t.owns(live) && born.Rule != "":
		t.uncached = true
		return fmt.Errorf("conflict: the rule %s made an object of this name", born.Rule)
	case !t.owns(live):
		t.uncached = true
		return errForeign
	case (t.birth == mark && t.uid == live.UID || born == mark && t.labels(live.Value)) && t.inSync(w, live, t.maker):
		return t.kept(w, live)
	}
	if err := t.mayRepair(w); err != nil {
		return err
	}
	manifest := annotated(w.manifest, madeAnnotation, mark).WithPath([]string{"metadata", "labels", madeLabel}, doc.NewString(t.label))
	live, err := t.apply(ctx, t.maker, manifest, live)
	if err != nil {
		return err
	}
	t.birth = mark
	return t.kept(w, live)
}

func (t *task) kept(w *want, live *watch.Object) error {
	if t.settle(w, live, t.maker); !t.labels(live.Value) {
		return errUnmarked
	}
	// It is kept up all the same, as a finalizer can keep it in force for ever.
	if guard.Terminating(live.Value) {
		return errTerminating
	}
	return nil
}

func (t *task) remove(ctx context.Context, live *watch.Object) (exists bool, err error) {
	// Marks alone do not prove that the rule wrote it: someone may have created it from a saved copy.
	if live == nil || !t.owns(live) || live.UID != t.uid && live.Applied[t.maker] == nil || guard.Terminating(live.Value) {
		return false, nil
	}
	if t.subject = birthOf(live.Value).For; !t.removable(t.subject) {
		return true, nil
	}
	err = client.IgnoreNotFound(t.api().Delete(ctx, live.Name, metav1.DeleteOptions{
		Preconditions: &metav1.Preconditions{UID: &live.UID}, PropagationPolicy: new(metav1.DeletePropagationBackground),
	}))
	t.uncached = true
	return err != nil, err
}
