package operator

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"dragnet/app/bodylimit"
	"dragnet/app/operator/rulehook"
	"dragnet/controllers/certs"
	"dragnet/controllers/cluster"
	"dragnet/controllers/rules"
)

const (
	// requestTimeout is the longest that an API server can wait for any webhook. It frees the
	// connections of other clients that stall.
	requestTimeout = 30 * time.Second
	// idleTimeout is above the API server's 90 s, so that it never reuses a connection that is closing.
	idleTimeout = 2 * time.Minute
	// shutdownTimeout lets the reviews in flight use up their registered timeout.
	shutdownTimeout = 10 * time.Second
	// maxDelays keeps the default drain and shutdownTimeout within a Pod's 30 s of grace.
	maxDelays = 3
)

// server is the webhook's HTTPS server. It runs on every replica.
type server struct {
	http     *http.Server
	listener net.Listener
	ready    readiness
	log      logr.Logger
	// serving is closed when the server begins to answer.
	serving chan struct{}

	delay    time.Duration
	draining atomic.Bool
	// lastCall is when the latest request of the drain came.
	lastCall atomic.Pointer[time.Time]
	// unused has the connections that have had no request yet. Clients keep such spares after a burst.
	unused sync.Map
}

func newServer(
	o Options, mgr manager.Manager, hook *rulehook.Handler, keeper *certs.Keeper, ready readiness, others routes,
) (*server, error) {
	// Every write in the cluster waits for the first two handlers, so they get no middleware.
	mux := http.NewServeMux()
	mux.Handle(rulehook.MutatePath, hook.Mutating())
	mux.Handle(rulehook.ValidatePath, hook.Validating())
	mux.Handle(rulehook.CriticalWorkloadPath, hook.CriticalWorkload())
	for path, handler := range others {
		mux.Handle(path, handler)
	}

	// The API server calls a Service over HTTP/1.1 only.
	var protocols http.Protocols
	protocols.SetHTTP1(true)

	listener, err := net.Listen("tcp", o.WebhookAddr)
	if err != nil {
		return nil, fmt.Errorf("serve the webhook: %w", err)
	}
	log := mgr.GetLogger().WithName("webhook")
	s := &server{listener: listener, ready: ready, delay: o.ShutdownDelay, log: log, serving: make(chan struct{})}
	s.http = &http.Server{
		Handler: bodylimit.Drain(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if s.draining.Load() {
				// Ending a connection with an answer cannot cross with a request, as closing an idle one can.
				w.Header().Set("Connection", "close")
				s.lastCall.Store(new(time.Now()))
			}
			mux.ServeHTTP(w, r)
		})),
		Protocols:    &protocols,
		TLSConfig:    &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: keeper.GetCertificate},
		ReadTimeout:  requestTimeout,
		WriteTimeout: requestTimeout,
		IdleTimeout:  idleTimeout,
		ConnState:    s.track,
		ErrorLog:     slog.NewLogLogger(logr.ToSlogHandler(log), slog.LevelInfo),
	}
	return s, mgr.AddReadyzCheck("shutdown", func(*http.Request) error {
		if s.draining.Load() {
			return errors.New("shutting down")
		}
		return nil
	})
}

func (s *server) track(conn net.Conn, state http.ConnState) {
	if state == http.StateNew {
		s.unused.Store(conn, nil)
	} else if _, ok := s.unused.Load(conn); ok { // unlike Delete, Load takes no lock
		s.unused.Delete(conn)
	}
}

// waitUntilIdle waits until no request has come for the delay. A client that is still working through its pool
// of idle connections could pick one just as it is closed, and an API server does not retry.
func (s *server) waitUntilIdle() {
	end := time.Now().Add(maxDelays * s.delay)
	for wait := s.delay; wait > 0; {
		time.Sleep(wait)
		last := s.lastCall.Load()
		if last == nil {
			return
		}
		wait = min(s.delay-time.Since(*last), time.Until(end))
	}
}

// run accepts no connection until everything is loaded, so that no request is ever answered as if
// there were no rules. Those that come early wait in the listener's backlog. It drains when ctx ends.
func (s *server) run(ctx context.Context) error {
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

	// API servers go on calling until they have seen the endpoint go.
	s.log.Info("Draining the webhook", "delay", s.delay.String())
	s.draining.Store(true)
	s.waitUntilIdle()

	// Shutdown would leave these open for 5 s, and drop the request of a client that then uses one.
	s.http.RegisterOnShutdown(func() {
		for conn := range s.unused.Range {
			_ = conn.(net.Conn).Close()
		}
	})
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	if err := s.http.Shutdown(ctx); err != nil {
		s.log.Info("Cutting off the requests that are still open")
		return s.http.Close()
	}
	return nil
}

// readiness names what a replica must have loaded before it answers. Each channel is closed when it has.
type readiness map[string]<-chan struct{}

// newReadiness also sets up the probes: /readyz?verbose shows what is missing.
func newReadiness(mgr manager.Manager, loader *rules.Loader, known *cluster.Cluster, keeper *certs.Keeper) (readiness, error) {
	r := readiness{
		"rules":       loader.Loaded(),
		"namespaces":  known.Namespaces.Loaded(),
		"nodes":       known.Nodes.Loaded(),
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
