package webapp

import (
	"bytes"
	"context"
	"time"

	"github.com/gin-gonic/gin"

	"dragnet/app/intake"
)

// The API may share its process with the webhook, which must not run out of memory for its sake.
const (
	// maxBody holds the largest object that an API server takes (3 MiB), its old copy, and 10,000 rules.
	maxBody = 16 << 20
	// maxWeight bounds the compiled rules of a dry run to some 50 MiB; 10,000 ordinary ones weigh half of it.
	maxWeight = 1_000_000
	// runTimeout is the longest that an API server would wait for a webhook.
	runTimeout = 30 * time.Second
)

// limits lets 8 dry runs go on at once, since each may work out some 30 MiB from a small request. The
// patience lets a burst of small ones through, and is still a quick refusal.
var limits = intake.Limits{MaxBytes: maxBody, TotalBytes: 32 << 20, MinShare: 4 << 20, MaxValues: 500_000, Free: -1, Patience: 500 * time.Millisecond}

// job is a request that has been let in. Its context ends after runTimeout.
type job struct {
	c     *gin.Context
	ctx   context.Context
	body  []byte
	share *intake.Share
}

// limited serves the requests that are within the limits.
func (s *Server) limited(serve func(*job)) gin.HandlerFunc {
	return func(c *gin.Context) {
		var body bytes.Buffer
		share, refusal := s.gate.Read(c.Writer, c.Request, &body)
		defer share.Release()
		if refusal != nil {
			refuse(c, refusal.Status, refusal.Message)
			return
		}
		ctx, cancel := context.WithTimeout(c.Request.Context(), runTimeout)
		defer cancel()
		serve(&job{c, ctx, body.Bytes(), &share})
	}
}
