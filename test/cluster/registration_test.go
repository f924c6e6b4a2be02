package cluster

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/controllers/registration"
)

func TestRegistrationHeals(t *testing.T) {
	owner := get(t, "clusterrole dragnet", "{.metadata.uid}")
	for _, configuration := range []string{"mutatingwebhookconfiguration dragnet", "validatingwebhookconfiguration dragnet"} {
		const content = "{.metadata.ownerReferences[*].uid} {.webhooks}"
		want := get(t, configuration, content)
		assert.Contains(t, want, owner)
		healed := func(c *assert.CollectT) { assert.Equal(c, want, get(c, configuration, content)) }

		kubectl(t, "patch "+configuration+" --type json -p", `[{"op": "remove", "path": "/webhooks/0/clientConfig/caBundle"},
			{"op": "add", "path": "/webhooks/0/matchConditions", "value": [{"name": "never", "expression": "false"}]}]`)
		eventually(t, healed)
		kubectl(t, "delete --wait=false "+configuration)
		eventually(t, healed)
	}
}

func TestReadyNeedsTheRegistration(t *testing.T) {
	ns := newNamespace(t)
	applyRule(t, ns, "label", labelling("probe", "x"))
	rights := get(t, "clusterrole dragnet", "{.rules}")
	setRights := func(patch string) { kubectl(t, "patch clusterrole dragnet --type json -p", patch) }

	groups := strings.Split(get(t, "clusterrole dragnet", `{range .rules[*]}{.apiGroups[0]},{end}`), ",")
	setRights(fmt.Sprintf(`[{"op": "replace", "path": "/rules/%d/verbs", "value": ["get", "list", "watch"]}]`,
		slices.Index(groups, "admissionregistration.k8s.io")))
	kubectl(t, "delete --wait=false mutatingwebhookconfiguration dragnet")
	awaitReason(t, ns, "label", v1beta1.ReasonNotRegistered)
	assert.Contains(t, get(t, "modrule label -n "+ns, "{.status.conditions[0].message}"), "forbidden")

	setRights(`[{"op": "replace", "path": "/rules", "value": ` + rights + `}]`)
	awaitReason(t, ns, "label", v1beta1.ReasonActive)
	assert.Equal(t, "x", seen(t, ns, "probe"))
}

func TestTheEmergencySwitch(t *testing.T) {
	ns := newNamespace(t)
	applyRule(t, ns, "label", labelling("probe", "x"))
	const both = "mutatingwebhookconfiguration/dragnet validatingwebhookconfiguration/dragnet"
	role := kubectl(t, "get clusterrole dragnet -o json")

	kubectl(t, "annotate namespace "+system+" "+registration.DisabledAnnotation+"=true")
	awaitReason(t, ns, "label", v1beta1.ReasonDisabled)
	assert.Empty(t, get(t, both, "{.items[*].webhooks}"))
	eventually(t, func(c *assert.CollectT) { assert.Empty(c, seen(c, ns, "probe")) })
	kubectl(t, "delete "+both)
	pipe(t, modRule(ns, "later", labelling("other", "x")), "create -f -")
	awaitReason(t, ns, "later", v1beta1.ReasonDisabled)
	assert.Empty(t, kubectl(t, "get --ignore-not-found -o name "+both), "nothing is created")

	kubectl(t, "annotate namespace "+system+" "+registration.DisabledAnnotation+"-")
	awaitReason(t, ns, "label", v1beta1.ReasonActive)
	assert.Equal(t, "x", seen(t, ns, "probe"))

	// As in a foreground deletion: the owner lingers while the garbage collector deletes what it owns.
	kubectl(t, "delete clusterrole dragnet --cascade=foreground --wait=false")
	kubectl(t, "delete "+both+" --wait=false")
	awaitReason(t, ns, "label", v1beta1.ReasonDisabled)
	assert.Empty(t, get(t, "--ignore-not-found "+both, "{.items[*].webhooks}"))

	kubectl(t, `patch clusterrole dragnet --type merge -p {"metadata":{"finalizers":null}}`)
	pipe(t, role, "create -f -")
	awaitReason(t, ns, "label", v1beta1.ReasonActive)
	assert.Equal(t, "x", seen(t, ns, "probe"))
}

func TestRejectionsSeeTheFinalObject(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	// The API server names an object after the mutating phase, so only the validating one can see this.
	applyRule(t, ns, "late", "type: Reject, match: [{select: $.metadata.name, matchRegex: '^late-.+'}]")
	_, err := try(manifest("v1", "ConfigMap", "generateName: late-, namespace: "+ns, "data: {}"), "create -f -")
	require.ErrorContains(t, err, "operation rejected by the following ModRule(s): "+ns+"/late")
}

func TestTheShippedRightsReachOneSecret(t *testing.T) {
	t.Parallel()
	const asDragnet = " -n " + system + " --as system:serviceaccount:" + system + ":dragnet"
	kubectl(t, "get secret dragnet-certificate"+asDragnet)
	for _, command := range []string{"get secrets", "get secret other", "create secret generic other"} {
		_, err := try("", command+asDragnet)
		assert.ErrorContains(t, err, "forbidden", command)
	}
}
