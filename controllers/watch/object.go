// Package watch keeps objects of any kind from a watch, in the form that the engine reads.
package watch

import (
	"context"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	apiwatch "k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/cache"

	"dragnet/core/doc"
)

// OwnManagers begins the name of each field manager whose field set is kept.
const OwnManagers = "dragnet"

// Object is immutable. Its own metadata has only the namespace, name, UID and resource version.
type Object struct {
	metav1.PartialObjectMetadata
	// Value lacks managedFields and the last-applied annotation, which are often most of an object.
	Value *doc.Value
	// Applied holds the field sets of Dragnet's server-side applies, by manager.
	Applied map[string]*doc.Value
}

// Parse uses up object.
func Parse(object *unstructured.Unstructured) (_ *Object, err error) {
	o := &Object{}
	o.Namespace, o.Name, o.UID, o.ResourceVersion = object.GetNamespace(), object.GetName(), object.GetUID(), object.GetResourceVersion()
	managed, _, _ := unstructured.NestedFieldNoCopy(object.Object, "metadata", "managedFields")
	entries, _ := managed.([]any)
	for _, item := range entries {
		entry, _ := item.(map[string]any)
		if manager, _ := entry["manager"].(string); strings.HasPrefix(manager, OwnManagers) && entry["operation"] == string(metav1.ManagedFieldsOperationApply) {
			if o.Applied == nil {
				o.Applied = map[string]*doc.Value{}
			}
			if o.Applied[manager], err = doc.FromGo(entry["fieldsV1"]); err != nil {
				return nil, err
			}
		}
	}
	unstructured.RemoveNestedField(object.Object, "metadata", "managedFields")
	unstructured.RemoveNestedField(object.Object, "metadata", "annotations", corev1.LastAppliedConfigAnnotation)
	o.Value, err = doc.FromGo(object.Object)
	return o, err
}

// NewInformer returns an informer of *Object, which reports the outcome of each attempt to watch.
func NewInformer(client dynamic.Interface, from Origin, onWatch func(error)) cache.SharedIndexInformer {
	api := client.Resource(from.Resource).Namespace(from.Namespace)
	informer := cache.NewSharedIndexInformerWithOptions(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			// Version 0 would allow a list of any age, and what is missing from a list may get deleted.
			if options.ResourceVersion == "0" {
				options.ResourceVersion = ""
			}
			return api.List(ctx, from.narrow(options))
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (apiwatch.Interface, error) {
			events, err := api.Watch(ctx, from.narrow(options))
			onWatch(err)
			return events, err
		},
	}, &unstructured.Unstructured{}, cache.SharedIndexInformerOptions{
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
