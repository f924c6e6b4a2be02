package cluster

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func pod(namespace, name, annotations string) string {
	return manifest("v1", "Pod", "namespace: "+namespace+", name: "+name+", annotations: {"+annotations+"}",
		"spec: {containers: [{name: app, image: app}]}")
}

func TestApplyTwice(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	applyRule(t, ns, "sidecar", `type: Patch,
		match: [{select: $.kind, matchValue: Pod}, {select: '$.spec.containers[*].name', matchValue: sidecar, negate: true}],
		patch: [{op: add, path: /spec/containers/-1, value: '{name: sidecar, image: sidecar}'}]`)

	for name, apply := range map[string]string{"client": "apply", "server": "apply --server-side"} {
		const state = "{.metadata.generation} {.spec}"
		first := pipe(t, pod(ns, name, ""), apply+" -f -", "-o", "jsonpath="+state)
		second := pipe(t, pod(ns, name, ""), apply+" -f -", "-o", "jsonpath="+state)
		assert.Equal(t, first, second, apply)
		assert.Equal(t, "app sidecar", get(t, "pod -n "+ns+" "+name, "{.spec.containers[*].name}"), apply)
	}
}

func TestApplyKeepsTheLabelsOfOthers(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	applyRule(t, ns, "label", labelling("settings", "x"))
	file := manifest("v1", "ConfigMap", "namespace: "+ns+", name: settings", "data: {a: b}")
	pipe(t, file, "apply -f -")
	kubectl(t, "label configmap settings by-hand=yes -n "+ns)
	for range 2 {
		assert.JSONEq(t, `{"seen": "x", "by-hand": "yes"}`, pipe(t, file, "apply -f - -o jsonpath={.metadata.labels}"))
	}
}

func TestApplyFollowsAChangedOrDeletedRule(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	apply := func(t *assert.CollectT, want string) {
		file := manifest("v1", "ConfigMap", "namespace: "+ns+", name: settings, labels: {own: x}", "data: {a: b}")
		assert.JSONEq(t, want, pipe(t, file, "apply -f - -o jsonpath={.metadata.labels}"))
	}
	applyRule(t, ns, "label", labelling("settings", "first"))
	eventually(t, func(c *assert.CollectT) { apply(c, `{"own": "x", "seen": "first"}`) })
	applyRule(t, ns, "label", labelling("settings", "second"))
	eventually(t, func(c *assert.CollectT) { apply(c, `{"own": "x", "seen": "second"}`) })
	kubectl(t, "delete modrule label -n "+ns)
	eventually(t, func(c *assert.CollectT) { apply(c, `{"own": "x"}`) })
}
