package cluster

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
)

func exception(namespace, name, spec string) string {
	return manifest("api.kubemod.io/v1beta1", "ModRuleException", "namespace: "+namespace+", name: "+name, "spec: {reason: vendor, "+spec+"}")
}

func awaitException(t *testing.T, namespace, name, reason string) {
	t.Helper()
	eventually(t, func(c *assert.CollectT) {
		generation, status, _ := strings.Cut(get(c, "modruleexception -n "+namespace+" "+name,
			"{.metadata.generation} {.status.observedGeneration} {.status.conditions[0].reason}"), " ")
		assert.Equal(c, generation+" "+reason, status)
	})
}

// applySystemRule names the rule after the one namespace that it covers.
func applySystemRule(t *testing.T, namespace, spec string) {
	applyRule(t, system, namespace, "targetNamespaceRegex: '^"+namespace+"$', "+spec)
	t.Cleanup(func() { kubectl(t, "delete modrule -n "+system+" "+namespace) })
}

func TestExceptionObjects(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	applySystemRule(t, ns, "type: Reject, resources: [configmaps], match: [{select: $.data.bad}], "+
		"exceptions: [{reason: once, until: '2020-01-01', match: [{select: $.data.old}]}]")
	assert.Contains(t, get(t, "modrule -n "+system+" "+ns, "{.status.conditions[0].message}"), "The exception 'once' expired on 2020-01-01.")
	create := func(name string) error {
		_, err := try("", "create configmap "+name+" --from-literal bad=1 --dry-run=server -n "+ns)
		return err
	}
	spec := "rules: [" + ns + "], match: [{select: $.metadata.name, matchValue: spared}]"

	kubectl(t, "create role writer --verb * --resource modruleexceptions -n "+ns)
	kubectl(t, "create rolebinding writer --role writer --user excepter -n "+ns)
	eventually(t, func(c *assert.CollectT) {
		_, err := try(exception(ns, "x", spec), "create --as excepter -f -")
		assert.ErrorContains(c, err, `"excepter" may not except modrules.api.kubemod.io `+ns+" in the namespace "+system)
	})
	pipe(t, manifest("rbac.authorization.k8s.io/v1", "Role", "namespace: "+system+", name: "+ns,
		"rules: [{apiGroups: [api.kubemod.io], resources: [modrules], resourceNames: ["+ns+"], verbs: [except]}]"), "create -f -")
	kubectl(t, "create rolebinding "+ns+" --role "+ns+" --user excepter -n "+system)
	eventually(t, func(c *assert.CollectT) { pipe(c, exception(ns, "x", spec), "apply --as excepter -f -") })
	awaitException(t, ns, "x", "Active")
	assert.NoError(t, create("spared"))
	assert.Error(t, create("other"))

	_, err := try(exception(ns, "x", "rules: ["+ns+", another]"), "apply --as excepter -f -")
	assert.ErrorContains(t, err, "spec.rules[1]: Forbidden")
	_, err = try(exception(ns, "typo", "rules: ["+ns+"], mach: []"), "create -f -")
	assert.ErrorContains(t, err, "spec.mach: Forbidden: unknown field")
	pipe(t, exception(ns, "idle", "rules: [no-such-rule]"), "create -f -")
	awaitException(t, ns, "idle", "NoRule")

	pipe(t, exception(ns, "x", spec+", until: '"+time.Now().Add(2*time.Second).Format(time.RFC3339)+"'"), "apply -f -")
	awaitException(t, ns, "x", "Expired")
	assert.ErrorContains(t, create("spared"), "the ModRuleException "+ns+"/x ('vendor') expired on")

	pipe(t, exception(ns, "x", "rules: ["+ns+"], action: Warn"), "apply -f -")
	awaitException(t, ns, "x", "Active")
	configMap := func(name string) string {
		return manifest("v1", "ConfigMap", "namespace: "+ns+", name: "+name, "data: {bad: x}")
	}
	warning := "ModRule " + system + "/" + ns + " would reject this (ConfigMap " + ns
	assert.Equal(t, []string{warning + "/one)", warning + "/two)"}, warningsOf(t, configMap("one")+configMap("two"), "--dry-run=server"))

	kubectl(t, "delete modruleexception x -n "+ns)
	eventually(t, func(c *assert.CollectT) { assert.Error(c, create("spared")) })
}

func TestExceptionsComeAfterTheImage(t *testing.T) {
	ns := newNamespace(t)
	whileDown(t, func() { kubectl(t, "delete crd modruleexceptions.api.kubemod.io") })
	applySystemRule(t, ns, labelling("probe", "x"))
	assert.Equal(t, "x", seen(t, ns, "probe"))

	require.NoError(t, cluster.Apply(t.Context()))
	eventually(t, func(c *assert.CollectT) { pipe(c, exception(ns, "x", "rules: ["+ns+"]"), "apply -f -") })
	awaitException(t, ns, "x", "Active")
	assert.Empty(t, seen(t, ns, "probe"))
	whileDown(t, func() {})
	assert.Empty(t, seen(t, ns, "probe"), "a replica has the exceptions before it is ready")
}

func TestAnExceptionNeedsAnAuthorWithTheRight(t *testing.T) {
	ns := newNamespace(t)
	applySystemRule(t, ns, labelling("probe", "x"))
	const tenant = " --as wildcard --as-group R&D"
	kubectl(t, "create role all --verb * --resource modruleexceptions -n "+ns)
	kubectl(t, "create rolebinding all --role all --user wildcard -n "+ns)
	pipe(t, manifest("rbac.authorization.k8s.io/v1", "Role", "namespace: "+system+", name: "+ns,
		"rules: [{apiGroups: [api.kubemod.io], resources: [modrules], resourceNames: ["+ns+"], verbs: [except]}]"), "create -f -")
	kubectl(t, "create rolebinding "+ns+" --role "+ns+" --group R&D -n "+system)
	written := exception(ns, "x", "rules: ["+ns+"]")
	eventually(t, func(c *assert.CollectT) { pipe(c, written, "create -f -"+tenant) })
	awaitException(t, ns, "x", "Active")
	pipe(t, written, "replace -f -"+tenant)

	whileDown(t, func() {
		kubectl(t, "delete rolebinding "+ns+" -n "+system)
		kubectl(t, "delete mutatingwebhookconfiguration,validatingwebhookconfiguration dragnet")
		const refusal = "only those who may except every rule"
		eventually(t, func(c *assert.CollectT) {
			_, err := try(exception(ns, "unchecked", "rules: ["+ns+"]"), "create -f -"+tenant)
			assert.ErrorContains(c, err, refusal)
		})
		for _, author := range []string{"-", `={"username":"wildcard","groups":["system:masters"]}`} {
			_, err := try("", "annotate --overwrite modruleexception x -n "+ns+tenant, v1beta1.AuthorAnnotation+author)
			assert.ErrorContains(t, err, refusal)
		}
		pipe(t, exception(ns, "by-admin", "rules: ["+ns+"], match: [{select: $.never}]"), "create -f -")
	})
	awaitException(t, ns, "by-admin", "Active")
	awaitException(t, ns, "x", v1beta1.ReasonAuthorForbidden)
	eventually(t, func(c *assert.CollectT) { assert.Equal(c, "x", seen(c, ns, "probe")) })

	kubectl(t, "annotate --overwrite modruleexception x -n "+ns, v1beta1.AuthorAnnotation+"=me")
	awaitException(t, ns, "x", "Active")
	assert.Empty(t, seen(t, ns, "probe"))
}
