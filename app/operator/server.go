package operator

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"dragnet/app/admission"
	"dragnet/app/webhooks"
	"dragnet/controllers/certs"
)

const (
	// requestTimeout is the longest that an API server can wait for any webhook. It frees the
	// connections of other clients that stall.
	requestTimeout = 30 * time.Second
	// idleTimeout is above the API server's 90 s, so that it never reuses a connection that is closing.
	idleTimeout = 2 * time.Minute
	// shutdownTimeout lets the reviews in flight use up their registered timeout.
	shutdownTimeout = 10 * time.Second
)

// server is the webhook's HTTPS server. It runs on every replica.
type server struct {
	http     *http.Server
	listener net.Listener
	ready    readiness
	log      logr.Logger
	// serving is closed when the server begins to answer.
	serving chan struct{}
}

func newServer(o Options, mgr manager.Manager, hot *admission.Handler, keeper *certs.Keeper, ready readiness) (*server, error) {
	// Every write in the cluster waits for the first two handlers, so nothing is wrapped around them.
	mux := http.NewServeMux()
	mux.Handle(admission.MutatePath, hot.Mutating())
	mux.Handle(admission.ValidatePath, hot.Validating())
	mux.Handle(webhooks.ModRulePath, webhooks.ModRuleValidator())
	mux.Handle(webhooks.BindingPath, webhooks.PodBinder(mgr.GetAPIReader(), mgr.GetClient()))

	// The API server calls a Service over HTTP/1.1 only.
	var protocols http.Protocols
	protocols.SetHTTP1(true)

	listener, err := net.Listen("tcp", o.WebhookAddr)
	if err != nil {
		return nil, fmt.Errorf("serve the webhook: %w", err)
	}
	log := mgr.GetLogger().WithName("webhook")
	s := &server{listener: listener, ready: ready, log: log, serving: make(chan struct{}), http: &http.Server{
		Handler:      mux,
		Protocols:    &protocols,
		TLSConfig:    &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: keeper.GetCertificate},
		ReadTimeout:  requestTimeout,
		WriteTimeout: requestTimeout,
		IdleTimeout:  idleTimeout,
		ErrorLog:     slog.NewLogLogger(logr.ToSlogHandler(log), slog.LevelInfo),
	}}
	return s, mgr.Add(s)
}

// Start accepts no connection until everything is loaded, so that no request is ever answered as if
// there were no rules. Those that come early wait in the listener's backlog.
func (s *server) Start(ctx context.Context) error {
	if !s.ready.wait(ctx) {
		return s.listener.Close()
	}
	s.log.Info("Serving the webhook", "address", s.listener.Addr().String())
	close(s.serving)
	failed := make(chan error, 1)
	go func() { failed <- s.http.ServeTLS(s.listener, "", "") }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	return s.http.Shutdown(ctx)
}

// NeedLeaderElection implements manager.LeaderElectionRunnable.
func (*server) NeedLeaderElection() bool { return false }
