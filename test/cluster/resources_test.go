package cluster

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/core/kube/guard"
)

const unreachable = "failed calling webhook"

// onKind is the start of the spec of a rule that labels a kind.
func onKind(kind string) string {
	return `type: Patch, match: [{select: $.kind, matchValue: ` + kind + `}], patch: [{op: add, path: /metadata/labels/seen, value: x}]`
}

// applyRules writes rules in one go, and waits for them as a user does.
func applyRules(t *testing.T, rules ...string) {
	t.Helper()
	pipe(t, strings.Join(rules, ""), "apply -f -")
	pipe(t, strings.Join(rules, ""), "wait --for condition=Ready -f -")
}

// registered returns the resources in both configurations.
func registered(t require.TestingT) []string {
	return strings.Fields(get(t, "mutatingwebhookconfiguration/dragnet validatingwebhookconfiguration/dragnet",
		"{.items[*].webhooks[*].rules[*].resources[*]}"))
}

// withoutRules is for tests that do not run in parallel. It deletes every rule, now and when the test ends.
func withoutRules(t *testing.T) {
	deleteAll := func() {
		kubectl(t, "delete modrules --all -A --wait=false")
		eventually(t, func(c *assert.CollectT) {
			const always = "modruleexceptions modrules modruleexceptions modrules namespaces namespaces/finalize namespaces/status"
			assert.Equal(c, strings.Fields(always), registered(c))
		})
	}
	deleteAll()
	t.Cleanup(deleteAll)
}

func TestOnlyWhatAFailRuleCoversIsRefused(t *testing.T) {
	withoutRules(t)
	ns := newNamespace(t)
	for _, name := range []string{"lenient", "bystander"} {
		kubectl(t, "create namespace "+name)
	}
	applyRules(t,
		modRule(ns, "pods", onKind("Pod")),
		modRule(ns, "open-too", "failurePolicy: Ignore, "+onKind("Pod")),
		modRule(ns, "leases", onKind("Lease")),
		modRule(ns, "deletion", "type: Reject, admissionOperations: [DELETE], match: [{select: $.kind, matchValue: Secret}]"),
		modRule("lenient", "pods", "failurePolicy: Ignore, "+onKind("Pod")),
		modRule("lenient", "configmaps", onKind("ConfigMap")),
		modRule("lenient", "leases", "failurePolicy: Fail, "+onKind("Lease")),
		modRule(system, "pattern", `targetNamespaceRegex: '^(?<n>later)-|kube|"\) \|\| true', `+onKind("ServiceAccount")),
		modRule(system, "pod-pattern", "targetNamespaceRegex: '^later-', "+onKind("Pod")),
		modRule(system, "nodes", onKind("Node")))
	assert.NotContains(t, registered(t), "pods/binding", "no rule reads the node")
	applyRules(t, modRule(ns, "node",
		"type: Reject, match: [{select: $.kind, matchValue: Pod}, {select: $.syntheticRefs.node.spec.unschedulable}]"))
	assert.Contains(t, registered(t), "pods/binding")
	pipe(t, pod(ns, "waiting", ""), "create -f -")

	object := func(apiVersion, kind, namespace string) string {
		return manifest(apiVersion, kind, "generateName: x-, namespace: "+namespace, "")
	}
	daemon := func(class string) string {
		return manifest("v1", "Pod", "generateName: x-, labels: {controller-revision-hash: h}, namespace: "+ns,
			"spec: {priorityClassName: "+class+", containers: [{name: app, image: app}]}")
	}
	const asController = "create -f - --as " + guard.ControllerPrefix + "daemon-set-controller"
	assert.Equal(t, "x", pipe(t, daemon("system-node-critical"), asController+" -o jsonpath={.metadata.labels.seen}"))

	dragnet.Kill()
	defer func() {
		require.NoError(t, dragnet.Start())
		require.NoError(t, dragnet.AwaitReady(t.Context()))
	}()
	kubectl(t, "create namespace later-on")
	pipe(t, object("v1", "ConfigMap", ns)+object("coordination.k8s.io/v1", "Lease", ns)+
		manifest("v1", "Secret", "name: kept, namespace: "+ns, "")+
		pod("lenient", "p", "")+pod("bystander", "p", "")+object("v1", "ServiceAccount", "bystander")+
		pod("kube-system", "p", "")+object("v1", "ServiceAccount", "kube-system")+manifest("v1", "Node", "name: fresh", ""), "create -f -")
	pipe(t, daemon("system-node-critical"), asController)
	pipe(t, daemon("system-cluster-critical"), "create -f - --as "+guard.ControllerPrefix+"replicaset-controller")
	require.NoError(t, bind(ns, "waiting", "fresh", ""))

	for name, c := range map[string][2]string{
		"Fail wins over Ignore":           {pod(ns, "p", ""), "create -f -"},
		"another kind of that namespace":  {object("v1", "ConfigMap", "lenient"), "create -f -"},
		"Fail in so many words":           {object("coordination.k8s.io/v1", "Lease", "lenient"), "create -f -"},
		"a namespace newer than the rule": {object("v1", "ServiceAccount", "later-on"), "create -f -"},
		"a Pod in such a namespace":       {pod("later-on", "p", ""), "create -f -"},
		"the rule's operation":            {"", "delete secret kept -n " + ns},
		"a DaemonSet's ordinary Pod":      {daemon("null"), asController},
		"someone else's critical Pod":     {daemon("system-node-critical"), "create -f -"},
	} {
		_, err := try(c[0], c[1])
		assert.ErrorContains(t, err, unreachable, name)
	}
}

