package operations

import (
	"io"
	"math/rand/v2"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"dragnet/test/harness"
)

// endpointLag is how often the proxy asks its replicas whether they are ready.
const endpointLag = 200 * time.Millisecond

// proxy stands in for a Service: it learns of readiness late, pins each connection to one replica, and
// never retries.
type proxy struct {
	net.Listener
	mu    sync.Mutex
	ready []*harness.Replica
}

func newProxy(t *testing.T) *proxy {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	p := &proxy{Listener: listener}
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go p.forward(conn)
		}
	}()
	return p
}

// add sends connections to r until it is first found unready.
func (p *proxy) add(t *testing.T, r *harness.Replica) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ready = append(p.ready, r)
	go func() {
		for r.Probe(t.Context()) == nil {
			time.Sleep(endpointLag)
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		p.ready = slices.DeleteFunc(p.ready, func(other *harness.Replica) bool { return other == r })
	}()
}

func (p *proxy) replicas() []*harness.Replica {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.ready)
}

func (p *proxy) forward(client net.Conn) {
	defer client.Close()
	ready := p.replicas()
	if len(ready) == 0 {
		return
	}
	server, err := net.Dial("tcp", ready[rand.IntN(len(ready))].WebhookAddr)
	if err != nil {
		return
	}
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, client)
	}()
	_, _ = io.Copy(client, server)
}
