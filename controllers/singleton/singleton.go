// Package singleton has what the controllers that each keep one named object have in common.
package singleton

import (
	"context"
	"encoding/json"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

// maxBackoff is short because admission may be broken until the next attempt succeeds, and a mended
// permission sends no event.
const maxBackoff = 5 * time.Second

// Options returns the options of such a controller.
func Options(needLeader bool) controller.Options {
	return controller.Options{
		NeedLeaderElection: &needLeader,
		RateLimiter:        workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](10*time.Millisecond, maxBackoff),
	}
}

// AtStart reconciles key once, as a watch reports nothing about an object that does not exist.
func AtStart(key client.ObjectKey) source.Source {
	return source.Func(func(_ context.Context, queue workqueue.TypedRateLimitingInterface[reconcile.Request]) error {
		queue.Add(reconcile.Request{NamespacedName: key})
		return nil
	})
}

// Ensure reads the object that obj names into obj, calls mutate, and writes the object if that changed
// it. Of several writers that race, one wins and the others get a conflict error.
func Ensure(ctx context.Context, c client.Client, obj client.Object, mutate func() error) error {
	err := c.Get(ctx, client.ObjectKeyFromObject(obj), obj)
	if apierrors.IsNotFound(err) {
		err = createEmpty(ctx, c, obj)
	}
	if err != nil {
		return err
	}
	before := obj.DeepCopyObject()
	if err := mutate(); err != nil || equality.Semantic.DeepEqual(before, obj) {
		return err
	}
	return c.Update(ctx, obj)
}

// createEmpty uses server-side apply, because RBAC can limit that to one name, and a POST it cannot.
// If the object exists after all, it only gets the annotations of obj. The API server tracks field managers only if there is one.
func createEmpty(ctx context.Context, c client.Client, obj client.Object) error {
	kind, err := c.GroupVersionKindFor(obj)
	if err != nil {
		return err
	}
	empty := metav1.PartialObjectMetadata{Name: obj.GetName(), Namespace: obj.GetNamespace(), Annotations: obj.GetAnnotations()}
	empty.SetGroupVersionKind(kind)
	body, err := json.Marshal(empty)
	if err != nil {
		return err
	}
	return c.Patch(ctx, obj, client.RawPatch(types.ApplyPatchType, body), client.FieldOwner("dragnet"))
}
