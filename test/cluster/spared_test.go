package cluster

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSparedWorkloadsKeepRunning(t *testing.T) {
	ns := newNamespace(t)
	manager, err := cluster.StartProgram("kube-controller-manager", "--kubeconfig", cluster.Kubeconfig, "--leader-elect=false",
		"--secure-port=0", "--use-service-account-credentials", "--controllers=deployment,replicaset,statefulset,job,cronjob,daemonset")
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
		if apiVersion == "batch/v1" {
			selector, restart = "", "Never"
		}
		spec := fmt.Sprintf(`spec: {%s template: {metadata: {labels: {app: %s}},
			spec: {restartPolicy: %s, containers: [{name: app, image: app, resources: {limits: {cpu: 1}}}]}}}`, selector, name, restart)
		if kind == "CronJob" {
			spec = "spec: {schedule: '@yearly', jobTemplate: {" + spec + "}}"
		}
		return manifest(apiVersion, kind, "namespace: "+ns+", name: "+name, spec)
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
	pipe(t, exception(ns, "x", "rules: ["+ns+"], match: [{select: $.metadata.name, matchValues: [web, db, batch, agent, yearly]}]"),
		"apply -f -")
	awaitException(t, ns, "x", "Active")
	pipe(t, workload("apps/v1", "Deployment", "web")+workload("apps/v1", "StatefulSet", "db")+workload("batch/v1", "Job", "batch")+
		workload("apps/v1", "DaemonSet", "agent")+workload("batch/v1", "CronJob", "yearly"), "create -f -")
	pipe(t, manifest("v1", "Node", "name: "+ns, ""), "create -f -")
	defer kubectl(t, "delete node "+ns)
	kubectl(t, "taint node "+ns+" node.kubernetes.io/not-ready-")
	// The CronJob has missed a run, so it starts one at once.
	kubectl(t, "patch cronjob yearly --subresource status --type merge -n "+ns,
		"-p", `{"status": {"lastScheduleTime": "2020-01-01T00:00:00Z"}}`)
	for _, app := range []string{"web", "db", "batch", "agent", "yearly"} {
		awaitPods(app, 1)
	}
	kubectl(t, "label pods -l app=web seen=yes -n "+ns)
	// Only "old" breaks the rule. The Pods of the others count as excepted, in a scan and in the status.
	scan := exec.CommandContext(t.Context(), cluster.Binary, "scan", "--kubeconfig", cluster.Kubeconfig, "-n", ns, "--rule", ns)
	output, _ := scan.CombinedOutput()
	assert.Regexp(t, `1 rejected, .* 5 excepted`, string(output))
	kubectl(t, "patch modruleexception x --type merge -n "+ns, "-p", `{"spec": {"reason": "a change starts a new report"}}`)
	eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, "1 5", get(c, "modrule -n "+system+" "+ns, "{.status.report['violations','excepted']}"))
	})

	applyRule(t, system, ns, "targetNamespaceRegex: '^"+ns+"$', resources: [pods], "+unpinned)
	kubectl(t, "delete pods -n "+ns, "-l", "app in (web, db, agent)")
	for _, app := range []string{"web", "db", "agent"} {
		awaitPods(app, 1)
	}

	// A namespace's rule cannot add a violation to the Pods.
	applyRule(t, ns, "sidecar", `type: Patch, admissionOperations: [CREATE], match: [{select: $.kind, matchValue: Pod}],
		patch: [{op: merge, path: /spec/containers, value: [{name: side, image: side}]}]`)
	kubectl(t, "delete pods -l app=web -n "+ns)
	eventually(t, func(c *assert.CollectT) {
		assert.Contains(c, get(c, "replicasets -l app=web -n "+ns, "{.items[0].status.conditions[0].message}"), "operation rejected")
	})
	assert.Empty(t, podsOf(t, "web"))
}
