package cluster

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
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

func TestSparedWorkloadsKeepRunning(t *testing.T) {
	ns := newNamespace(t)
	manager, err := cluster.StartProgram("kube-controller-manager", "--kubeconfig", cluster.Kubeconfig, "--leader-elect=false",
		"--secure-port=0", "--use-service-account-credentials", "--controllers=deployment,replicaset,statefulset,job")
	require.NoError(t, err)
	defer manager.Kill()
	podsOf := func(c require.TestingT, app string) []string {
		return strings.Fields(get(c, "pods -n "+ns+" -l app="+app, "{.items[*].metadata.uid}"))
	}
	awaitPods := func(app string, count int) {
		t.Helper()
		eventually(t, func(c *assert.CollectT) { assert.Len(c, podsOf(c, app), count, app) })
	}
	workload := func(apiVersion, kind, name string) string {
		selector, restart := "selector: {matchLabels: {app: "+name+"}}, ", "Always"
		if kind == "Job" {
			selector, restart = "", "Never"
		}
		return manifest(apiVersion, kind, "namespace: "+ns+", name: "+name, fmt.Sprintf(`spec: {%s template: {metadata: {labels: {app: %s}},
			spec: {restartPolicy: %s, containers: [{name: app, image: app, resources: {limits: {cpu: 1}}}]}}}`, selector, name, restart))
	}
	pipe(t, workload("apps/v1", "Deployment", "old"), "create -f -")
	awaitPods("old", 1)
	const unpinned = `type: Reject, forEach: '$.syntheticRefs.containers[*]',
		match: [{select: '@.image !~ ":" || isUndefined(@.resources.requests.cpu)'}]`

	applySystemRule(t, ns, unpinned+", allowExisting: true")
	kubectl(t, "delete pods --all -n "+ns)
	awaitPods("old", 1)
	kubectl(t, "rollout restart deployment/old -n "+ns)
	awaitPods("old", 2)
	owner := get(t, "pods -n "+ns, "{.items[0].metadata.ownerReferences}")
	_, err = try(manifest("v1", "Pod", "namespace: "+ns+", name: forged, ownerReferences: "+owner,
		"spec: {containers: [{name: app, image: app, resources: {limits: {cpu: 1}}}]}"), "create -f -")
	assert.ErrorContains(t, err, "operation rejected")

	applyRule(t, system, ns, "targetNamespaceRegex: '^"+ns+"$', "+unpinned)
	pipe(t, exception(ns, "x", "rules: ["+ns+"], match: [{select: $.metadata.name, matchValues: [web, db, batch]}]"), "apply -f -")
	awaitException(t, ns, "x", "Active")
	pipe(t, workload("apps/v1", "Deployment", "web")+workload("apps/v1", "StatefulSet", "db")+workload("batch/v1", "Job", "batch"),
		"create -f -")
	for _, app := range []string{"web", "db", "batch"} {
		awaitPods(app, 1)
	}
	kubectl(t, "label pods -l app=web seen=yes -n "+ns)
	// Only "old" breaks the rule. The Pods of the others count as excepted, in a scan and in the status.
	scan := exec.CommandContext(t.Context(), cluster.Binary, "scan", "--kubeconfig", cluster.Kubeconfig, "-n", ns, "--rule", ns)
	output, _ := scan.CombinedOutput()
	assert.Regexp(t, `1 rejected, .* 3 excepted`, string(output))
	kubectl(t, "patch modruleexception x --type merge -n "+ns, "-p", `{"spec": {"reason": "a change starts a new report"}}`)
	eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, "1 3", get(c, "modrule -n "+system+" "+ns, "{.status.report['violations','excepted']}"))
	})

	// A namespace's rule cannot add a violation to the Pods.
	applyRule(t, ns, "sidecar", `type: Patch, admissionOperations: [CREATE], match: [{select: $.kind, matchValue: Pod}],
		patch: [{op: merge, path: /spec/containers, value: [{name: side, image: side}]}]`)
	kubectl(t, "delete pods -l app=web -n "+ns)
	eventually(t, func(c *assert.CollectT) {
		assert.Contains(c, get(c, "replicasets -l app=web -n "+ns, "{.items[0].status.conditions[0].message}"), "operation rejected")
	})
	assert.Empty(t, podsOf(t, "web"))
}
