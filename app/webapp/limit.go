package webapp

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/gin-gonic/gin"
	"golang.org/x/sync/semaphore"

	"dragnet/app/bodylimit"
	"dragnet/core/doc"
)

// The API may share its process with the webhook, which must not run out of memory for its sake.
const (
	// maxBody holds the largest object that an API server takes (3 MiB), its old copy, and 10,000 rules.
	maxBody = 16 << 20
	// maxWeight bounds the compiled rules of a dry run to some 50 MiB; 10,000 ordinary ones weigh half of it.
	maxWeight = 1_000_000
	// largeAnswer is the size of objects and patches from which answers are written one at a time. An answer
	// holds each value three times, and escapes can make it six times as long.
	largeAnswer = 256 << 10
	// maxKeptSize bounds each of two things that are kept while many objects are judged: the patched Namespaces, Nodes and
	// CRDs among them, and the generated objects.
	maxKeptSize = 16 << 20
	// runTimeout is the longest that an API server would wait for a webhook.
	runTimeout = 30 * time.Second
)

// limits lets 8 dry runs go on at once, since each may work out some 30 MiB from a small request. The
// patience lets a burst of small ones through, and is still a quick refusal.
var limits = bodylimit.Limits{
	MaxBytes:       maxBody,
	TotalBytes:     32 << 20,
	MinReservation: 4 << 20,
	MaxValues:      500_000,
	UncountedBytes: -1,
	MaxWait:        500 * time.Millisecond,
}

// job is a request that has been let in. Its context ends after runTimeout.
type job struct {
	c           *gin.Context
	ctx         context.Context
	body        []byte
	reservation *bodylimit.Reservation
	turn        *semaphore.Weighted
}

// takeTurn waits for turns until the job's context ends. The job holds its turn until it is answered.
func (j *job) takeTurn(turns *semaphore.Weighted) {
	if turns.Acquire(j.ctx, 1) == nil {
		j.turn = turns
	}
}

// timedOut refuses the job if its time is up.
func (j *job) timedOut() bool {
	if j.ctx.Err() == nil {
		return false
	}
	refuse(j.c, http.StatusServiceUnavailable, fmt.Sprintf("the dry run took longer than the limit of %v", runTimeout))
	return true
}

func (j *job) endTurn() {
	if j.turn != nil {
		j.turn.Release(1)
	}
}

// limited serves the requests that are within the limits.
func (s *Server) limited(serve func(*job)) gin.HandlerFunc {
	return func(c *gin.Context) {
		var body bytes.Buffer
		reservation, refusal := s.limiter.Read(c.Writer, c.Request, &body)
		defer reservation.Release()
		if refusal != nil {
			refuse(c, refusal.Status, refusal.Message)
			return
		}
		ctx, cancel := context.WithTimeout(c.Request.Context(), runTimeout)
		defer cancel()
		j := &job{c: c, ctx: ctx, body: body.Bytes(), reservation: &reservation}
		defer j.endTurn()
		serve(j)
	}
}

// bytesPerValue is the memory that the limiter's limit on values reckons with.
const bytesPerValue = 100

// textCost bounds, in values, the memory of parsing a YAML text, but for what aliases add. Each mark of
// punctuation begins at most a key and its value, whose nodes take as much as four JSON values, beside
// the value itself. The parser also keeps some five copies of the text, and an index of its lines.
func textCost(text string) int {
	values := 5*len(text)/bytesPerValue + strings.Count(text, "\n")
	for _, mark := range []string{":", "-", ",", "[", "{", "?"} {
		values += 5 * strings.Count(text, mark)
	}
	return values
}

// valueCost is the memory of a parsed document, in values.
func valueCost(v *doc.Value) int { return v.Count() + v.Size()/bytesPerValue }
