package cluster

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
)

const brokenSpec = `type: Patch, colour: red, match: [{select: $.kind, matchRegex: '('}], patch: [{op: add, path: /a, value: '{{ nope }}'}]`

func TestRuleChangesAndDeletion(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	applyRule(t, ns, "label", labelling("probe", "first"))
	assert.Equal(t, "first", seen(t, ns, "probe"))
	applyRule(t, ns, "label", labelling("probe", "second"))
	assert.Equal(t, "second", seen(t, ns, "probe"))

	applyRule(t, ns, "label", "type: Reject, match: [{select: $.metadata.name, matchValue: probe}]")
	_, err := try("", "create configmap probe -n "+ns)
	require.ErrorContains(t, err, "operation rejected by the following ModRule(s): "+ns+"/label")

	kubectl(t, "delete modrule label -n "+ns)
	eventually(t, func(c *assert.CollectT) { assert.Empty(c, seen(c, ns, "probe")) })
}

func TestAnInvalidStoredRule(t *testing.T) {
	ns := newNamespace(t)
	applyRule(t, ns, "good", labelling("one", "good"))
	applyRule(t, ns, "bad", labelling("two", "bad"))

	// With no registration, as before Dragnet's first start, anything can be stored.
	whileDown(t, func() {
		kubectl(t, "delete mutatingwebhookconfiguration/dragnet validatingwebhookconfiguration/dragnet")
		eventually(t, func(c *assert.CollectT) { pipe(c, modRule(ns, "bad", brokenSpec), "apply -f -") })
		// The API server takes this for a time, and Go does not.
		kubectl(t, "patch modrule bad -n "+ns+" --subresource status --type merge -p", `{"status": {"conditions": [
			{"type": "Ready", "status": "True", "reason": "X", "message": "", "lastTransitionTime": "2020-01-01t00:00:00z"}]}}`)
	})

	awaitReason(t, ns, "bad", v1beta1.ReasonInvalid)
	message := get(t, "modrule bad -n "+ns, "{.status.conditions[0].message}")
	for _, path := range []string{"spec.colour", "spec.match[0].matchRegex", "spec.patch[0].value"} {
		assert.Contains(t, message, path)
	}
	assert.Equal(t, "good", seen(t, ns, "one"))
	assert.Empty(t, seen(t, ns, "two"))

	_, err := try("", "patch modrule bad -n "+ns+` --type merge -p {"spec":{"executionTier":1}}`)
	require.ErrorContains(t, err, "spec.colour", "a new spec is checked")
	kubectl(t, "patch modrule bad -n "+ns+` --type merge -p {"metadata":{"labels":{"a":"b"},"finalizers":["example.com/hold"]}}`)
	kubectl(t, "delete modrule bad --wait=false -n "+ns)
	kubectl(t, "patch modrule bad -n "+ns+` --type merge -p {"metadata":{"finalizers":null}}`)
	assert.Equal(t, "good", get(t, "modrules -n "+ns, "{.items[*].metadata.name}"))
}
