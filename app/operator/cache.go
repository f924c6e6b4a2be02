package operator

import (
	"context"
	"time"

	"github.com/go-logr/logr"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/controllers/certs"
	"dragnet/controllers/registration"
	"dragnet/controllers/rules"
)

// rightsPatience is how long a refusal may be put down to an API server that has yet to see a Role.
const rightsPatience = 3 * time.Second

// cacheOptions keeps the watches within the shipped RBAC.
func cacheOptions(o Options, log logr.Logger) cache.Options {
	named := func(name string) fields.Selector { return fields.OneTermEqualSelector(metav1.ObjectNameField, name) }
	options := cache.Options{
		DefaultTransform: rules.Trim,
		ByObject: map[client.Object]cache.ByObject{
			&corev1.Secret{}: {Field: named(certs.SecretName), Namespaces: map[string]cache.Config{o.SystemNamespace: {}}},

			&admissionv1.MutatingWebhookConfiguration{}:   {Field: named(registration.Name)},
			&admissionv1.ValidatingWebhookConfiguration{}: {Field: named(registration.Name)},
		},
	}
	if len(o.ManagedNamespaces) == 0 {
		return options
	}
	options.DefaultNamespaces = map[string]cache.Config{o.SystemNamespace: {}}
	for _, name := range o.ManagedNamespaces {
		options.DefaultNamespaces[name] = cache.Config{}
	}
	options.NewInformer = func(
		source toolscache.ListerWatcher, kind runtime.Object, resync time.Duration, indexers toolscache.Indexers,
	) toolscache.SharedIndexInformer {
		switch kind.(type) {
		case *rules.Stored, *rules.StoredException:
			source = emptyIfForbidden(toolscache.ToListerWatcherWithContext(source), log)
		}
		return toolscache.NewSharedIndexInformer(source, kind, resync, indexers)
	}
	return options
}

// emptyIfForbidden lets the watch of one namespace start empty if Dragnet has no rights there. A Role
// goes with its namespace, and one deleted namespace must not keep every new replica from becoming
// ready. The informer goes on trying, and rules that it has once listed are never dropped this way.
func emptyIfForbidden(source toolscache.ListerWatcherWithContext, log logr.Logger) toolscache.ListerWatcher {
	start := time.Now()
	return &toolscache.ListWatch{
		WatchFuncWithContext: source.WatchWithContext,
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			list, err := source.ListWithContext(ctx, options)
			// An informer asks for version 0 until it has seen a real one.
			if apierrors.IsForbidden(err) && options.ResourceVersion == "0" && time.Since(start) > rightsPatience {
				log.Error(err, "Going on without the rules of a managed namespace; apply the manifests again to restore its Role")
				return &metav1.List{}, nil
			}
			return list, err
		},
	}
}
