package bodylimit

import (
	"errors"
	"io"
	"net/http"
	"time"
)

const (
	// drainedByNetHTTP is how much of an unread body net/http takes by itself.
	drainedByNetHTTP = 256 << 10
	// A client gets its answer once it has been silent for maxPause, and in any case after maxDrainTime.
	maxPause     = time.Second
	maxDrainTime = 10 * time.Second
)

// Drain reads and drops what next leaves of a large body. Otherwise the server would close the connection on a client that is
// still sending, and that would report a broken pipe instead of the answer.
func Drain(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A client that asks before it sends gets the refusal instead.
		asksFirst := r.ContentLength >= 0 && r.Header["Expect"] != nil
		if asksFirst || r.ContentLength >= 0 && r.ContentLength < drainedByNetHTTP {
			next.ServeHTTP(w, r)
			return
		}
		unclosable := *r
		unclosable.Body = io.NopCloser(r.Body)
		next.ServeHTTP(w, &unclosable)
		drain(http.NewResponseController(w), r.Body)
	})
}

func drain(connection *http.ResponseController, body io.Reader) {
	buffer := make([]byte, 32<<10)
	var err error
	for start := time.Now(); err == nil && time.Since(start) < maxDrainTime; {
		_ = connection.SetReadDeadline(time.Now().Add(maxPause)) // without it, the server's own timeout holds
		_, err = body.Read(buffer)
	}
	if errors.Is(err, io.EOF) {
		_ = connection.SetReadDeadline(time.Time{}) // the connection goes on to the next request
	}
}
