package cluster

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMergeAndDefaultCanBeAppliedTwice(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	applyRules(t, modRule(ns, "merge", `type: Patch, params: {agent: {image: 'agent:1'}},
		match: [{select: $.kind, matchValue: Deployment}], patch: [
		{op: merge, path: /spec/template/spec/containers, value: [{name: agent, image: '{{ .Target.syntheticRefs.params.agent.image }}'}]},
		{op: default, select: '$.syntheticRefs.containers[? @.name == "app"]', path: ./resources/requests,
		value: {cpu: 100m, memory: 64Mi}},
		{op: add, path: /spec/minReadySeconds, value: 5}]`))
	for name, apply := range map[string]string{"client": "apply", "server": "apply --server-side"} {
		for range 2 {
			assert.Equal(t, "1: app agent:1, 2, 64Mi, 5", pipe(t,
				deploymentWith(ns, name, "containers: [{name: app, image: app, resources: {requests: {cpu: '2'}}}]"),
				apply+" --warnings-as-errors -f - -o",
				"jsonpath={.metadata.generation}: {..containers[*].image}, {..containers[*].resources.requests.cpu}, "+
					"{..containers[*].resources.requests.memory}, {.spec.minReadySeconds}"), name)
		}
	}
}

func TestForEachWithExceptionsAndOldViolations(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	pipe(t, pod(ns, "old", "")+deploymentWith(ns, "old", plainContainer), "create -f -")
	applyRules(t, modRule(ns, "images", `type: Reject, allowExisting: true, params: {images: [good]},
		forEach: '$.syntheticRefs.containers[*]',
		match: [{select: '!(@.image in $.syntheticRefs.params.images)'}], rejectMessage: '{{ .SelectedItem.name }}', exceptions: [
		{match: [{select: '@.name', matchValue: excused}], reason: test, until: '2999-01-01'},
		{match: [{select: '@.name', matchValue: expired}], reason: test, until: '2001-01-01T00:00:00Z'}]`))

	kubectl(t, "label pod/old deployment/old still=updatable -n "+ns)
	const debug = "debug old --profile baseline -n "
	kubectl(t, debug+ns+" -c fine --image good")
	kubectl(t, debug+ns+" -c excused --image bad")
	_, err := try("", debug+ns+" -c expired --image bad")
	require.ErrorContains(t, err, ns+`/images: "expired"`)
	assert.NotContains(t, err.Error(), `"app"`)
	_, err = try("", "set image deployment/old app=worse -n "+ns)
	require.ErrorContains(t, err, ns+`/images: "app"`)
}

func TestCELSeesTheUser(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	applyRules(t, modRule(ns, "user",
		`type: Reject, params: {group: interns}, rejectMessage: '{{ .Target.syntheticRefs.request.userInfo.username }}',
		match: [{select: $.kind, matchValue: ConfigMap},
		{cel: 'params.group in request.userInfo.groups && namespaceObject.metadata.name == request.namespace'}]`))
	create := "create configmap c --as dev --as-group system:masters -n " + ns
	_, err := try("", create+" --as-group interns")
	require.ErrorContains(t, err, ns+`/user: "dev"`)
	kubectl(t, create)
}

func TestAKindlessRulePatchesOnlyPods(t *testing.T) {
	withoutRules(t)
	ns := newNamespace(t)
	applyRules(t, modRule(ns, "patch",
		`type: Patch, match: [{select: $.syntheticRefs.podSpec}], patch: [{op: add, path: /metadata/labels/pod, value: x}]`))
	assert.Equal(t, []string{"pods"}, registeredFor(t, "mutating", "pods", "deployments", "configmaps"))

	applyRules(t, modRule(ns, "other", onKind("Deployment")),
		modRule(ns, "reject", `type: Reject, match: [{select: '$.syntheticRefs.containers[*].image', matchValue: bad}]`))
	workloads := []string{"pods", "deployments", "replicasets", "statefulsets", "daemonsets", "jobs", "cronjobs"}
	assert.Equal(t, workloads, registeredFor(t, "validating", append(workloads, "configmaps")...))
	const labels = "create -f - -o jsonpath={.metadata.labels}"
	assert.JSONEq(t, `{"pod": "x"}`, pipe(t, pod(ns, "web", ""), labels))
	assert.JSONEq(t, `{"seen": "x"}`, pipe(t, deploymentWith(ns, "web", plainContainer), labels))
	_, err := try("", "create deployment bad --image bad -n "+ns)
	require.ErrorContains(t, err, ns+"/reject")
}

