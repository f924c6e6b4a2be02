package rules

import (
	"context"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// exceptionsPoll is how often a replica looks whether the CRD of exceptions, and the right to watch them, have come.
const exceptionsPoll = 2 * time.Second

// startExceptions returns once the stored exceptions are loaded. If only the image was upgraded, there is neither their
// CRD nor the right to list them. The replica then works without, and loads them when both have come.
func (l *Loader) startExceptions(ctx context.Context) {
	err := l.watchExceptions(ctx)
	for err != nil && ctx.Err() == nil && !meta.IsNoMatchError(err) && !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err) {
		l.log.Error(err, "Cannot list ModRuleExceptions")
		sleep(ctx, exceptionsPoll)
		err = l.watchExceptions(ctx)
	}
	if err == nil || ctx.Err() != nil {
		return
	}
	l.log.Info("Going on without ModRuleExceptions until their CRD and role are installed; `dragnet manifests` prints both",
		"cause", err.Error())
	go func() {
		for ctx.Err() == nil && l.watchExceptions(ctx) != nil {
			sleep(ctx, exceptionsPoll)
		}
	}()
}

func (l *Loader) watchExceptions(ctx context.Context) error {
	// An informer that cannot list would keep every controller that starts later from running.
	err := l.reader.List(ctx, &storedExceptionList{}, client.InNamespace(l.store.Snapshot().SystemNamespace()), client.Limit(1))
	if err != nil {
		return err
	}
	informer, err := l.informers.GetInformer(ctx, &StoredException{}, cache.BlockUntilSynced(false))
	if err != nil {
		return err
	}
	events, err := informer.AddEventHandler(toolscache.ResourceEventHandlerFuncs{
		AddFunc:    func(item any) { l.loadException(item.(*StoredException)) },
		UpdateFunc: func(_, item any) { l.loadException(item.(*StoredException)) },
		DeleteFunc: func(item any) {
			if name, err := toolscache.DeletionHandlingObjectToName(item); err == nil {
				l.forgetException(name.AsNamespacedName())
			}
		},
	})
	if err != nil {
		return err
	}
	select {
	case <-events.HasSyncedChecker().Done():
	case <-ctx.Done():
	}
	return nil
}
