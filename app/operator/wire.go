//go:build wireinject

package operator

import (
	"github.com/go-logr/logr"
	"github.com/google/wire"

	"dragnet/app/admission"
)

func newOperator(Options, logr.Logger) (*operator, error) {
	panic(wire.Build(
		admitting, newManager, newKeeper, newReadiness, newServer,
		admission.New, wire.Value(admission.Options{}),
		wire.Struct(new(operator), "*"),
	))
}
