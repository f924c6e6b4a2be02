// Package operator puts together what runs in a cluster: the webhook server and the controllers.
package operator

import (
	"context"
	"net/url"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"dragnet/api/v1beta1"
	"dragnet/controllers/rules"
)

// Options configures the operator. An address of "0" turns the metrics or the probes off.
type Options struct {
	// Kubeconfig is a path. If it is empty, $KUBECONFIG, ~/.kube/config or the Pod's account is used.
	Kubeconfig      string
	SystemNamespace string
	// ManagedNamespaces, unless empty, are the only ones that rules apply in. IgnoredNamespaces is then empty.
	ManagedNamespaces, IgnoredNamespaces []string
	// DefaultFailurePolicy is that of rules which state none.
	DefaultFailurePolicy v1beta1.FailurePolicy
	LeaderElection       bool
	// ShutdownDelay is how long the webhook goes on answering after Run's context ends.
	ShutdownDelay time.Duration
	// CertificateOverlap is how long the old CA stays registered beside a new one.
	CertificateOverlap time.Duration

	WebhookAddr, MetricsAddr, ProbeAddr string
	// WebhookURL is registered instead of the Service, if it is not nil.
	WebhookURL *url.URL
}

// Run serves until ctx ends.
func Run(ctx context.Context, options Options, log logr.Logger) error {
	o, err := newOperator(options, log)
	if err != nil {
		return err
	}
	return o.Manager.Start(ctx)
}

// operator is the root of the injector's graph. Each part adds itself to the manager when it is made,
// and the status writer depends on all the others.
type operator struct {
	Manager manager.Manager
	Status  *rules.StatusWriter
}
