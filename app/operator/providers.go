package operator

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"os"

	"github.com/go-logr/logr"
	"github.com/prometheus/client_golang/prometheus"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"
	authorization "k8s.io/client-go/kubernetes/typed/authorization/v1"
	core "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"dragnet/app/operator/modrulehook"
	"dragnet/app/operator/rulehook"
	"dragnet/app/operator/telemetry"
	"dragnet/controllers/certs"
	"dragnet/controllers/cluster"
	"dragnet/controllers/images"
	"dragnet/controllers/leader"
	"dragnet/controllers/registration"
	"dragnet/controllers/reports"
	"dragnet/controllers/rights"
	"dragnet/controllers/rules"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/store"
)

func newConfig(o Options) (*rest.Config, error) {
	config, err := cluster.LoadConfig(o.Kubeconfig, "")
	if err == nil {
		config.Wrap(leader.Fence)
		config.Wrap(func(next http.RoundTripper) http.RoundTripper { return redial{next} })
	}
	return config, err
}

func newElection(o Options, config *rest.Config) (*leader.Election, error) {
	if !o.LeaderElection {
		return leader.WithoutLease(), nil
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
		Metrics:                metricsserver.Options{BindAddress: o.MetricsAddr},
		HealthProbeBindAddress: o.ProbeAddr,
	})
	if err != nil {
		return nil, fmt.Errorf("set up the operator for %s: %w", config.Host, err)
	}
	return election.Manager(mgr), nil
}

func newKeeper(o Options, mgr manager.Manager, settings registration.Settings) (*certs.Keeper, error) {
	return certs.NewKeeper(mgr, certs.Settings{
		SystemNamespace: o.SystemNamespace, Host: settings.Host(), Configurations: registration.Name, Overlap: o.CertificateOverlap,
		Source: o.CertificateSecret,
	})
}

func newAdmissionOptions(o Options, observer *telemetry.Observer, known *cluster.Cluster, registries *images.Client) rulehook.Options {
	return rulehook.Options{DefaultFailurePolicy: o.DefaultFailurePolicy, Observer: observer, Workloads: known, Images: registries}
}

func newImages(o Options, known *cluster.Cluster) (*images.Client, error) {
	registries := images.New(images.PullSecrets(func(ctx context.Context, name string) (*doc.Value, error) {
		return known.PullSecret(ctx, o.SystemNamespace, name)
	}))
	return registries, metrics.Registry.Register(prometheus.NewCounterFunc(prometheus.CounterOpts{
		Name: "dragnet_image_verifications_total", Help: "Times that the signatures of a digest were fetched and checked.",
	}, func() float64 { return float64(registries.Verifications()) }))
}

func newReportOptions(o Options, registries *images.Client) reports.Options {
	return reports.Options{Settings: o.Settings, Interval: o.ReportInterval, Images: registries}
}

func newStore(o Options) *store.Store { return store.New(o.SystemNamespace) }

func newSettings(o Options) registration.Settings {
	return registration.Settings{
		Settings: o.Settings, URL: o.WebhookURL, ListenAddress: o.WebhookAddr,
		Paths: registration.Paths{
			Mutate: rulehook.MutatePath, Validate: rulehook.ValidatePath, CriticalWorkload: rulehook.CriticalWorkloadPath,
			ModRule: modrulehook.ModRulePath, Author: modrulehook.AuthorPath,
			Binding: modrulehook.BindingPath, OptOut: modrulehook.OptOutPath,
		},
	}
}

func newRights(mgr manager.Manager, known *cluster.Cluster) (rights.Checker, error) {
	api, err := authorization.NewForConfigAndClient(mgr.GetConfig(), mgr.GetHTTPClient())
	if err != nil {
		return rights.Checker{}, err
	}
	return rights.Checker{Reviews: api.SubjectAccessReviews(), Kinds: known.Kinds}, nil
}

// routes holds the handlers that run no rules, by path.
type routes map[string]http.Handler

func newRoutes(mgr manager.Manager, settings engine.Settings, checker rights.Checker, loader *rules.Loader, stored *store.Store) routes {
	validator := modrulehook.Validator{Settings: settings, Rights: checker, Loader: loader, Rules: stored}
	recorder := validator
	recorder.RecordAuthor = true
	return routes{
		modrulehook.ModRulePath: &admission.Webhook{Handler: validator},
		modrulehook.AuthorPath:  &admission.Webhook{Handler: recorder},
		modrulehook.BindingPath: &admission.Webhook{Handler: modrulehook.PodBinder{Live: mgr.GetAPIReader(), Writer: mgr.GetClient()}},
		modrulehook.OptOutPath:  modrulehook.OptOutGuard(checker, settings.SystemNamespace),
	}
}

func newReplicas(o Options, mgr manager.Manager) (*rules.Replicas, error) {
	host, err := os.Hostname()
	if err != nil {
		return nil, err
	}
	return rules.NewReplicas(mgr, o.SystemNamespace, host+" "+o.WebhookAddr)
}

func newRegistration(
	mgr manager.Manager, settings registration.Settings,
	loader *rules.Loader, known *cluster.Cluster, keeper *certs.Keeper, s *server,
) (*registration.Reconciler, error) {
	return registration.NewReconciler(mgr, registration.Inputs{
		Settings: settings, Rules: loader, Cluster: known, Certs: keeper, Serving: s.serving,
	})
}

// newObserver also registers the metrics of the replica itself.
func newObserver(
	mgr manager.Manager, rules *store.Store, known *cluster.Cluster, keeper *certs.Keeper, election *leader.Election,
) (*telemetry.Observer, error) {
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
		mgr.Add(leader.OnEveryReplica(func(ctx context.Context) {
			observer.Run(ctx, &core.EventSinkImpl{Interface: api.Events("")}, known, mgr.GetLogger().WithName("admission"))
		})),
	)
}
