package generate

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/api/v1beta1"
	"dragnet/controllers/cluster"
	"dragnet/controllers/generate/writer"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/kube/marks"
	"dragnet/core/rule"
)

var (
	podRef  = engine.Ref{Kind: "Pod", Namespace: "a", Name: "p"}
	copyKey = outputKey{Kind: "ConfigMap", Namespace: "a", Name: "hunter2"}
)

func newState() *ruleState {
	c := &Controller{tenantQueues: newTenantQueues()}
	r := newRuleState(c, client.ObjectKey{Namespace: "system", Name: "r"}, "uid")
	r.caches, r.kinds = map[cacheKey]*cluster.Cache{{kind: copyKey.GroupKind()}: {}}, kindsOf(nil, kube.BuiltIn())
	return r
}

func wantsCopy(digest string) *target {
	shown := engine.Ref{Kind: "ConfigMap", Namespace: "a", Name: "(hidden 1)"}
	return &target{desired: map[outputKey]desired{copyKey: {&writer.Desired{Digest: digest}, shown}}}
}

// finish plays a worker, and returns the status.
func finish(t *testing.T, r *ruleState, result writer.Result) *v1beta1.GenerateStatus {
	task, enqueued := r.startTask(copyKey)
	r.finishTask(copyKey, enqueued, task, result)
	status, idle := r.count()
	assert.True(t, idle)
	return status
}

func TestARuleThatOnlyCountsForgetsWhatIsGone(t *testing.T) {
	r := newState()
	outputsAfter := func(evaluated *target) int {
		r.commit(map[engine.Ref]*target{podRef: evaluated}, nil, paused)
		r.startTask(copyKey)
		return len(r.outputs)
	}
	assert.Equal(t, 1, outputsAfter(wantsCopy("d")))
	assert.Zero(t, outputsAfter(nil))
}

func TestAnOutputIsRemovedOnlyWhenItsTargetIsKnownNotToWantIt(t *testing.T) {
	for name, c := range map[string]struct {
		now    *target
		mode   mode
		remove bool
	}{
		"no match":                  {nil, active, true},
		"still wanted":              {wantsCopy("d"), active, false},
		"cannot be evaluated":       {&target{failure: "x"}, active, false},
		"left alone":                {&target{exempt: true}, active, false},
		"the rule is blocked":       {nil, repairOnly, false},
		"the rule is being deleted": {&target{exempt: true}, cleanup, true},
	} {
		r := newState()
		r.commit(map[engine.Ref]*target{podRef: c.now}, []outputKey{copyKey}, c.mode)
		task, _ := r.startTask(copyKey)
		assert.Equal(t, c.remove, task.Fate(writer.Provenance{Target: podRef}) == writer.Remove, name)
	}
}

func TestTwoTargetsThatWantOneObjectDifferently(t *testing.T) {
	r, other := newState(), engine.Ref{Kind: "Pod", Namespace: "a", Name: "q"}
	r.commit(map[engine.Ref]*target{podRef: wantsCopy("one"), other: wantsCopy("two")}, nil, active)
	assert.Equal(t, &v1beta1.GenerateStatus{
		Matched: 2, InSync: 1, Failed: 1, Reasons: []string{"Pod a/q: ConfigMap a/(hidden 1): conflict: it is generated differently " +
			"for Pod a/p"},
	}, finish(t, r, writer.Result{Target: podRef, Exists: true}))
}

func TestTheStatusHoldsNoNameThatCameFromASecret(t *testing.T) {
	for _, err := range []error{
		apierrors.NewForbidden(schema.GroupResource{Resource: "configmaps"}, "hunter2", errors.New("quota")),
		&url.Error{Op: "Patch", URL: "/configmaps/hunter2", Err: context.DeadlineExceeded},
	} {
		for _, evaluated := range []*target{wantsCopy("d"), nil} {
			r := newState()
			r.readsSecrets.Store(true)
			r.commit(map[engine.Ref]*target{podRef: evaluated}, []outputKey{copyKey}, active)
			reasons := finish(t, r, writer.Result{Target: podRef, Exists: true, Err: err}).Reasons
			require.Len(t, reasons, 1)
			assert.Contains(t, reasons[0], "ConfigMap")
			assert.NotContains(t, reasons[0], "hunter2")
		}
	}
}

