package cluster

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func podSpecWith(image string) string {
	return "spec: {restartPolicy: Always, containers: [{name: app, image: '" + image + "'}]}"
}

// ownedBy is the metadata of an object whose controller is, say, "apps/v1 Deployment web".
func ownedBy(namespace, name, controller string) string {
	metadata := "namespace: " + namespace + ", name: " + name
	if parts := strings.Fields(controller); len(parts) > 0 {
		metadata += fmt.Sprintf(", ownerReferences: [{apiVersion: %s, kind: %s, name: %s, uid: %[3]s, controller: true}]",
			parts[0], parts[1], parts[2])
	}
	return metadata
}

func replicated(kind, metadata string, replicas int, image string) string {
	return manifest("apps/v1", kind, metadata, fmt.Sprintf(
		"spec: {replicas: %d, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, %s}}", replicas, podSpecWith(image)))
}

const rejectsOld = `type: Reject, rejectMessage: old, match: [{select: '$.syntheticRefs.containers[*].image', matchValue: old}]`

func TestScanGroupsByWorkload(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	var objects string
	// "broken" breaks the rule, "rolling" only in what it has not replaced yet, and "fixed" only in its history.
	for name, images := range map[string][2]string{"broken": {"old", "old"}, "rolling": {"new", "old"}, "fixed": {"new", "new"}} {
		objects += replicated("Deployment", ownedBy(ns, name, ""), 2, images[0]) +
			replicated("ReplicaSet", ownedBy(ns, name+"-1", "apps/v1 Deployment "+name), 0, "old") +
			replicated("ReplicaSet", ownedBy(ns, name+"-2", "apps/v1 Deployment "+name), 2, images[1])
		for _, pod := range []string{"-2-a", "-2-b"} {
			objects += manifest("v1", "Pod", ownedBy(ns, name+pod, "apps/v1 ReplicaSet "+name+"-2"), podSpecWith(images[1]))
		}
	}
	template := func(image string) string {
		return "spec: {template: {" + strings.Replace(podSpecWith(image), "Always", "Never", 1) + "}}"
	}
	pipe(t, objects+manifest("v1", "Pod", ownedBy(ns, "bare", ""), podSpecWith("old"))+
		manifest("batch/v1", "CronJob", ownedBy(ns, "nightly", ""), "spec: {schedule: '@daily', jobTemplate: {"+template("new")+"}}")+
		manifest("batch/v1", "Job", ownedBy(ns, "nightly-1", "batch/v1 CronJob nightly"), template("new"))+
		manifest("v1", "Pod", ownedBy(ns, "nightly-1-a", "batch/v1 Job nightly-1"), podSpecWith("old")), "create -f -")
	kubectl(t, "patch pod nightly-1-a --subresource status -n "+ns, "-p", `{"status": {"phase": "Succeeded"}}`)
	s := newScanner(t, ns, "rolebinding",
		"namespaces, pods, replicationcontrollers, deployments, replicasets, statefulsets, daemonsets, jobs, cronjobs")
	rules := s.file(modRule(ns, "templates", rejectsOld+`, exceptions: [{reason: soon gone, until: '2999-01-01',
		match: [{select: $.metadata.name, matchValue: bare}]}]`) + modRule(ns, "pods", rejectsOld+", resources: [pods]"))

	stdout, _ := s.run(1, "-n", ns, "-r", rules, "--rule", "templates")
	assert.Equal(t, strings.ReplaceAll(`NS/templates has exceptions for 1 object
  NS: 1
    Pod bare: soon gone (until 2999-01-01)

NS/templates would reject 2 objects
  NS: 2
    Deployment broken: old
    Deployment rolling (in ReplicaSet rolling-2): old

Scanned 5 objects with 1 rule: 2 rejected, 0 patched, 0 warned or audited, 0 with errors, 1 excepted.
`, "NS", ns), stdout)

	// For a rule on Pods alone, a finished one is all that tells of tonight's.
	found, _ := s.findings(1, "-n", ns, "-r", rules, "--rule", ns+"/pods")
	assert.Equal(t, []string{"pods reject bare: old", "pods reject broken: old", "pods reject nightly: old", "pods reject rolling: old"},
		found)

	_, stderr := s.run(2, "-n", ns, "-r", rules, "--rule", "pod")
	assert.Contains(t, stderr, `--rule: no rule is named "pod"; did you mean "pods"?`)
}

