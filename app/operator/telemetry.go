package operator

import (
	"context"
	"errors"
	"math"

	"github.com/prometheus/client_golang/prometheus"
	core "k8s.io/client-go/kubernetes/typed/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"dragnet/app/operator/telemetry"
	"dragnet/controllers/certs"
	"dragnet/controllers/leader"
	"dragnet/core/store"
)

// newObserver also registers the metrics of the replica itself.
func newObserver(mgr manager.Manager, rules *store.Store, keeper *certs.Keeper, election *leader.Election) (*telemetry.Observer, error) {
	api, err := core.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return nil, err
	}
	observer := telemetry.NewObserver(rules)
	gauge := func(name, help string, value func() float64) error {
		return metrics.Registry.Register(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, value))
	}
	return observer, errors.Join(
		metrics.Registry.Register(observer),
		gauge("dragnet_certificate_expiry_timestamp_seconds", "When the certificate that is served expires.", func() float64 {
			if expiry, loaded := keeper.Expiry(); loaded {
				return float64(expiry.Unix())
			}
			return math.NaN() // 0 would fire an expiry alert at each start
		}),
		gauge("dragnet_leader", "1 on the replica that leads.", func() float64 {
			if election.Leading() {
				return 1
			}
			return 0
		}),
		mgr.Add(onEveryReplica(func(ctx context.Context) {
			observer.Run(ctx, &core.EventSinkImpl{Interface: api.Events("")}, mgr.GetLogger().WithName("admission"))
		})),
	)
}

// onEveryReplica is a manager.Runnable that needs no lease.
type onEveryReplica func(context.Context)

func (run onEveryReplica) Start(ctx context.Context) error {
	run(ctx)
	return nil
}

func (onEveryReplica) NeedLeaderElection() bool { return false }
