package generate

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/core/engine"
)

// loop makes changes at one moment until they are held, and returns how many were let through.
func loop(d *loopBackoff, now time.Time) (allowed int) {
	for d.allow(now) {
		allowed++
	}
	return allowed
}

func TestTheBackoffLetsOneChangeASecondThrough(t *testing.T) {
	var d loopBackoff
	for now, i := time.Now(), 0; i < 1000; now, i = now.Add(time.Second), i+1 {
		require.True(t, d.allow(now))
	}
}

func TestTheBackoffHoldsALoopForLongerEachTime(t *testing.T) {
	var d loopBackoff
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

func TestATargetDependsOnWhatItReadByNameOrInAList(t *testing.T) {
	d, ref := dependents{}, func(namespace, name string) engine.Ref {
		return engine.Ref{Kind: "ConfigMap", Namespace: namespace, Name: name}
	}
	byName, byList, everywhere := engine.Ref{Name: "name"}, engine.Ref{Name: "list"}, engine.Ref{Name: "all"}
	d.replace(byName, nil, []engine.Ref{ref("a", "x")})
	d.replace(byList, nil, []engine.Ref{ref("a", "")})
	d.replace(everywhere, nil, []engine.Ref{ref("", "")})
	assert.Equal(t, sets.New(byName, byList, everywhere), d.of(sets.New(ref("a", "x"))))
	assert.Equal(t, sets.New(byList, everywhere), d.of(sets.New(ref("a", "y"))))
	assert.Equal(t, sets.New(everywhere), d.of(sets.New(ref("b", "x"))))
	d.replace(byName, []engine.Ref{ref("a", "x")}, nil)
	assert.Len(t, d, 2)
}
