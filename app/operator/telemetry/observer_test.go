package telemetry

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/core/engine"
	"dragnet/core/rule"
	"dragnet/core/store"
	"dragnet/core/yamldoc"
)

// observed returns an Observer of n rules, and a result in which each has the status.
func observed(t testing.TB, n int, ruleType v1beta1.RuleType, status engine.Status) (*Observer, *engine.Result) {
	object, err := yamldoc.Parse(`{kind: Secret, metadata: {name: "a\nb"}}`)
	require.NoError(t, err)
	rules, result := store.New("system"), &engine.Result{Input: object}
	compiled := make([]*rule.Rule, n)
	for i := range n {
		r, errs := rule.Load(fmt.Appendf(nil, `{"apiVersion": "api.kubemod.io/v1beta1", "kind": "ModRule",
			"metadata": {"namespace": "shop", "name": "r%d"}, "spec": {"type": "Reject", "match": [{"select": "$.kind"}]}}`, i),
			v1beta1.DefaultSystemNamespace, nil)
		require.Empty(t, errs)
		compiled[i] = r
		result.Outcomes = append(result.Outcomes, engine.Outcome{Rule: r, Type: ruleType, Status: status, Reason: "hunter2"})
	}
	rules.Put(compiled...)
	return NewObserver(rules), result
}

// outcomes returns the counts by "outcome/rule/namespace".
func outcomes(t *testing.T, o *Observer) map[string]float64 {
	registry := prometheus.NewPedanticRegistry()
	require.NoError(t, registry.Register(o))
	families, err := registry.Gather()
	require.NoError(t, err)
	counts := map[string]float64{}
	for _, family := range families {
		for _, m := range family.GetMetric() {
			if l := m.GetLabel(); family.GetName() == "dragnet_rule_outcomes_total" {
				counts[strings.Join([]string{l[0].GetValue(), l[1].GetValue(), l[2].GetValue()}, "/")] = m.GetCounter().GetValue()
			}
		}
	}
	return counts
}

func TestARejectRuleCountsOnceForBothCalls(t *testing.T) {
	o, result := observed(t, 1, v1beta1.TypeReject, engine.Failed)
	o.Observe(&engine.Request{}, result, 0)
	o.Observe(&engine.Request{RejectOnly: true}, result, 0)
	assert.Equal(t, map[string]float64{"failed/r0/shop": 1}, outcomes(t, o))
	assert.Len(t, o.notices, 1)
}

func TestSeriesAndEventsAreBounded(t *testing.T) {
	o, result := observed(t, maxRules+7, v1beta1.TypePatch, engine.Failed)
	o.Observe(&engine.Request{}, result, 0)
	counts := outcomes(t, o)
	assert.Len(t, counts, maxRules+1)
	assert.EqualValues(t, 7, counts["failed//"])
	assert.Len(t, o.notices, maxNotices)

	o.rules.Delete("shop", "r0")
	assert.NotContains(t, outcomes(t, o), "failed/r0/shop")
}

func TestANoticeQuotesOnlyTheName(t *testing.T) {
	o, result := observed(t, 1, v1beta1.TypeReject, engine.Rejected)
	for range 100 {
		o.Observe(&engine.Request{Operation: v1beta1.Create, Namespace: "shop", RejectOnly: true}, result, 0)
	}
	require.Len(t, o.notices, ruleEventBurst)
	assert.Equal(t, `CREATE of Secret "a\nb" in "shop"`, (<-o.notices).request)
}

func TestPatchesAreObservedWithoutAllocating(t *testing.T) {
	o, result := observed(t, 4, v1beta1.TypePatch, engine.Patched)
	req := &engine.Request{}
	assert.Zero(t, testing.AllocsPerRun(100, func() { o.Observe(req, result, time.Millisecond) }))
}

func BenchmarkObserveFourPatches(b *testing.B) {
	o, result := observed(b, 4, v1beta1.TypePatch, engine.Patched)
	req := &engine.Request{}
	b.ReportAllocs()
	for b.Loop() {
		o.Observe(req, result, 80*time.Microsecond)
	}
}
