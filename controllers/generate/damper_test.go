package generate

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// loop makes changes at one moment until they are held, and returns how many were let through.
func loop(d *damper, now time.Time) (allowed int) {
	for d.allow(now) {
		allowed++
	}
	return allowed
}

func TestTheDamperLetsOneChangeASecondThrough(t *testing.T) {
	var d damper
	for now, i := time.Now(), 0; i < 1000; now, i = now.Add(time.Second), i+1 {
		require.True(t, d.allow(now))
	}
}

func TestTheDamperHoldsALoopForLongerEachTime(t *testing.T) {
	var d damper
	var pauses []int
	now := time.Now()
	assert.Equal(t, changeBurst, loop(&d, now))
	for range 11 {
		pauses = append(pauses, int(d.until.Sub(now).Seconds()))
		assert.False(t, d.allow(d.until.Add(-time.Millisecond)))
		now = d.until
		assert.Positive(t, loop(&d, now))
	}
	assert.Equal(t, []int{10, 20, 40, 80, 160, 320, 640, 1280, 2560, 3600, 3600}, pauses)

	// After a calm, it is another loop.
	now = d.until.Add(2 * time.Minute)
	assert.Equal(t, changeBurst, loop(&d, now))
	assert.Equal(t, firstPause, d.until.Sub(now))
}
