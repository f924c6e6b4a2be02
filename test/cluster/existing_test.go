package cluster

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const template = "template: {metadata: {labels: {app: x}}, spec: {restartPolicy: %s, containers: [{name: app, image: app}]}}"

// frozenObjects returns a Pod, a Job, a StatefulSet and a claim.
func frozenObjects(namespace, name string) string {
	const claim = "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"
	metadata := "namespace: " + namespace + ", name: " + name
	return pod(namespace, name, "") +
		manifest("batch/v1", "Job", metadata, "spec: {"+fmt.Sprintf(template, "Never")+"}") +
		manifest("apps/v1", "StatefulSet", metadata, "spec: {selector: {matchLabels: {app: x}}, "+fmt.Sprintf(template, "Always")+
			", volumeClaimTemplates: [{metadata: {name: data}, "+claim+"}]}") +
		manifest("v1", "PersistentVolumeClaim", metadata, claim)
}

func TestRulesThatPatchFrozenFields(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	ways := map[string]string{"client": "apply", "server": "apply --server-side"}
	for name, apply := range ways {
		pipe(t, frozenObjects(ns, "old-"+name), apply+" -f -")
	}
	patching := func(kind, operations string) string {
		return modRule(ns, strings.ToLower(kind), "type: Patch, match: [{select: $.kind, matchValue: "+kind+"}], patch: ["+operations+"]")
	}
	applyRules(t,
		patching("Pod", `{op: add, path: /spec/nodeSelector/disk, value: fast},
			{op: add, path: /spec/containers/0/env/-, value: '{name: A}'},
			{op: replace, path: /spec/containers/0/image, value: 'mirror/{{ base (index .Target.spec.containers 0).image }}'}`),
		patching("Job", "{op: add, path: /spec/template/spec/nodeSelector/disk, value: fast}"),
		patching("StatefulSet", "{op: add, path: /spec/volumeClaimTemplates/0/spec/storageClassName, value: fast}"),
		patching("PersistentVolumeClaim", "{op: add, path: /spec/storageClassName, value: fast}"))

	const patched = "jsonpath={..disk} {..storageClassName} {.items[0].spec.containers[0]['image','env']}"
	for name, apply := range ways {
		for prefix, want := range map[string]string{"old-": "app", "new-": `fast fast fast fast mirror/app [{"name":"A"}]`} {
			file := frozenObjects(ns, prefix+name)
			pipe(t, file, apply+" -f -")
			pipe(t, file, apply+" -f -")
			pipe(t, file, "label -f - by=hand")
			assert.Equal(t, want, strings.TrimSpace(pipe(t, file, "get -f - -o", patched)), prefix+name)
		}
	}
}

func TestUnderTheControllers(t *testing.T) {
	ns := newNamespace(t)
	manager, err := cluster.StartProgram("kube-controller-manager", "--kubeconfig", cluster.Kubeconfig, "--leader-elect=false",
		"--secure-port=0", "--controllers=deployment,replicaset,garbagecollector,pvc-protection")
	require.NoError(t, err)
	defer manager.Kill()
	// With no kubelet no Pod gets ready, so a rollout must not wait for one.
	deployment := func(name, image string) string {
		return manifest("apps/v1", "Deployment", "namespace: "+ns+", name: "+name, fmt.Sprintf(`spec: {selector: {matchLabels: {app: %s}},
			strategy: {rollingUpdate: {maxUnavailable: 1}},
			template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: app, image: %s}]}}}`, name, image))
	}
	await := func(objects, template, want string) {
		t.Helper()
		eventually(t, func(c *assert.CollectT) { assert.Equal(c, want, get(c, objects+" -n "+ns, template)) })
	}
	const images = "{.items[*].spec.containers[*].image}"
	pipe(t, deployment("fixed", "banned")+deployment("deleted", "banned")+
		manifest("v1", "PersistentVolumeClaim", "namespace: "+ns+", name: banned",
			"spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"),
		"apply -f -")
	await("pods", images, "banned banned")

	applyRules(t,
		modRule(ns, "images", "type: Reject, match: [{select: $..image, matchValue: banned}]"),
		modRule(ns, "names", "type: Reject, match: [{select: $.metadata.name, matchValue: banned}]"),
		modRule(ns, "replicasets", `type: Patch, match: [{select: $.kind, matchValue: ReplicaSet}],
			patch: [{op: add, path: /spec/template/metadata/annotations/a, value: b}, {op: add, path: /metadata/labels/seen, value: x}]`))
	_, err = try("", "label pvc banned a=b -n "+ns)
	require.ErrorContains(t, err, ns+"/names")

	// Both wait for a controller to take a finalizer from an object that breaks a rule.
	kubectl(t, "delete pvc banned --timeout 1m -n "+ns)
	kubectl(t, "delete deployment deleted --cascade=foreground --timeout 1m -n "+ns)

	pipe(t, deployment("fixed", "good"), "apply -f -")
	await("pods", images, "good")
	await("deployment fixed", "{.status.observedGeneration} {.status.replicas} {.status.updatedReplicas} {.status.collisionCount}.",
		"2 1 1 .")
	await("replicasets --sort-by .spec.replicas",
		"{.items[*].spec.replicas} {.items[*].metadata.labels.seen} {..template.metadata.annotations}.", "0 1 x .")
}

func TestChangesThatKubernetesAllowsAreNotUndone(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	onCreate := func(kind, operation string) string {
		return modRule(ns, strings.ToLower(kind), "type: Patch, admissionOperations: [CREATE], "+
			"match: [{select: $.kind, matchValue: "+kind+"}], patch: [{op: add, "+operation+"}]")
	}
	applyRules(t,
		onCreate("Job", "path: /spec/template/spec/nodeSelector/disk, value: fast"),
		onCreate("PersistentVolumeClaim", "path: /spec/resources/requests/storage, value: 10Gi"))
	metadata := "namespace: " + ns + ", name: a"
	job := manifest("batch/v1", "Job", metadata, "spec: {suspend: true, "+fmt.Sprintf(template, "Never")+"}")
	claim := func(size string) string {
		return manifest("v1", "PersistentVolumeClaim", metadata,
			"spec: {storageClassName: "+ns+", accessModes: [ReadWriteOnce], resources: {requests: {storage: "+size+"}}}")
	}
	class := manifest("storage.k8s.io/v1", "StorageClass", "name: "+ns, "provisioner: a, allowVolumeExpansion: true")
	const apply, size = "apply --server-side --force-conflicts --warnings-as-errors -f - -o", "jsonpath={.spec.resources.requests.storage}"
	pipe(t, class+job+claim("1Gi"), apply, "name")
	kubectl(t, "patch pvc a --subresource status --type merge -n "+ns+" -p",
		`{"status": {"phase": "Bound", "capacity": {"storage": "10Gi"}}}`)

	assert.Equal(t, "10Gi", pipe(t, claim("1Gi"), apply, size))
	assert.Equal(t, "10Gi", pipe(t, claim("1Gi"), "replace -f - -o", size))
	assert.Equal(t, "20Gi", pipe(t, claim("20Gi"), apply, size))
	assert.Equal(t, "slow", pipe(t, job, "patch -f - --field-manager queue -o jsonpath={.spec.template.spec.nodeSelector.disk} -p",
		`{"spec": {"suspend": false, "template": {"spec": {"nodeSelector": {"disk": "slow"}}}}}`))
}
