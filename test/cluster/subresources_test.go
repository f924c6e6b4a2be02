package cluster

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const replicaCap = `type: Reject, match: [{select: $.metadata.labels.capped}, {select: '$.spec.replicas > 3'}]`

func TestScaleIsJudgedAsTheWholeWorkload(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	for name, labels := range map[string]string{"capped": "{capped: x}", "free": "{}"} {
		for _, kind := range []string{"Deployment", "StatefulSet", "ReplicaSet"} {
			pipe(t, manifest("apps/v1", kind, "namespace: "+ns+", name: "+name+", labels: "+labels,
				"spec: {selector: {matchLabels: {app: x}}, "+fmt.Sprintf(template, "Always")+"}"), "create -f -")
		}
	}
	applyRules(t, modRule(ns, "cap", replicaCap))
	for _, resource := range []string{"deployment", "statefulset", "replicaset"} {
		_, err := try("", "scale "+resource+" capped --replicas 4 -n "+ns)
		assert.ErrorContains(t, err, ns+"/cap", resource)
		kubectl(t, "scale "+resource+" capped --replicas 3 -n "+ns)
		kubectl(t, "scale "+resource+" free --replicas 4 -n "+ns)
	}
}

func TestTheCRDSaysHowListsMergeWhatIsFrozenAndWhatScales(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	pipe(t, manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", "name: pools.definitions.example.com", `spec: {
		group: definitions.example.com, scope: Namespaced, names: {kind: Pool, plural: pools},
		versions: [{name: v1, served: true, storage: true,
			subresources: {scale: {specReplicasPath: .spec.size, statusReplicasPath: .status.size}},
			schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {
				size: {type: integer},
				class: {type: string, x-kubernetes-validations: [{rule: self == oldSelf}]},
				ports: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [port],
					items: {type: object, required: [port], properties: {port: {type: integer}}}}}}}}}}]}`), "create -f -")
	pool := manifest("definitions.example.com/v1", "Pool", "name: p, namespace: "+ns, "spec: {size: 1, class: slow, ports: [{port: 1}]}")
	eventually(t, func(c *assert.CollectT) { pipe(c, pool, "create -f -") })
	const onPools = "match: [{select: $.kind, matchValue: Pool}"
	applyRules(t,
		modRule(ns, "class", "type: Patch, "+onPools+"], patch: [{op: add, path: /spec/class, value: fast}]"),
		modRule(ns, "ports", "type: Patch, "+onPools+"], patch: [{op: merge, path: /spec/ports, value: [{port: 2}]}]"),
		modRule(ns, "size", "type: Reject, "+onPools+", {select: '$.spec.size > 3'}]"))
	pipe(t, pool, "label -f - a=b")
	assert.Equal(t, "slow 1 2", pipe(t, pool, "get -f - -o", "jsonpath={..class} {..port}"))
	_, err := try(pool, "scale -f - --replicas 4")
	assert.ErrorContains(t, err, ns+"/size")
	pipe(t, pool, "scale -f - --replicas 3")
}

func TestMetadataIsJudgedInStatusAndFinalize(t *testing.T) {
	withoutRules(t)
	ns := newNamespace(t)
	pipe(t, pod(ns, "p", ""), "create -f -")
	const trusted = "type: Reject, match: [{select: $.kind, matchValues: [Pod, Namespace]}, {select: $.metadata.labels.trusted}]"
	applyRules(t, modRule(system, "trusted", "targetNamespaceRegex: '.*', "+trusted))
	status := func(object, patch string) error {
		_, err := try("", "patch "+object+" -n "+ns+" --subresource status --type merge -p", patch)
		return err
	}
	const label = `{"metadata": {"labels": {"trusted": "x"}}}`
	assert.ErrorContains(t, status("pod p", label), system+"/trusted")
	assert.ErrorContains(t, status("namespace "+ns, label), system+"/trusted")
	_, err := try(`{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "`+ns+`", "labels": {"trusted": "x"}}}`,
		"replace --raw /api/v1/namespaces/"+ns+"/finalize -f -")
	assert.ErrorContains(t, err, system+"/trusted")
	assert.NoError(t, status("pod p", `{"metadata": {"labels": {"other": "x"}}}`))

	whileDown(t, func() {
		assert.NoError(t, status("pod p", `{"status": {"message": "x"}}`), "an ordinary status update is never sent")
		assert.NoError(t, status("pod p", `{"metadata": {"annotations": {"network": "x"}}}`), "nor is what no rule reads")
		assert.ErrorContains(t, status("pod p", label), unreachable)
	})
}

func TestATenantCannotPrepareCriticalPodsForAnOutage(t *testing.T) {
	ns := newNamespace(t)
	kubectl(t, "create role workloads --verb * --resource deployments,cronjobs -n "+ns)
	kubectl(t, "create rolebinding workloads --role workloads --user operator -n "+ns)
	applyRules(t, modRule(ns, "no-host-pid", "type: Reject, match: [{select: $.kind, matchValue: Pod}, {select: $.spec.hostPID}]"))
	podTemplate := func(restart, fields string) string {
		return strings.Replace(fmt.Sprintf(template, restart), "spec: {", "spec: {"+fields+", ", 1)
	}
	deployment := func(name, fields string) string {
		return manifest("apps/v1", "Deployment", "namespace: "+ns+", name: "+name,
			"spec: {selector: {matchLabels: {app: x}}, "+podTemplate("Always", fields)+"}")
	}
	const critical, create = "priorityClassName: system-cluster-critical", "create -f - --as operator"
	eventually(t, func(c *assert.CollectT) { pipe(c, deployment("typha", critical), create) })
	for _, workload := range []string{
		deployment("bad", critical+", hostPID: true"),
		manifest("batch/v1", "CronJob", "name: bad, namespace: "+ns,
			"spec: {schedule: '@daily', jobTemplate: {spec: {"+podTemplate("Never", critical+", hostPID: true")+"}}}"),
	} {
		_, err := try(workload, create)
		assert.ErrorContains(t, err, ns+"/no-host-pid")
	}

	whileDown(t, func() {
		_, err := try(deployment("bad", critical+", hostPID: true"), create)
		assert.ErrorContains(t, err, unreachable)
		pipe(t, deployment("ordinary", "hostPID: true"), create)
		kubectl(t, "label deployment typha a=b --as operator -n "+ns)
		pipe(t, deployment("repair", critical), "create -f -")
	})
}

func TestAnUnchangedManifestAppliesAgain(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	rules := func(name string) {
		applyRules(t,
			modRule(ns, "tolerate", `type: Patch, admissionOperations: [CREATE], match: [{select: $.kind, matchValues: [Pod, Job]}],
				patch: [{op: merge, path: /syntheticRefs/podSpec, value: {tolerations: [{key: `+name+`, operator: Exists}],
					dnsConfig: {options: [{name: `+name+`}]}, nodeSelector: {`+name+`: x}}}]`),
			modRule(ns, "mirror", `type: Patch, match: [{select: $.kind, matchValues: [Pod, Job]}], patch: [{op: replace,
				select: '$.syntheticRefs.containers[*].image', path: ., value: '{{ withRegistry "`+name+`.example.com" .SelectedItem }}'}]`))
	}
	objects := func(name, image string) (pod, job string) {
		spec := "spec: {restartPolicy: Never, tolerations: [{key: own, operator: Exists}], dnsConfig: {options: [{name: own}]}, " +
			"nodeSelector: {own: x}, containers: [{name: a, image: " + image + "}]}"
		metadata := "namespace: " + ns + ", name: " + name
		return manifest("v1", "Pod", metadata, spec), manifest("batch/v1", "Job", metadata, "spec: {template: {"+spec+"}}")
	}
	ways := map[string]string{"client": "apply -f -", "server": "apply --server-side -f -"}
	rules("old")
	for name, apply := range ways {
		pod, job := objects(name, "app")
		pipe(t, pod+job, apply)
		pipe(t, pod+job, apply+" --warnings-as-errors")
		_, changed := objects(name, "other")
		_, err := try(changed, apply)
		assert.ErrorContains(t, err, "field is immutable", name)
	}
	rules("new")
	for name, apply := range ways {
		pod, job := objects(name, "app")
		pipe(t, pod+job, apply)
		assert.Equal(t, "old.example.com/library/app old.example.com/library/app", pipe(t, pod+job, "get -f - -o jsonpath={..image}"))
		_, changed := objects(name, "other")
		_, err := try(changed, apply+" --warnings-as-errors")
		assert.Error(t, err, name)
	}
}
