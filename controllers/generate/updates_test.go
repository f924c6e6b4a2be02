package generate

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"dragnet/core/doc"
)

func TestAChangeCountsAsAnUpdateUnlessItIsOfTheStatus(t *testing.T) {
	written := time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)
	object := doc.NewObject().With("spec", doc.NewInt(1))
	var w updateWatch
	w.observe(object, written)
	w.observe(object.With("status", doc.NewInt(1)), written)
	assert.Equal(t, written, w.latest)
	w.observe(object.Without("spec"), written)
	assert.True(t, w.latest.After(written))
}
