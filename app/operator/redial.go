package operator

import (
	"errors"
	"net"
	"net/http"
	"time"
)

// redialInterval is cheap, as a refused connection costs an API server nothing.
const redialInterval = 500 * time.Millisecond

// redial keeps trying to open a watch while no API server can be reached. Left to itself an informer
// backs off for up to a minute, and for that long after an outage a replica would answer by old rules.
type redial struct{ next http.RoundTripper }

func (d redial) RoundTrip(r *http.Request) (*http.Response, error) {
	for {
		response, err := d.next.RoundTrip(r)
		if failure, ok := errors.AsType[*net.OpError](err); !ok || failure.Op != "dial" || r.URL.Query().Get("watch") != "true" {
			return response, err
		}
		select {
		case <-time.After(redialInterval):
		case <-r.Context().Done():
			return nil, err
		}
	}
}

// WrappedRoundTripper lets client-go reach the transport, to close its connections.
func (d redial) WrappedRoundTripper() http.RoundTripper { return d.next }
