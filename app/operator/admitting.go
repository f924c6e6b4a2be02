package operator

import (
	"github.com/google/wire"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"dragnet/app/admission"
	"dragnet/app/webhooks"
	"dragnet/controllers/certs"
	"dragnet/controllers/refs"
	"dragnet/controllers/registration"
	"dragnet/controllers/rules"
	"dragnet/core/engine"
	"dragnet/core/store"
)

// admitting provides the rules, what they refer to, their registration and their status.
var admitting = wire.NewSet(
	newStore, newSettings, newRegistration, rules.NewLoader, rules.NewStatusWriter,
	refs.New, wire.Bind(new(engine.Cluster), new(*refs.Cluster)),
)

func newStore(o Options) *store.Store { return store.New(o.SystemNamespace) }

func newSettings(o Options) registration.Settings {
	return registration.Settings{
		SystemNamespace:   o.SystemNamespace,
		IgnoredNamespaces: o.IgnoredNamespaces,
		URL:               o.WebhookURL,
		Paths: registration.Paths{
			Mutate: admission.MutatePath, Validate: admission.ValidatePath,
			ModRule: webhooks.ModRulePath, Binding: webhooks.BindingPath,
		},
	}
}

func newRegistration(mgr manager.Manager, settings registration.Settings, keeper *certs.Keeper, s *server) (*registration.Reconciler, error) {
	return registration.NewReconciler(mgr, settings, keeper, s.serving)
}
