package webapp

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
)

// The API may share its process with the webhook, which must not run out of memory for its sake.
const (
	// maxBody holds the largest object that an API server takes (3 MiB), its old copy, and 10,000 rules.
	maxBody = 16 << 20
	// capacity bounds the bodies of the dry runs under way. Each counts for at least minShare, so
	// there are never more than 32.
	capacity = 32 << 20
	minShare = 1 << 20
	// queueTimeout lets a burst of small requests through, and is still a quick refusal.
	queueTimeout = 500 * time.Millisecond
	// runTimeout is the longest that an API server would wait for a webhook.
	runTimeout = 30 * time.Second
)

// limit bounds the size of a request, and the number that are served at once.
func (s *Server) limit(c *gin.Context) {
	share := c.Request.ContentLength
	if share > maxBody {
		refuseTooLarge(c)
		return
	}
	if share < 0 { // not announced
		share = maxBody
	}
	share = max(share, minShare)

	queue, cancel := context.WithTimeout(c.Request.Context(), queueTimeout)
	defer cancel()
	if s.capacity.Acquire(queue, share) != nil {
		c.Header("Retry-After", "1")
		refuse(c, http.StatusTooManyRequests, "too many dry runs at once: try again in a second")
		return
	}
	defer s.capacity.Release(share)
	c.Request.Body = http.MaxBytesReader(c.Writer, c.Request.Body, maxBody)
	c.Next()
}

func refuseTooLarge(c *gin.Context) {
	refuse(c, http.StatusRequestEntityTooLarge, fmt.Sprintf("the request is larger than the limit of %d MiB", maxBody>>20))
}
