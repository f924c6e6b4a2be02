package engine_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"dragnet/core/doc"
	"dragnet/core/engine"
)

// panicking stands for any fault in the engine or below it.
type panicking struct {
	cluster
	inOptOut bool
}

func (*panicking) Namespace(context.Context, string) (*doc.Value, error) { panic("boom") }

func (p *panicking) OptedOut(string) bool {
	if p.inOptOut {
		panic("boom")
	}
	return false
}

func TestAPanicFollowsTheFailurePolicy(t *testing.T) {
	// Two rules with one select make the index run it.
	const match = `match: [{select: $.syntheticRefs.namespace.metadata.name, matchValue: a}]`
	rules := rulesOf(t, `{type: Reject, `+match+`}`, `{type: Reject, failurePolicy: Ignore, `+match+`}`)
	for _, inOptOut := range []bool{false, true} {
		req := create(t, configMap)
		req.Cluster = &panicking{inOptOut: inOptOut}
		result := engine.Evaluate(t.Context(), rules, req)
		assert.Equal(t, []string{`team/r0: "could not be evaluated: internal error: boom"`}, result.Rejections)
		assert.Equal(t, []string{"ModRule team/r1 was skipped: internal error: boom"}, result.Warnings)
	}
}

func TestTheClockIsPassedIn(t *testing.T) {
	rules := rulesOf(t, `{type: Reject, rejectMessage: '{{ now | date "2006-01-02" }}',
		exceptions: [{match: [{select: $.kind}], reason: r, until: '2001-02-03'}]}`)
	req := create(t, configMap)
	req.Now = time.Date(2001, 2, 2, 23, 59, 59, 0, time.UTC)
	assert.Empty(t, engine.Evaluate(t.Context(), rules, req).Rejections)
	req.Now = req.Now.Add(time.Second)
	assert.Equal(t, []string{`team/r0: "2001-02-03"`}, engine.Evaluate(t.Context(), rules, req).Rejections)
}
