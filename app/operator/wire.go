//go:build wireinject

package operator

import (
	"github.com/go-logr/logr"
	"github.com/google/wire"

	"dragnet/app/operator/rulehook"
)

var providers = wire.NewSet(
	admitting, newConfig, newElection, newManager, newKeeper, newReadiness, newServer,
	rulehook.New, newAdmissionOptions, newObserver,
	wire.Struct(new(operator), "*"),
)

func newOperator(Options, logr.Logger) (*operator, error) {
	panic(wire.Build(providers))
}
