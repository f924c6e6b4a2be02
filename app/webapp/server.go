// Package webapp serves the HTTP API and the playground. It never reads a cluster.
package webapp

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"runtime/debug"
	"sync"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/go-logr/logr"
	"golang.org/x/sync/semaphore"

	"dragnet/app/bodylimit"
	"dragnet/core/engine"
)

// The timeouts keep a slow or silent client from holding a connection, or a dry run's reservation of
// memory, for ever.
const (
	headerTimeout = 5 * time.Second
	readTimeout   = 30 * time.Second
	writeTimeout  = readTimeout + runTimeout + 10*time.Second
	idleTimeout   = 2 * time.Minute
)

// stopTimeout leaves most of a Pod's 30 seconds of grace to the webhook.
const stopTimeout = 5 * time.Second

// Server is the HTTP API.
type Server struct {
	log      logr.Logger
	settings engine.Settings
	router   *gin.Engine
	limiter  *bodylimit.Limiter
	examples func() ([]example, error)
	// expanding is held for a YAML document that may have aliases, until they are counted. A few lines
	// of them can take 50 MiB, for which there is no room 8 times.
	expanding sync.Mutex
	// answering is held for a large answer.
	answering *semaphore.Weighted
}

// New returns a server that judges as an installation with these settings would.
func New(log logr.Logger, settings engine.Settings) *Server {
	gin.SetMode(gin.ReleaseMode) // the only way to keep gin off standard output
	s := &Server{log: log, settings: settings, router: gin.New(), limiter: bodylimit.New(limits), answering: semaphore.NewWeighted(1)}
	s.examples = sync.OnceValues(func() ([]example, error) { return readExamples(settings.SystemNamespace) })

	s.router.Use(gin.CustomRecoveryWithWriter(io.Discard, func(c *gin.Context, cause any) {
		log.Error(fmt.Errorf("%v", cause), "The HTTP API failed", "stack", string(debug.Stack()))
		refuse(c, http.StatusInternalServerError, "internal error")
	}))
	s.router.Use(func(c *gin.Context) { c.Header("X-Content-Type-Options", "nosniff") })
	s.router.HandleMethodNotAllowed = true
	s.router.NoMethod(func(c *gin.Context) {
		refuse(c, http.StatusMethodNotAllowed, "the method must be one of "+c.Writer.Header().Get("Allow"))
	})
	s.router.NoRoute(noSuchPath)
	s.router.Match([]string{http.MethodPut, http.MethodPost}, dryRunPath, s.limited(s.dryRun))
	s.router.POST(textPath, s.limited(s.dryRunText))
	s.router.POST(completePath, s.limited(s.complete))
	s.router.POST(convertPath, s.limited(s.convert))
	s.router.GET(examplesPath, s.listExamples)
	s.routePage()
	return s
}

// Handler returns the API's handler.
func (s *Server) Handler() http.Handler { return bodylimit.Drain(s.router) }

// Run serves at addr until ctx ends, and then lets the requests under way finish.
func (s *Server) Run(ctx context.Context, addr string) error {
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return fmt.Errorf("HTTP API: %w", err)
	}
	s.log.Info("Serving the HTTP API", "address", listener.Addr().String(), "playground", "http://"+listener.Addr().String()+"/")
	server := &http.Server{
		Handler:           s.Handler(),
		ReadHeaderTimeout: headerTimeout,
		ReadTimeout:       readTimeout,
		WriteTimeout:      writeTimeout,
		IdleTimeout:       idleTimeout,
	}
	ended := make(chan error, 1)
	go func() { ended <- server.Serve(listener) }()
	select {
	case err := <-ended:
		return fmt.Errorf("HTTP API: %w", err)
	case <-ctx.Done():
	}

	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), stopTimeout)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

func noSuchPath(c *gin.Context) {
	refuse(c, http.StatusNotFound, "no such path: the API is at "+dryRunPath+", and /openapi.yaml describes it")
}

func refuse(c *gin.Context, status int, message string) {
	c.AbortWithStatusPureJSON(status, gin.H{"error": message})
}