func TestARuleWatchesWhatItMatchesAndWhereverItHasWritten(t *testing.T) {
	compiled, errs := rule.Load([]byte(`{"metadata": {"namespace": "a", "name": "r"}, "spec": {"type": "Generate",
"match": [{"select": "$.kind", "matchValue": "Pod"}],
"generate": [{"object": {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "x"}}}]}}`), "system", nil)
	require.Empty(t, errs)
	k := kindsOf(compiled, kube.BuiltIn())
	inventory := withKinds([]v1beta1.GeneratedKind{{APIVersion: "v1", Kind: "Service"}}, k.written...)
	source := func(resource, selector string) cluster.Source {
		return cluster.Source{Resource: corev1.SchemeGroupVersion.WithResource(resource), Namespace: "a", LabelSelector: selector}
	}
	assert.ElementsMatch(t,
		[]cluster.Source{source("pods", ""), source("configmaps", marks.Label), source("services", marks.Label)},
		slices.Collect(maps.Values(k.sources(inventory, "a"))))
	assert.Equal(t, "spec.generate[0]: the cluster does not serve ConfigMap in v1.",
		kindsOf(compiled, kube.NewKinds(kube.BuiltIn().Versions(kube.PodKind))).notServed)
}

func TestTheFateOfAnObjectThatNothingWants(t *testing.T) {
	neighbour := engine.Ref{Kind: "Pod", Namespace: "a", Name: "q"}
	wantedThenGone := func(r *ruleState, between func()) {
		r.commit(map[engine.Ref]*target{podRef: wantsCopy("d")}, nil, active)
		between()
		r.commit(map[engine.Ref]*target{podRef: nil}, nil, active)
	}
	besideAFailure := func(r *ruleState) {
		r.commit(map[engine.Ref]*target{neighbour: {failure: "x"}}, []outputKey{copyKey}, active)
	}
	for name, c := range map[string]struct {
		history func(*ruleState)
		made    writer.Provenance
		want    writer.Fate
	}{
		"its target is deleted": {func(r *ruleState) { wantedThenGone(r, func() {}) }, writer.Provenance{Target: podRef}, writer.Remove},
		"its target orphans it": {func(r *ruleState) {
			wantedThenGone(r, func() { r.orphanOutputs(podRef, "old") })
		}, writer.Provenance{Target: podRef}, writer.Orphan},
		"a new target has taken it up since": {func(r *ruleState) {
			wantedThenGone(r, func() {
				r.orphanOutputs(podRef, "old")
				r.commit(map[engine.Ref]*target{podRef: wantsCopy("d")}, nil, active)
			})
		}, writer.Provenance{Target: podRef}, writer.Remove},
		"its target is found to be orphaning": {func(r *ruleState) {
			r.commit(map[engine.Ref]*target{podRef: {exempt: true, orphans: true}}, []outputKey{copyKey}, active)
		}, writer.Provenance{Target: podRef}, writer.Orphan},
		"another target fails":               {besideAFailure, writer.Provenance{Target: podRef}, writer.Remove},
		"a target that may share it fails":   {besideAFailure, writer.Provenance{Target: podRef, Shared: true}, writer.Keep},
		"a target that may be its own fails": {besideAFailure, writer.Provenance{}, writer.Keep},
		"its marks turn up later": {func(r *ruleState) {
			r.commit(nil, nil, active)
			r.enqueueFound(map[outputKey]*doc.Value{copyKey: nil})
		}, writer.Provenance{Target: podRef}, writer.Unlabel},
	} {
		r := newState()
		c.history(r)
		task, _ := r.startTask(copyKey)
		assert.Equal(t, c.want, task.Fate(c.made), name)
	}
}
