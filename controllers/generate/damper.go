package generate

import (
	"time"

	"golang.org/x/time/rate"
)

const (
	// What is wanted for one object may change this often at once, and then once a second. A rule that feeds
	// on its own output, or on another's, changes it as fast as the API server answers.
	changeBurst = 20
	firstPause  = 10 * time.Second
	lastPause   = time.Hour
)

// damper breaks the loops in which writing an object changes what is wanted.
type damper struct {
	changes *rate.Limiter
	pause   time.Duration
	until   time.Time
}

// allow reports whether one more change may take effect now. If not, none may before d.until.
func (d *damper) allow(now time.Time) bool {
	if d.changes == nil {
		d.changes = rate.NewLimiter(1, changeBurst)
	}
	if now.Before(d.until) {
		return false
	}
	if d.changes.AllowN(now, 1) {
		return true
	}
	// A loop resumes as soon as it is let.
	if now.Sub(d.until) > time.Minute {
		d.pause = 0
	}
	d.pause = min(max(2*d.pause, firstPause), lastPause)
	d.until = now.Add(d.pause)
	return false
}
