package operator

import (
	"errors"
	"fmt"

	"github.com/go-logr/logr"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"dragnet/controllers/certs"
	"dragnet/controllers/registration"
	"dragnet/controllers/rules"
)

func newManager(o Options, log logr.Logger) (manager.Manager, error) {
	config, err := loadConfig(o.Kubeconfig)
	if err != nil {
		return nil, err
	}
	scheme := runtime.NewScheme()
	types := runtime.NewSchemeBuilder(corev1.AddToScheme, rbacv1.AddToScheme, admissionv1.AddToScheme, rules.AddToScheme)
	if err := types.AddToScheme(scheme); err != nil {
		return nil, err
	}
	mgr, err := manager.New(config, manager.Options{
		Scheme:                        scheme,
		Logger:                        log,
		Cache:                         cacheOptions(o, log),
		Metrics:                       metrics.Options{BindAddress: o.MetricsAddr},
		HealthProbeBindAddress:        o.ProbeAddr,
		LeaderElection:                o.LeaderElection,
		LeaderElectionID:              registration.Name,
		LeaderElectionNamespace:       o.SystemNamespace,
		LeaderElectionReleaseOnCancel: true,
	})
	if err != nil {
		return nil, fmt.Errorf("set up the operator for %s: %w", config.Host, err)
	}
	return mgr, nil
}

func loadConfig(kubeconfig string) (*rest.Config, error) {
	sources := clientcmd.NewDefaultClientConfigLoadingRules()
	sources.ExplicitPath = kubeconfig
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(sources, &clientcmd.ConfigOverrides{}).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no cluster is configured: set --kubeconfig or $KUBECONFIG, or run the HTTP API alone with --webapp")
	}
	if err != nil {
		return nil, fmt.Errorf("read the kubeconfig: %w", err)
	}
	// Admission requests wait on some calls, so the client must not queue them. The API server's own
	// priority and fairness protects it.
	config.QPS = -1
	return config, nil
}

func newKeeper(mgr manager.Manager, settings registration.Settings) (*certs.Keeper, error) {
	return certs.NewKeeper(mgr, settings.SystemNamespace, settings.Host())
}
