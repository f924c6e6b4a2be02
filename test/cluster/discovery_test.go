package cluster

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
)

// definition returns a CRD in the group KIND.example.com, with the versions v1 and v2.
func definition(kind string) string {
	const version = "served: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}"
	name := strings.ToLower(kind)
	return manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", fmt.Sprintf("name: %ss.%[1]s.example.com", name),
		fmt.Sprintf(`spec: {group: %s.example.com, scope: Namespaced, names: {kind: %s, plural: %[1]ss},
			versions: [{name: v1, storage: true, %[3]s}, {name: v2, storage: false, %[3]s}]}`, name, kind, version))
}

func TestACRDInstalledAfterItsRule(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	pipe(t, modRule(ns, "widgets", onKind("Widget")), "create -f -")
	awaitReason(t, ns, "widgets", v1beta1.ReasonNotServed)
	pipe(t, definition("Widget"), "create -f -")
	awaitReason(t, ns, "widgets", v1beta1.ReasonActive)
	create := func(version, name string) (string, error) {
		return try(manifest("widget.example.com/"+version, "Widget", "name: "+name+", namespace: "+ns, ""),
			"create --dry-run=server -f - -o jsonpath={.metadata.labels.seen}")
	}

	// No version gets around a rule that is pinned to one, not even with the help of a second rule.
	for _, pinned := range []string{"v2", "v1"} {
		applyRules(t, modRule(ns, pinned, fmt.Sprintf(`type: Reject,
			match: [{select: $.apiVersion, matchValue: widget.example.com/%s}, {select: $.metadata.name, matchValue: %[1]s}]`, pinned)))
		for _, version := range []string{"v1", "v2"} {
			label, err := create(version, "fine")
			require.NoError(t, err)
			assert.Equal(t, "x", label)
			for _, name := range []string{"v2", pinned} {
				_, err = create(version, name)
				assert.ErrorContains(t, err, ns+"/"+name, version)
			}
		}
	}

	pipe(t, definition("Widget"), "delete -f -")
	awaitReason(t, ns, "widgets", v1beta1.ReasonNotServed)
}

func TestABrokenAggregatedAPI(t *testing.T) {
	withoutRules(t)
	ns := newNamespace(t)
	pipe(t, definition("Gadget"), "create -f -")
	applyRules(t, modRule(ns, "gadgets", onKind("Gadget")))

	// The group passes to an aggregated API whose Service does not exist.
	const service = "apiservice v1.gadget.example.com"
	kubectl(t, "patch "+service+" --type merge -p", `{"metadata": {"labels": null},
		"spec": {"service": {"namespace": "`+ns+`", "name": "absent"}, "insecureSkipTLSVerify": true}}`)
	kubectl(t, "delete crd gadgets.gadget.example.com")
	eventually(t, func(c *assert.CollectT) {
		_, err := try("", "get --raw /apis/gadget.example.com/v1")
		assert.ErrorContains(c, err, "ServiceUnavailable")
	})
	whileDown(t, func() {})
	applyRules(t, modRule(ns, "secrets", onKind("Secret")))
	assert.Subset(t, registered(t), []string{"gadgets", "secrets"})

	kubectl(t, "delete "+service)
	awaitReason(t, ns, "gadgets", v1beta1.ReasonNotServed)
	assert.NotContains(t, registered(t), "gadgets")
}
