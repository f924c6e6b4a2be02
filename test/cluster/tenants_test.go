package cluster

import (
	"testing"

	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/controllers/rules"
)

func TestATenantCannotChooseTheVersionThatSystemRulesSee(t *testing.T) {
	namespace := newNamespace(t)
	applyRule(t, system, "no-external-metrics", `type: Reject, targetNamespaceRegex: '^`+namespace+`$',
		match: [{select: $.kind, matchValue: HorizontalPodAutoscaler}, {select: '$.spec.metrics[*].type', matchValue: External}]`)
	t.Cleanup(func() { kubectl(t, "delete modrule no-external-metrics -n "+system) })
	applyRule(t, namespace, "pin", `type: Reject,
		match: [{select: '$.kind == "HorizontalPodAutoscaler" && $.apiVersion == "autoscaling/v1"'}, {select: $.never}]`)

	_, err := try(manifest("autoscaling/v2", "HorizontalPodAutoscaler", "name: h, namespace: "+namespace, `spec: {maxReplicas: 2,
		scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: d},
		metrics: [{type: External, external: {metric: {name: m}, target: {type: Value, value: 1}}}]}`), "create -f -")
	require.ErrorContains(t, err, system+"/no-external-metrics")
}

func TestAForgedNameLabelDoesNotHideANamespace(t *testing.T) {
	applyRule(t, system, "label-generated",
		`type: Patch, match: [{select: $.kind, matchValue: Namespace}, {select: $.metadata.generateName, matchValue: forged-}],
		patch: [{op: add, path: /metadata/labels/seen, value: x}]`)
	t.Cleanup(func() { kubectl(t, "delete modrule label-generated -n "+system) })

	assert.Equal(t, "x", pipe(t,
		manifest("v1", "Namespace", "generateName: forged-, labels: {kubernetes.io/metadata.name: kube-system}", ""),
		"create --dry-run=server -f - -o jsonpath={.metadata.labels.seen}"))
}

func TestARulePastTheAllowanceIsRefused(t *testing.T) {
	t.Parallel()
	large := modRule(newNamespace(t), "r", onKind("ConfigMap")+", rejectMessage: "+strings.Repeat("x ", rules.Allowance))
	_, err := try(large, "create -f -")
	require.ErrorContains(t, err, "the rules of a namespace have an allowance of 250000 elements")
}