func TestScanLeavesOutKubernetesOwnRoles(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	pipe(t, manifest("rbac.authorization.k8s.io/v1", "Role",
		"namespace: "+ns+", name: pretender, labels: {kubernetes.io/bootstrapping: rbac-defaults}", ""), "create -f -")
	s := newScanner(t, ns, "clusterrolebinding", "namespaces, roles, clusterroles")
	found, summary := s.findings(1, "-r", s.file(modRule(system, "all", `type: Reject, targetNamespaceRegex: '.*',
		match: [{select: $.kind, matchValues: [Role, ClusterRole]},
		{select: $.metadata.name, matchRegex: '^(system:.*|cluster-admin|pretender|`+ns+`)$'}]`)))
	assert.Equal(t, []string{"all reject " + ns, "all reject pretender"}, found)
	assert.Contains(t, strings.Join(summary.Notes, "\n"), "of Kubernetes' own roles and bindings are left out")
}

func TestADeveloperLearnsWhatHappensToPods(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	pipe(t, replicated("Deployment", ownedBy(ns, "web", ""), 1, "new"), "create -f -")
	uid := get(t, "deployment web -n "+ns, "{.metadata.uid}")
	pipe(t, strings.Replace(replicated("ReplicaSet", ownedBy(ns, "web-1", "apps/v1 Deployment web"), 1, "new"), "uid: web", "uid: "+uid, 1),
		"create -f -")
	applyRules(t, modRule(ns, "no-old", rejectsOld),
		modRule(ns, "label", `type: Patch, patch: [{op: add, path: /metadata/labels/seen, value: x}], `+matchKind("Pod", "")))

	pod := func(name, controller, image string) string {
		return manifest("v1", "Pod", ownedBy(ns, name, controller), podSpecWith(image))
	}
	const replicaSet = "apps/v1 ReplicaSet web-1"
	pipe(t, pod("dry", "", "new"), "create --dry-run=server -f -")
	_, err := try(pod("by-hand", "", "old")+pod("web-1-a", replicaSet, "old")+pod("web-1-b", replicaSet, "old"), "create -f -")
	require.Error(t, err)
	pipe(t, pod("web-1-c", replicaSet, "new")+pod("web-1-d", replicaSet, "new")+pod("bare", "", "new"), "create -f -")
	eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, strings.ReplaceAll(`Pod/bare Normal 1 Pod "bare" was patched by ModRule NS/label. `+
			`For the details, run: dragnet explain pod/bare -n NS
Deployment/web Warning 1 Pod "web-1-a" was rejected by ModRule NS/no-old. For the details, run: dragnet explain deployment/web -n NS
Deployment/web Normal 1 Pod "web-1-c" was patched by ModRule NS/label. For the details, run: dragnet explain deployment/web -n NS`,
			"NS", ns),
			get(c, "events --field-selector involvedObject.kind!=ModRule -n "+ns,
				`{range .items[*]}{.involvedObject.kind}/{.involvedObject.name} {.type} {.count} {.message}{"\n"}{end}`))
	})
	assert.Contains(t, kubectl(t, "describe deployment web -n "+ns), "was patched by")

	s := newScanner(t, ns, "rolebinding", "namespaces, deployments, modrules, events")
	explain := func(args ...string) (string, int) {
		cmd := exec.CommandContext(t.Context(), cluster.Binary, append([]string{"explain", "-n", ns, "--context", "proxy"}, args...)...)
		cmd.Env = []string{"KUBECONFIG=" + s.kubeconfig}
		output, _ := cmd.CombinedOutput()
		return string(output), cmd.ProcessState.ExitCode()
	}
	output, code := explain("deploy/web")
	assert.Regexp(t, "(?sm)^Deployment "+ns+"/web: CREATE, in the namespace "+ns+"\n.*/web is allowed.*\nA new Pod of Deployment "+ns+
		"/web: CREATE.*\nPATCHED "+ns+"/label  Patch, tier 0\n.*\\+ +seen: x\n", output)
	assert.Contains(t, output, "kubectl create rolebinding dragnet-view", "the system's rules may not be read")
	assert.Contains(t, output, `event: Pod "web-1-a" was rejected by ModRule `+ns+"/no-old.\n")
	assert.Equal(t, 1, code)

	output, code = explain("deployments.apps/web", "-r", s.file(modRule(ns, "pods", "type: Reject, "+matchKind("Pod", ""))))
	assert.Contains(t, output, "A new Pod of Deployment "+ns+"/web is rejected")
	assert.Equal(t, 0, code, output)

	output, _ = explain("deployment/none")
	assert.Equal(t, "error: deployments.apps \"none\" not found\n", output)
	output, _ = explain("deploymnet/web")
	assert.Contains(t, output, `the cluster has no type "deploymnet"`)
}
