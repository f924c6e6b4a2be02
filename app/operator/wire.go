//go:build wireinject

package operator

import (
	"github.com/go-logr/logr"
	"github.com/google/wire"

	"dragnet/app/admission"
	"dragnet/controllers/refs"
	"dragnet/controllers/rules"
	"dragnet/core/engine"
)

func newOperator(Options, logr.Logger) (*operator, error) {
	panic(wire.Build(
		newManager, newStore, newSettings, newKeeper, newReadiness, newServer, newRegistration,
		refs.New, wire.Bind(new(engine.Cluster), new(*refs.Cluster)),
		rules.NewLoader, rules.NewStatusWriter, admission.New, wire.Value(admission.Options{}),
		wire.Struct(new(operator), "*"),
	))
}
