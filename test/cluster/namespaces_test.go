package cluster

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
)

func TestWhoMayOptANamespaceOut(t *testing.T) {
	ns := newNamespace(t)
	const label, refusal = v1beta1.IgnoreLabel + "=true", "only someone who may create ModRules in " + system
	kubectl(t, "create clusterrole namespaces --verb get,create,patch,update --resource namespaces,namespaces/status,namespaces/finalize")
	kubectl(t, "create clusterrolebinding namespaces --clusterrole namespaces --user tenant --user author")
	kubectl(t, "create clusterrole authors --verb create --resource modrules")
	kubectl(t, "create rolebinding authors --clusterrole authors --user tenant -n "+ns)
	kubectl(t, "create rolebinding authors --clusterrole authors --user author -n "+system)
	labelled := func(name string) string {
		return fmt.Sprintf(`{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": %q, "labels": {%q: "true"}}}`, name,
			v1beta1.IgnoreLabel)
	}
	for _, c := range [][2]string{
		{"", "label namespace " + ns + " " + label},
		{labelled("born-free"), "create -f -"},
		{labelled(ns), "replace --raw /api/v1/namespaces/" + ns + "/status -f -"},
		{labelled(ns), "replace --raw /api/v1/namespaces/" + ns + "/finalize -f -"},
	} {
		_, err := try(c[0], c[1]+" --as tenant")
		assert.ErrorContains(t, err, refusal, c[1])
	}

	whileDown(t, func() {
		_, err := try("", "label namespace "+ns+" "+label+" --as tenant")
		require.ErrorContains(t, err, unreachable)
		kubectl(t, "label namespace "+ns+" before=x --as tenant")
		kubectl(t, "label namespace "+ns+" "+label+" --as author")
		kubectl(t, "label namespace "+ns+" after=x --as tenant")
		kubectl(t, "label namespace "+ns+" "+v1beta1.IgnoreLabel+"- --as tenant")
	})
}

func TestOnlyManagedNamespacesAreSent(t *testing.T) {
	withoutRules(t)
	ns := newNamespace(t)
	whileDown(t, func() {
		require.NoError(t, dragnet.Start("--managed-namespaces", ns, "--default-failure-policy", "Ignore"))
		defer func() { require.NoError(t, dragnet.Stop()) }()
		require.NoError(t, dragnet.AwaitReady(t.Context()))

		applyRules(t, modRule(system, "all", "targetNamespaceRegex: '.+', "+onKind("ConfigMap")), modRule(ns, "own", onKind("Secret")))
		assert.Equal(t, "x", seen(t, ns, "probe"))
		assert.Empty(t, seen(t, "default", "probe"))
		assert.Equal(t, "Fail Ignore Fail", get(t, "mutatingwebhookconfiguration dragnet", "{.webhooks[*].failurePolicy}"))
		_, err := try(modRule("default", "own", onKind("Secret")), "create -f -")
		assert.ErrorContains(t, err, "the namespace default is not one of Dragnet's --managed-namespaces")
	})
}