// registeredFor returns those of the resources that the mutating or the validating configuration has.
func registeredFor(t *testing.T, phase string, resources ...string) (found []string) {
	all := " " + get(t, phase+"webhookconfiguration dragnet", "{.webhooks[*].rules[*].resources[*]}") + " "
	for _, resource := range resources {
		if strings.Contains(all, " "+resource+" ") {
			found = append(found, resource)
		}
	}
	return found
}

func TestSelectorsAndRehearsalsWhileDown(t *testing.T) {
	withoutRules(t)
	namespace := func(name, labels string) string {
		return manifest("v1", "Namespace", "name: "+name+", labels: {"+labels+"}", "")
	}
	pipe(t, namespace("guarded", "stage: prod, team: a")+namespace("easy", "stage: dev, team: a")+namespace("unselected", ""),
		"create -f -")
	const rejecting = "type: Reject, match: [{select: $.kind, matchValue: ConfigMap}]"
	applyRules(t,
		modRule(system, "prod", "namespaceSelector: {matchLabels: {stage: prod}}, "+onKind("ConfigMap")),
		modRule(system, "teams",
			"failurePolicy: Ignore, namespaceSelector: {matchExpressions: [{key: team, operator: Exists}]}, "+onKind("ConfigMap")),
		modRule("easy", "warn", "action: Warn, "+onKind("ConfigMap")),
		modRule("easy", "audit", "action: Audit, "+rejecting))
	assert.Equal(t, []string{"x", "x", ""}, []string{seen(t, "guarded", "c"), seen(t, "easy", "c"), seen(t, "unselected", "c")})
	assert.Equal(t, "x", pipe(t, namespace("brand-new", "stage: prod")+manifest("v1", "ConfigMap", "name: c, namespace: brand-new", ""),
		"create -f - -o jsonpath={.metadata.labels.seen}"))

	refused := func(t assert.TestingT, namespace string) {
		_, err := try("", "create configmap c --dry-run=server -n "+namespace)
		assert.ErrorContains(t, err, unreachable, namespace)
	}
	whileDown(t, func() {
		refused(t, "guarded")
		assert.Empty(t, seen(t, "easy", "c")+seen(t, "unselected", "c"))
		pipe(t, namespace("newer", "stage: prod"), "create -f -")
		refused(t, "newer")
		kubectl(t, "label namespace guarded stage-")
		kubectl(t, "label namespace unselected stage=prod")
		eventually(t, func(c *assert.CollectT) {
			assert.Empty(c, seen(c, "guarded", "c"))
			refused(c, "unselected")
		})
	})
}

func TestAWarningIsOneLine(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	// The Patch rule makes the request go through both phases.
	applyRules(t, modRule(ns, "label", onKind("ConfigMap")), modRule(ns, "warn",
		`type: Reject, action: Warn, match: [{select: $.kind, matchValue: ConfigMap}], forEach: '$.data.*',
		rejectMessage: "{{ .SelectedItem }}\nis wrong in {{ .Target.metadata.name | default 0 }}"`))
	create := cluster.KubectlCommand(t.Context(), "create", "-f", "-")
	create.Stdin = strings.NewReader(manifest("v1", "ConfigMap", "generateName: c-, namespace: "+ns, "data: {a: one, b: two}"))
	output, err := create.CombinedOutput()
	require.NoError(t, err, "%s", output)
	assert.Regexp(t, `^Warning: ModRule `+ns+`/warn would reject this: one.+two.+\nconfigmap/c-\w+ created\n$`, string(output))
}
