package generate

import (
	"time"

	"golang.org/x/time/rate"
)

const (
	// What is desired for one object may change this often at once, and then once a second. A rule that depends
	// on its own output, or on another's, changes it as fast as the API server answers.
	changeBurst = 20
	firstPause  = 10 * time.Second
	maxPause    = time.Hour
)

// loopBackoff breaks the loops in which writing an object changes what is desired.
type loopBackoff struct {
	changes *rate.Limiter
	pause   time.Duration
	until   time.Time
}

// allow reports whether one more change may take effect now. If not, none may before b.until.
func (b *loopBackoff) allow(now time.Time) bool {
	if b.changes == nil {
		b.changes = rate.NewLimiter(1, changeBurst)
	}
	if now.Before(b.until) {
		return false
	}
	if b.changes.AllowN(now, 1) {
		return true
	}
	// The same loop would have resumed as soon as the last pause ended.
	if now.Sub(b.until) > time.Minute {
		b.pause = 0
	}
	b.pause = min(max(2*b.pause, firstPause), maxPause)
	b.until = now.Add(b.pause)
	return false
}
