package cli

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/klog/v2"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/log/zap"

	"dragnet/app/operator"
	"dragnet/app/webapp"
	"dragnet/controllers/certs"
)

type serveOptions struct {
	operator.Options
	settings               settings
	runOperator, runWebapp bool
	webappAddr, webhookURL string
	devLog                 bool
}

func newServeCommand() *cobra.Command {
	var o serveOptions
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the admission webhook and the HTTP API",
		Long: `Run the operator (the admission webhook and its controllers), the HTTP API, or both.
Both run if neither --operator nor --webapp is given. The HTTP API alone needs no cluster.`,
		Example: `  # The HTTP API, with the playground at http://127.0.0.1:8081/
  dragnet serve --webapp

  # The operator, beside a local API server
  dragnet serve --operator --webhook-addr 127.0.0.1:9443 --webhook-url https://127.0.0.1:9443`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := o.complete(cmd); err != nil {
				return err
			}
			log := zap.New(zap.UseDevMode(o.devLog), zap.WriteTo(cmd.ErrOrStderr()))
			ctrllog.SetLogger(log)
			klog.SetLogger(log)
			return failed(o.run(cmd.Context(), log))
		},
	}
	f := cmd.Flags()
	f.BoolVar(&o.runOperator, "operator", false, "run the admission webhook and the controllers")
	f.BoolVar(&o.runWebapp, "webapp", false, "run the HTTP API and the playground")
	f.StringVar(&o.webappAddr, "webapp-addr", "127.0.0.1:8081", "address of the HTTP API, which has no authentication")
	f.StringVar(&o.WebhookAddr, "webhook-addr", ":9443", "address of the admission webhook")
	f.StringVar(&o.webhookURL, "webhook-url", "", "base URL to register instead of the Service, to run outside the cluster")
	f.StringVar(&o.MetricsAddr, "operator-metrics-addr", ":8082", "address of /metrics, or 0 for none")
	f.StringVar(&o.ProbeAddr, "operator-health-probe-addr", ":8083", "address of /healthz and /readyz, or 0 for none")
	addKubeconfigFlag(cmd, &o.Kubeconfig)
	o.settings.addFlags(cmd)
	f.DurationVar(&o.ShutdownDelay, "shutdown-delay", 5*time.Second,
		"after SIGTERM, answer until no request has come for this long, and at most three times as long")
	f.DurationVar(&o.CertificateOverlap, "certificate-overlap", 2*time.Minute, "how long the old CA stays registered beside a new one")
	f.StringVar(&o.CertificateSecret, "certificate-secret", "", "a TLS Secret in the system namespace to serve, instead of issuing one")
	f.DurationVar(&o.ReportInterval, "report-interval", 10*time.Minute,
		"how often stored objects are judged for reports, or 0 for no reports")
	f.BoolVar(&o.LeaderElection, "enable-leader-election", false, "let one of several replicas write statuses and the registration")
	f.BoolVar(&o.devLog, "enable-dev-mode-log", false, "log in detail, as text instead of JSON")
	return cmd
}

// complete checks the flags, and fills in what follows from them.
func (o *serveOptions) complete(cmd *cobra.Command) error {
	if !o.runOperator && !o.runWebapp {
		o.runOperator, o.runWebapp = true, true
	}
	errs := []error{
		checkAddress("--webapp-addr", o.webappAddr),
		checkAddress("--webhook-addr", o.WebhookAddr),
		o.settings.complete(cmd),
	}
	o.Settings = o.settings.Settings
	if o.ShutdownDelay < 0 {
		errs = append(errs, errors.New("--shutdown-delay must not be negative"))
	}
	if o.ReportInterval != 0 && o.ReportInterval < time.Second {
		errs = append(errs, errors.New("--report-interval must be at least 1s, or 0 for no reports"))
	}
	if o.CertificateOverlap < time.Second {
		errs = append(errs, errors.New("--certificate-overlap must be at least 1s"))
	}
	if name := o.CertificateSecret; name == certs.SecretName {
		errs = append(errs, fmt.Errorf("--certificate-secret: %s is Dragnet's own Secret; choose another name", name))
	} else if name != "" && len(validation.IsDNS1123Subdomain(name)) > 0 {
		errs = append(errs, fmt.Errorf("--certificate-secret: %q is not a valid name for a Secret", name))
	}
	if o.MetricsAddr != "0" {
		errs = append(errs, checkAddress("--operator-metrics-addr", o.MetricsAddr))
	}
	if o.ProbeAddr != "0" {
		errs = append(errs, checkAddress("--operator-health-probe-addr", o.ProbeAddr))
	}
	if o.webhookURL != "" {
		var err error
		o.WebhookURL, err = parseWebhookURL(o.webhookURL)
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

func checkAddress(flag, address string) error {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return fmt.Errorf("%s: %q is not HOST:PORT or :PORT", flag, address)
	}
	return nil
}

// parseWebhookURL accepts what the API server does.
func parseWebhookURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme != "https" || u.Hostname() == "" || u.User != nil || strings.ContainsAny(text, "?#") {
		return nil, errors.New("--webhook-url must be https://HOST[:PORT], with no user, query or fragment")
	}
	return u, nil
}

// run returns when ctx ends or either part fails.
func (o *serveOptions) run(ctx context.Context, log logr.Logger) error {
	tuneMemoryForServer()
	parts, ctx := errgroup.WithContext(ctx)
	if o.runOperator {
		parts.Go(func() error { return operator.Run(ctx, o.Options, log) })
	}
	if o.runWebapp {
		parts.Go(func() error { return webapp.New(log.WithName("webapp"), o.Settings).Run(ctx, o.webappAddr) })
	}
	return parts.Wait()
}
