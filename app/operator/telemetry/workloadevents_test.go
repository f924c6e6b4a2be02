package telemetry

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/yamldoc"
)

// patchedPod returns the result of four rules on a Pod of a ReplicaSet.
func patchedPod(t testing.TB, replicaSet string) *engine.Result {
	_, result := observed(t, 4, v1beta1.TypePatch, engine.Patched)
	pod, err := yamldoc.Parse(`{apiVersion: v1, kind: Pod, metadata: {generateName: web-,
		ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: ` + replicaSet + `, uid: u, controller: true}]}}`)
	require.NoError(t, err)
	result.Input, result.Patch = pod, doc.Patch{{Op: doc.Add}}
	return result
}

func TestEventsAreLimitedForEachWorkloadAndNamespace(t *testing.T) {
	w, req := newWorkloadEvents(), &engine.Request{Namespace: "shop", Now: time.Now()}
	result := patchedPod(t, "web")
	assert.Zero(t, testing.AllocsPerRun(100, func() { w.observe(req, result) }))
	assert.Len(t, w.notices, 1)

	req.Now = req.Now.Add(workloadEventInterval)
	for i := range 3 * namespaceEventBurst {
		w.observe(req, patchedPod(t, fmt.Sprint("web-", i)))
	}
	assert.Len(t, w.notices, 1+namespaceEventBurst)
	w.observe(&engine.Request{Namespace: "other", Now: req.Now}, result)
	assert.Len(t, w.notices, 2+namespaceEventBurst)

	w.forget(req.Now.Add(time.Hour))
	assert.Empty(t, w.sent)
	assert.Empty(t, w.namespaces)
}

func TestAnEventSuggestsNoCommandWithAnOddName(t *testing.T) {
	n := workloadNotice{outcome: engine.Patched, object: `Role "a"`, rules: "shop/r"}
	assert.Equal(t, `Role "a" was patched by ModRule shop/r.`, n.message(corev1.ObjectReference{Kind: "Role", Name: "$(reboot)", UID: "u"}))
}

func BenchmarkObserveAPatchedPod(b *testing.B) {
	w, req, result := newWorkloadEvents(), &engine.Request{Namespace: "shop"}, patchedPod(b, "web")
	b.ReportAllocs()
	for b.Loop() {
		w.observe(req, result)
	}
}