func TestTheAPIServerStartsUnderFailRules(t *testing.T) {
	withoutRules(t)
	applyRules(t, modRule(system, "all", `type: Reject, failurePolicy: Fail, targetNamespaceRegex: '.*', admissionOperations: [CREATE],
		match: [{select: $.kind,
			matchValues: [Namespace, Service, Endpoints, Lease, PriorityClass, ClusterRole, Role, FlowSchema, IPAddress]}]`))
	const own = "service/kubernetes flowschema/probes clusterrole/system:basic-user"
	whileDown(t, func() {
		kubectl(t, "delete --wait=false "+own)
		kubectl(t, "delete role system:controller:bootstrap-signer -n kube-public")
		require.NoError(t, cluster.RestartAPIServer(t.Context()))
		eventually(t, func(c *assert.CollectT) { kubectl(c, "get "+own) })
		_, err := try("", "create service clusterip other --tcp 80")
		assert.ErrorContains(t, err, unreachable)
	})
}

func TestWhyARuleHearsNothing(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	reasons := map[string]string{
		"ValidatingWebhookConfiguration": v1beta1.ReasonNeverSent,
		"TokenReview":                    v1beta1.ReasonNeverSent,
		"Pood":                           v1beta1.ReasonNotServed,
	}
	for kind, reason := range reasons {
		pipe(t, modRule(ns, strings.ToLower(kind), onKind(kind)), "create -f -")
		awaitReason(t, ns, strings.ToLower(kind), reason)
	}
	applyRules(t, modRule(ns, "node", onKind("Node")),
		modRule(ns, "partly", "type: Reject, match: [{select: $.kind, matchValues: [Pod, Pood]}]"))
	assert.Equal(t, v1beta1.ReasonNothingToMatch, get(t, "modrule node -n "+ns, "{.status.conditions[0].reason}"))
	assert.Equal(t, "The rule is in effect. Not served: Pood.", get(t, "modrule partly -n "+ns, "{.status.conditions[0].message}"))
}

func TestSubresourcesAreHeardByName(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	applyRules(t,
		modRule(ns, "exec", "type: Reject, resources: [pods/exec], match: [{select: '$.command[*]', matchValue: sh}]"),
		modRule(ns, "scale", "type: Reject, resources: [deployments.apps/scale], match: [{select: $.spec.replicas > 3}]"))
	pipe(t, pod(ns, "web", ""), "create -f -")
	kubectl(t, "create deployment web --image app -n "+ns)
	_, err := try("", "exec web -n "+ns+" -- sh")
	assert.ErrorContains(t, err, ns+"/exec")
	_, err = try("", "scale deployment web --replicas 4 -n "+ns)
	assert.ErrorContains(t, err, ns+"/scale")
}

func TestKindsFromAPatternFromCELAndFromAStar(t *testing.T) {
	withoutRules(t)
	ns := newNamespace(t)
	const refusing = `type: Reject, match: [{select: $.metadata.name, matchValue: %s}, %s]`
	applyRule(t, ns, "pattern", fmt.Sprintf(refusing, "pattern", `{select: $.kind, matchRegex: ^Network}`))
	applyRule(t, ns, "cel", fmt.Sprintf(refusing, "cel", `{cel: 'object.kind == "NetworkPolicy"'}`))
	applyRule(t, system, "star", "resources: ['*'], targetNamespaceRegex: '.*', "+fmt.Sprintf(refusing, "star", "{select: $.kind}"))
	policy := func(name string) string {
		return manifest("networking.k8s.io/v1", "NetworkPolicy", "namespace: "+ns+", name: "+name, "spec: {podSelector: {}}")
	}
	lease := func(name string) string {
		return manifest("coordination.k8s.io/v1", "Lease", "namespace: "+ns+", name: "+name, "spec: {}")
	}
	for _, refused := range []string{policy("pattern"), policy("cel"), policy("star"), lease("star")} {
		_, err := try(refused, "create -f -")
		assert.ErrorContains(t, err, "rejected by the following ModRule", refused)
	}
	whileDown(t, func() {
		pipe(t, lease("while-down"), "create -f -")
		_, err := try(policy("while-down"), "create -f -")
		assert.ErrorContains(t, err, "failed calling webhook")
	})
}
