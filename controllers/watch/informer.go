package watch

import (
	"context"
	"net/http"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/tools/cache"
)

// NewInformer returns an informer of *Object, which reports the outcome of each attempt to watch.
func NewInformer(client *Client, from Origin, onWatch func(error)) cache.SharedIndexInformer {
	informer := cache.NewSharedIndexInformerWithOptions(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			// Version 0 would allow a list of any age, and what is missing from a list may get deleted.
			if options.ResourceVersion == "0" {
				options.ResourceVersion = ""
			}
			return client.Resource(from.Resource).Namespace(from.Namespace).List(ctx, from.narrow(options))
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (apiwatch.Interface, error) {
			options.Watch = true
			events, err := client.Request(http.MethodGet, from.Resource, from.Namespace, new(from.narrow(options))).Watch(ctx)
			onWatch(err)
			return events, err
		},
	}, &Object{}, cache.SharedIndexInformerOptions{
		ObjectDescription: from.Resource.Resource, Indexers: cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc},
	})
	// This fails only once the informer has started. A transform may be given its own result again.
	_ = informer.SetTransform(func(item any) (any, error) {
		if object, ok := item.(*unstructured.Unstructured); ok {
			return Parse(object)
		}
		return item, nil
	})
	return informer
}

func (o Origin) narrow(options metav1.ListOptions) metav1.ListOptions {
	if options.LabelSelector = o.Selector; o.Name != "" {
		options.FieldSelector = fields.OneTermEqualSelector(metav1.ObjectNameField, o.Name).String()
	}
	return options
}

// OnChange calls notify with each object that is added, changed or deleted.
func OnChange(notify func(*Object)) cache.ResourceEventHandler {
	changed := func(item any) {
		if missed, ok := item.(cache.DeletedFinalStateUnknown); ok {
			item = missed.Obj
		}
		if object, ok := item.(*Object); ok {
			notify(object)
		}
	}
	return cache.ResourceEventHandlerFuncs{AddFunc: changed, UpdateFunc: func(_, after any) { changed(after) }, DeleteFunc: changed}
}
