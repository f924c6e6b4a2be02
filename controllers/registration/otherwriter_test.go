package registration

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAnEndlessWriterIsUndoneLessAndLessOften(t *testing.T) {
	var b restoreBackoff
	now, restores := time.Now(), 0
	for end := now.Add(time.Hour); now.Before(end); {
		wait := b.wait(now)
		if wait == 0 {
			restores++
		}
		assert.LessOrEqual(t, wait, maxRestoreDelay)
		now = now.Add(wait)
	}
	assert.Less(t, restores, 30)
	assert.Zero(t, b.wait(now.Add(quietTime)), "a later edit is undone at once")
}
