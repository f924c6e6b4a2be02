package operations

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/test/harness"
)

// assertRemoved looks at a cluster that has no garbage collector, and a replica that still runs.
func assertRemoved(t *testing.T, namespace string) {
	t.Helper()
	assert.Never(t, func() bool { return sh(t, "kubectl get %s -o name", configurations) != "" }, 2*time.Second, 200*time.Millisecond)
	assert.NotContains(t, sh(t, "kubectl get -A -o name clusterroles,clusterrolebindings,roles,rolebindings,serviceaccounts,services,"+
		"deployments,poddisruptionbudgets,networkpolicies,secrets,leases,"+
		"validatingadmissionpolicies,validatingadmissionpolicybindings"), "dragnet")
	sh(t, "kubectl get crd modruleexceptions.api.kubemod.io")
	sh(t, "kubectl get modrule label reject -n %s; kubectl get namespace %s", namespace, system)
	requireSeen(t, namespace, "")
}

func TestUninstallAndReinstall(t *testing.T) {
	install(t, "--managed-namespaces=uninstall")
	r := start(t)
	ns := ruledNamespace(t, "uninstall")
	addRules(t, system, modRule(system, "obstacle",
		`type: Reject, targetNamespaceRegex: '.*', admissionOperations: [DELETE], match: [{select: $.kind}]`))

	assert.Regexp(t, "^deleted ValidatingWebhookConfiguration dragnet\n", sh(t, "dragnet uninstall"))
	assertRemoved(t, ns)
	assert.Equal(t, "Dragnet is not installed.", sh(t, "dragnet uninstall"))
	r.Kill()

	sh(t, "kubectl delete modrule obstacle -n %s; kubectl apply -k config/bundle", system)
	require.NoError(t, cluster.Adopt(t.Context()))
	start(t)
	eventually(t, func(c *assert.CollectT) { requireSeen(c, ns, "x") })
}

func installWithHelm(t *testing.T) *harness.Replica {
	uninstallAfter(t)
	// Helm takes over nothing that it did not make, such as the CRD of another test.
	sh(t, "kubectl delete --ignore-not-found crd modrules.api.kubemod.io modruleexceptions.api.kubemod.io")
	t.Cleanup(func() { sh(t, "helm uninstall dragnet -n %s --ignore-not-found", system) })
	return follow(t, "install.md", "With Helm")
}

func TestHelmUninstallAndReinstall(t *testing.T) {
	r := installWithHelm(t)
	ns := ruledNamespace(t, "helm")

	sh(t, "helm upgrade dragnet config/chart -n %s --reuse-values --set networkPolicy.enabled=true", system)
	sh(t, "kubectl get networkpolicy,poddisruptionbudget dragnet -n %s", system)
	requireSeen(t, ns, "x")

	sh(t, "helm uninstall dragnet -n %s", system)
	assertRemoved(t, ns)
	r.Kill()

	follow(t, "install.md", "With Helm")
	eventually(t, func(c *assert.CollectT) { requireSeen(c, ns, "x") })
}

func TestOptInRights(t *testing.T) {
	install(t, "--managed-namespaces=opted-in,roleless")
	for namespace, want := range map[string]string{"opted-in": "yes", "default": "no"} {
		for _, right := range []string{"list modrules", "patch modrules --subresource status", "patch pods", "create events", "list jobs"} {
			answer, _ := try("kubectl auth can-i " + right + " -n " + namespace + " --as system:serviceaccount:" + system + ":dragnet")
			assert.Equal(t, want, answer, "%s in %s", right, namespace)
		}
	}

	// A Role goes when its namespace does, and a tenant may be able to delete it.
	sh(t, "kubectl delete role dragnet-managed -n roleless")
	r := start(t)
	requireSeen(t, ruledNamespace(t, "opted-in"), "x")
	assert.Contains(t, r.Log(), "Going on without the rules of a managed namespace")

	require.NoError(t, cluster.Apply(t.Context(), "--managed-namespaces=opted-in,roleless"))
	requireSeen(t, ruledNamespace(t, "roleless"), "x")

	// Reports make do with the Roles.
	require.NoError(t, apply(barePod("roleless", "counted", "app")))
	addRules(t, system, modRule(system, "pods",
		"type: Reject, action: Audit, targetNamespaceRegex: .+, match: [{select: $.kind, matchValue: Pod}]"))
	shows(t, "1 0 1", "%s", counts(system, "pods"))

	// So do exceptions. Nothing but the clock brings the scan after this one has ended.
	require.NoError(t, apply("{apiVersion: api.kubemod.io/v1beta1, kind: ModRuleException, metadata: {name: x, namespace: roleless}, "+
		"spec: {rules: [pods], reason: r}}"))
	shows(t, "0 1 1", "%s", counts(system, "pods"))
	shows(t, "Active", "%s", field("modruleexception x -n roleless", "{.status.conditions[0].reason}"))
	sh(t, `kubectl patch modruleexception x -n roleless --type merge -p '{"spec": {"until": "%s"}}'`,
		time.Now().Add(3*time.Second).Format(time.RFC3339))
	shows(t, "1 0 1", "%s", counts(system, "pods"))

	// Rules elsewhere still turn Ready when a namespace that has rules loses its Role.
	sh(t, "kubectl delete role dragnet-managed -n opted-in")
	addRules(t, "roleless", modRule("roleless", "later", `type: Reject, match: [{select: '$.kind == "Service" && $.never'}]`))
}

func TestInstallingLeavesANamespacesPodSecurityAlone(t *testing.T) {
	const levels = "pod-security.kubernetes.io/enforce=baseline pod-security.kubernetes.io/warn=restricted"
	uninstallAfter(t)
	// A warning would mean that the Deployment breaks the restricted standard.
	installInto := func(namespace, flags string) {
		sh(t, "dragnet manifests --cluster-modrules-namespace %s %s | kubectl apply --warnings-as-errors -f -", namespace, flags)
		securityLabels(t, namespace, "enforce=baseline warn=restricted")
		sh(t, "dragnet uninstall")
	}
	sh(t, "kubectl create namespace labelled --save-config; kubectl label namespace labelled %s", levels)
	installInto("labelled", "")

	// kubectl apply takes away what another manifest of the same object has set.
	sh(t, "kubectl create namespace applied --dry-run=client -o yaml | kubectl label --local -o yaml -f - %s | kubectl apply -f -", levels)
	installInto("applied", "--create-namespace=false")
}
