//go:build wireinject

package operator

import (
	"github.com/go-logr/logr"
	"github.com/google/wire"

	"dragnet/app/operator/rulehook"
	"dragnet/controllers/cluster"
	"dragnet/controllers/generate"
	"dragnet/controllers/reports"
	"dragnet/controllers/rules"
	"dragnet/core/engine"
)

var providers = wire.NewSet(
	wire.FieldsOf(new(Options), "Settings"), newConfig, newElection, newManager, newKeeper, newReadiness, newServer, newRoutes,
	newStore, newReplicas, newRights, rules.NewLoader, rules.NewStatusWriter, newSettings, newRegistration,
	cluster.New, wire.Bind(new(engine.Cluster), new(*cluster.Cluster)),
	generate.New, wire.Bind(new(rules.Generator), new(*generate.Controller)),
	reports.New, newReportOptions, wire.Bind(new(rules.Reporter), new(*reports.Controller)),
	rulehook.New, newAdmissionOptions, newImages, newObserver, wire.Struct(new(operator), "*"),
)

func newOperator(Options, logr.Logger) (*operator, error) {
	panic(wire.Build(providers))
}
