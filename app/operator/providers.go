package operator

import (
	"errors"
	"fmt"
	"net/http"

	"github.com/go-logr/logr"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metrics "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"dragnet/app/operator/rulehook"
	"dragnet/app/operator/telemetry"
	"dragnet/controllers/certs"
	"dragnet/controllers/leader"
	"dragnet/controllers/registration"
	"dragnet/controllers/rules"
)

func newConfig(o Options) (*rest.Config, error) {
	config, err := LoadConfig(o.Kubeconfig)
	if err == nil {
		config.Wrap(leader.Fence)
		config.Wrap(func(next http.RoundTripper) http.RoundTripper { return redial{next} })
	}
	return config, err
}

func newElection(o Options, config *rest.Config) (*leader.Election, error) {
	if !o.LeaderElection {
		return leader.Uncontested(), nil
	}
	return leader.New(config, client.ObjectKey{Namespace: o.SystemNamespace, Name: registration.Name})
}

func newManager(o Options, config *rest.Config, election *leader.Election, log logr.Logger) (manager.Manager, error) {
	scheme := runtime.NewScheme()
	types := runtime.NewSchemeBuilder(corev1.AddToScheme, rbacv1.AddToScheme, admissionv1.AddToScheme, rules.AddToScheme)
	if err := types.AddToScheme(scheme); err != nil {
		return nil, err
	}
	mgr, err := manager.New(config, manager.Options{
		Scheme:                 scheme,
		Logger:                 log,
		Cache:                  cacheOptions(o, log),
		Metrics:                metrics.Options{BindAddress: o.MetricsAddr},
		HealthProbeBindAddress: o.ProbeAddr,
	})
	if err != nil {
		return nil, fmt.Errorf("set up the operator for %s: %w", config.Host, err)
	}
	return election.Manager(mgr), nil
}

// LoadConfig finds the cluster as Options.Kubeconfig describes.
func LoadConfig(kubeconfig string) (*rest.Config, error) { return LoadContext(kubeconfig, "") }

// LoadContext is LoadConfig for the context of that name, or for the current one if it is empty.
func LoadContext(kubeconfig, name string) (*rest.Config, error) {
	sources := clientcmd.NewDefaultClientConfigLoadingRules()
	sources.ExplicitPath = kubeconfig
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(sources, &clientcmd.ConfigOverrides{CurrentContext: name}).ClientConfig()
	if clientcmd.IsEmptyConfig(err) {
		return nil, errors.New("no cluster is configured: set --kubeconfig or $KUBECONFIG; the HTTP API (serve --webapp) needs none")
	}
	if err != nil {
		return nil, fmt.Errorf("read the kubeconfig: %w", err)
	}
	// Admission requests wait on some calls, so the client must not queue them. The API server's own
	// priority and fairness protects it.
	config.QPS = -1
	return config, nil
}

func newKeeper(o Options, mgr manager.Manager, settings registration.Settings) (*certs.Keeper, error) {
	return certs.NewKeeper(mgr, certs.Settings{
		SystemNamespace: o.SystemNamespace, Host: settings.Host(), Configurations: registration.Name, Overlap: o.CertificateOverlap,
	})
}

func newAdmissionOptions(o Options, observer *telemetry.Observer) rulehook.Options {
	return rulehook.Options{DefaultFailurePolicy: o.DefaultFailurePolicy, Observer: observer}
}
