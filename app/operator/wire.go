//go:build wireinject

package operator

import (
	"github.com/go-logr/logr"
	"github.com/google/wire"

	"dragnet/app/admission"
)

func newOperator(Options, logr.Logger) (*operator, error) {
	panic(wire.Build(
		admitting, newConfig, newElection, newManager, newKeeper, newReadiness, newServer,
		admission.New, newAdmissionOptions, newObserver,
		wire.Struct(new(operator), "*"),
	))
}
