// Package operator puts together what runs in a cluster: the webhook server and the controllers.
package operator

import (
	"context"
	"net/url"
	"time"

	"github.com/go-logr/logr"
	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"dragnet/controllers/leader"
	"dragnet/controllers/rules"
	"dragnet/core/engine"
)

// Options configures the operator. An address of "0" turns the metrics or the probes off.
type Options struct {
	// Kubeconfig is a path. If it is empty, $KUBECONFIG, ~/.kube/config or the Pod's account is used.
	Kubeconfig string
	engine.Settings
	LeaderElection bool
	// ShutdownDelay is how long the webhook goes on answering after Run's context ends.
	ShutdownDelay time.Duration
	// CertificateOverlap is how long the old CA stays registered beside a new one.
	CertificateOverlap time.Duration
	// ReportInterval is the time between two checks of all stored objects. With 0 there are none.
	ReportInterval time.Duration
	// CertificateSecret names the Secret with a supplied certificate. If it is empty, Dragnet issues one.
	CertificateSecret string

	WebhookAddr, MetricsAddr, ProbeAddr string
	// WebhookURL is registered instead of the Service, if it is not nil.
	WebhookURL *url.URL
}

// Run serves until ctx ends. It then hands over the lease and drains the webhook, while the caches and
// the certificate are still kept current.
func Run(ctx context.Context, options Options, log logr.Logger) error {
	o, err := newOperator(options, log)
	if err != nil {
		return err
	}
	parts, ctx := errgroup.WithContext(logr.NewContext(ctx, log))
	untilDrained, drained := context.WithCancel(context.WithoutCancel(ctx))
	parts.Go(func() error { return o.Manager.Start(untilDrained) })
	parts.Go(func() error {
		defer drained()
		return o.Server.run(ctx)
	})
	parts.Go(func() error {
		// A replica that cannot load must not keep the lease from one that can.
		if options.LeaderElection && !o.Ready.wait(ctx) {
			return nil
		}
		return o.Election.Run(ctx)
	})
	return parts.Wait()
}

// operator is the root of the injector's graph. The other parts add themselves to the manager when they
// are made, and the status writer depends on them all.
type operator struct {
	Manager  manager.Manager
	Server   *server
	Ready    readiness
	Election *leader.Election
	Status   *rules.StatusWriter
}
