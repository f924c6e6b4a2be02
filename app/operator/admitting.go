package operator

import (
	"net/http"
	"os"

	"github.com/google/wire"
	authorization "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"dragnet/app/operator/modrulehook"
	"dragnet/app/operator/rulehook"
	"dragnet/controllers/catalog"
	"dragnet/controllers/certs"
	"dragnet/controllers/generate"
	"dragnet/controllers/refs"
	"dragnet/controllers/registration"
	"dragnet/controllers/rules"
	"dragnet/core/engine"
	"dragnet/core/store"
)

// admitting provides the rules, what they refer to, their registration, the objects that they generate and their status.
var admitting = wire.NewSet(
	newStore, newSettings, newRoutes, newReplicas, newRegistration, catalog.New, rules.NewLoader, rules.NewStatusWriter,
	refs.New, refs.NewLookups, wire.Struct(new(refs.View), "*"), wire.Bind(new(engine.Cluster), new(refs.View)),
	generate.New, wire.Bind(new(rules.Generator), new(*generate.Generator)),
)

func newStore(o Options) *store.Store { return store.New(o.SystemNamespace) }

func newSettings(o Options) registration.Settings {
	return registration.Settings{
		SystemNamespace:      o.SystemNamespace,
		IgnoredNamespaces:    o.IgnoredNamespaces,
		ManagedNamespaces:    o.ManagedNamespaces,
		DefaultFailurePolicy: o.DefaultFailurePolicy,
		URL:                  o.WebhookURL,
		Paths: registration.Paths{
			Mutate: rulehook.MutatePath, Validate: rulehook.ValidatePath,
			ModRule: modrulehook.ModRulePath, Binding: modrulehook.BindingPath, OptOut: modrulehook.OptOutPath,
		},
	}
}

// routes holds the handlers that run no rules, by path.
type routes map[string]http.Handler

func newRoutes(mgr manager.Manager, settings registration.Settings, served *catalog.Catalog, stored *store.Store) (routes, error) {
	api, err := authorization.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	return routes{
		modrulehook.ModRulePath: modrulehook.ModRuleValidator(settings, modrulehook.Authors{Reviews: api.SubjectAccessReviews(), Catalog: served, Rules: stored}),
		modrulehook.BindingPath: modrulehook.PodBinder(mgr.GetAPIReader(), mgr.GetClient()),
		modrulehook.OptOutPath:  modrulehook.OptOutGuard(api.SubjectAccessReviews(), settings.SystemNamespace),
	}, nil
}

func newReplicas(o Options, mgr manager.Manager) (*rules.Replicas, error) {
	host, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	return rules.NewReplicas(mgr, o.SystemNamespace, host+" "+o.WebhookAddr)
}

func newRegistration(
	mgr manager.Manager, settings registration.Settings,
	loader *rules.Loader, served *catalog.Catalog, cluster *refs.Cluster, keeper *certs.Keeper, s *server,
) (*registration.Reconciler, error) {
	return registration.NewReconciler(mgr, registration.Inputs{
		Settings: settings, Rules: loader, Catalog: served, Cluster: cluster, Certs: keeper, Serving: s.serving,
	})
}
