package operator

import (
	"context"
	"errors"
	"net/http"

	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"dragnet/controllers/certs"
	"dragnet/controllers/refs"
	"dragnet/controllers/rules"
)

// readiness names what a replica must have loaded before it answers. Each channel is closed when it has.
type readiness map[string]<-chan struct{}

// newReadiness also sets up the probes: /readyz?verbose shows what is missing.
func newReadiness(mgr manager.Manager, loader *rules.Loader, cluster *refs.Cluster, keeper *certs.Keeper) (readiness, error) {
	r := readiness{
		"rules":       loader.Loaded(),
		"namespaces":  cluster.NamespacesLoaded(),
		"nodes":       cluster.NodesLoaded(),
		"certificate": keeper.Loaded(),
	}
	err := mgr.AddHealthzCheck("ping", healthz.Ping)
	for name, loaded := range r {
		err = errors.Join(err, mgr.AddReadyzCheck(name, func(*http.Request) error {
			select {
			case <-loaded:
				return nil
			default:
				return errors.New("not loaded yet")
			}
		}))
	}
	return r, err
}

// wait returns false if ctx ends first.
func (r readiness) wait(ctx context.Context) bool {
	for _, loaded := range r {
		select {
		case <-loaded:
		case <-ctx.Done():
			return false
		}
	}
	return true
}
