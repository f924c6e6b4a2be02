package operations

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/controllers/registration"
	"dragnet/test/harness"
)

const (
	profiles = "modrule namespace-profiles -n " + system
	bound    = "example.com/profile"
)

// installProfiles follows the guide, which binds the namespace "shop" to the profile "standard".
func installProfiles(t *testing.T) {
	t.Cleanup(func() {
		sh(t, `kubectl delete --ignore-not-found -f samples/namespace-profile/rights
			kubectl delete networkpolicies,resourcequotas -A -l admission.kubemod.io/generated-by
			kubectl label namespaces --all %s-`, bound)
	})
	runControllers(t)
	eventually(t, func(c *assert.CollectT) {
		sh(c, "kubectl apply --dry-run=server -f samples/namespace-profile/profiles.yaml")
	})
	sh(t, "kubectl create namespace shop --dry-run=client -o yaml | kubectl apply -f -")
	follow(t, "namespace-profiles.md", "Set it up")
	shows(t, "profile profile", "%s", field("networkpolicies,resourcequotas -n shop", "{.items[*].metadata.name}"))
}

func editProfiles(t *testing.T, patch string) {
	sh(t, `kubectl patch %s --type merge -p '{"spec": {"params": {"profiles": %s}}}'`, profiles, patch)
}

// securityLabels waits for the pod security labels of a namespace, as "enforce=baseline ...".
func securityLabels(t *testing.T, namespace, want string) {
	t.Helper()
	shows(t, want, `kubectl get namespace %s --show-labels --no-headers | tr ', ' '\n\n' | sed -n 's,^pod-security.kubernetes.io/,,p' | `+
		`LC_ALL=C sort -t= -k1,1 | xargs`, namespace)
}

func TestNamespaceProfiles(t *testing.T) {
	install(t)
	start(t)
	sh(t, "kubectl create namespace older; kubectl label namespace older %s=batch pod-security.kubernetes.io/enforce=privileged "+
		"pod-security.kubernetes.io/audit=baseline", bound)
	installProfiles(t)
	const standard = "enforce=baseline enforce-version=latest warn=baseline warn-version=latest"

	t.Run("the network policy comes back", func(t *testing.T) {
		const spec = `{"podSelector": {}, "policyTypes": ["Ingress", "Egress"], "ingress": [{}], "egress": [
			{"to": [{"ipBlock": {"cidr": "0.0.0.0/0", "except": ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "169.254.0.0/16"]}},
			        {"ipBlock": {"cidr": "2000::/3"}}, {"podSelector": {}}]},
			{"to": [{"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "kube-system"}},
			"podSelector": {"matchLabels": {"k8s-app": "kube-dns"}}}],
			 "ports": [{"protocol": "UDP", "port": 53}, {"protocol": "TCP", "port": 53}]}]}`
		for _, drift := range []string{"get", "delete", `patch -p '{"spec": {"egress": [{}]}}'`,
			`patch -p '{"spec": {"podSelector": {"matchLabels": {"a": "b"}}}}'`} {
			sh(t, "kubectl %s -n shop networkpolicy profile", drift)
			eventually(t, func(c *assert.CollectT) {
				assert.JSONEq(c, spec, sh(c, "%s", field("networkpolicy profile -n shop", "{.spec}")))
			})
		}
	})

	t.Run("labels follow the profile", func(t *testing.T) {
		securityLabels(t, "shop", standard)
		securityLabels(t, "older", "audit=baseline enforce=restricted enforce-version=v1.34 warn=restricted warn-version=v1.34")
		sh(t, "kubectl label namespace shop --overwrite pod-security.kubernetes.io/enforce=privileged pod-security.kubernetes.io/warn-")
		securityLabels(t, "shop", standard)
		sh(t, "kubectl label namespace shop --overwrite %s=system", bound)
		securityLabels(t, "shop", "enforce=privileged enforce-version=latest")
		sh(t, "kubectl label namespace shop %s-", bound)
		securityLabels(t, "shop", "")
		shows(t, "", "kubectl get networkpolicies,resourcequotas -n shop -o name")
		sh(t, "kubectl label namespace shop %s=standard", bound)
		securityLabels(t, "shop", standard)
	})

	t.Run("the quota follows the profile", func(t *testing.T) {
		quota := field("resourcequota profile -n shop", "{.spec.hard}")
		editProfiles(t, `{"standard": {"quota": {"requests.cpu": 0.5, "requests.memory": null}}}`)
		shows(t, `{"requests.cpu":"500m"}`, "%s", quota)
		editProfiles(t, `{"standard": {"quota": null}}`)
		shows(t, "", "%s", quota)
	})

	t.Run("pods get defaults and overrides", func(t *testing.T) {
		create := func(namespace, spec string) (string, error) {
			return cluster.Kubectl(t.Context(), "---\n"+object("Pod", "name: p", `spec: {`+spec+`
				securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}},
				containers: [{name: c, image: i, securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]}`),
				"create", "--dry-run=server", "-n", namespace, "-f", "-", "-o",
				"jsonpath={.spec.nodeSelector} {.spec.priorityClassName}/{.spec.priority} {.spec.affinity..key}")
		}
		const affinity = "affinity: {nodeAffinity: " +
			"{requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: own, operator: Exists}]}]}}},"
		expect := func(namespace, spec, want string) {
			t.Helper()
			eventually(t, func(c *assert.CollectT) {
				got, err := create(namespace, spec)
				assert.NoError(c, err)
				assert.Equal(c, want, got)
			})
		}
		expect("shop", "", `{"example.com/pool":"general"} /0`)
		expect("shop", "nodeSelector: {a: b},", `{"a":"b"} /0`)
		expect("older", "", `{"example.com/pool":"batch"} batch-low/-100 example.com/spot`)
		expect("older", "nodeSelector: {a: b}, priorityClassName: batch-high,"+affinity, `{"example.com/pool":"batch"} batch-high/100 own`)
		expect("default", "", "/0")
		_, err := create("older", "priorityClassName: system-cluster-critical,")
		assert.ErrorContains(t, err, "does not allow the priority class system-cluster-critical")

		editProfiles(t, `{"batch": {"pods": {"overrides": {"priorityClassName": "batch-low", "affinity": {"nodeAffinity": {}}}}}}`)
		expect("older", "priorityClassName: batch-high,"+affinity, `{"example.com/pool":"batch"} batch-low/-100`)

		// A bad value is reported to the client, and the Pod goes through without it.
		editProfiles(t, `{"standard": {"pods": {"defaults": {"nodeSelector": ["general"], "priorityClassName": "missing"}}}}`)
		eventually(t, func(c *assert.CollectT) {
			output := sh(c,
				`kubectl run p --image i -n shop --dry-run=server -o jsonpath='[{.spec.nodeSelector}{.spec.priorityClassName}]' 2>&1`)
			assert.Regexp(c, `(?s)profile-placement was skipped.*takes a map.*profile-priority was skipped.*does not exist.*\[\]$`, output)
		})
	})

	t.Run("a bad level is reported and not applied", func(t *testing.T) {
		editProfiles(t, `{"standard": {"podSecurity": {"level": "basline"}}}`)
		assert.Regexp(t, `^Namespace shop: its fields: .*"basline"`, awaitCounts(t, system, "namespace-profiles", "2 1 1").Reasons[0])
		securityLabels(t, "shop", standard)
	})

	t.Run("the emergency switch stops it", func(t *testing.T) {
		sh(t, "kubectl annotate namespace %s %s=true", system, registration.DisabledAnnotation)
		shows(t, v1beta1.ReasonDisabled, "%s", field(profiles, "{.status.conditions[0].reason}"))
		sh(t, "kubectl delete networkpolicy profile -n older")
		comesToRest(t, "older")
		assert.Empty(t, sh(t, "kubectl get networkpolicies -n older -o name"))
		sh(t, "kubectl annotate namespace %s %s-", system, registration.DisabledAnnotation)
		shows(t, "profile", "%s", field("networkpolicy profile -n older", "{.metadata.name}"))
	})

	t.Run("a deleted profile takes only its own", func(t *testing.T) {
		editProfiles(t, `{"batch": null}`)
		securityLabels(t, "older", "audit=baseline enforce=privileged")
		sh(t, "kubectl delete %s", profiles)
		assert.Empty(t, sh(t, "kubectl get networkpolicies,resourcequotas -A -o name"))
		securityLabels(t, "shop", "")
	})
}

func TestGeneratingInOptInMode(t *testing.T) {
	n := newTenant(t)
	install(t, "--managed-namespaces=shop,"+n.ns)
	start(t)
	sh(t, "kubectl create namespace unmanaged; kubectl label namespace unmanaged %s=standard", bound)
	installProfiles(t)
	awaitCounts(t, system, "namespace-profiles", "1 1 0")
	assert.Empty(t, writes(t, "unmanaged"))

	// Dragnet's right to take off the finalizer goes with the namespace.
	n.allow()
	n.rule("g", generating(settings), "1 1 0")
	sh(t, "kubectl delete namespace %s --wait=false", n.ns)
	n.has("", "modrule g", "{.metadata.finalizers}")

	follow(t, "namespace-profiles.md", "Take it away")
	assert.Empty(t, sh(t, "kubectl get networkpolicies,resourcequotas -A -o name"))
	securityLabels(t, "shop", "")
}

func TestCleaningUpSurvivesDragnet(t *testing.T) {
	install(t)
	r := start(t)
	installProfiles(t)
	const count = 100
	var namespaces strings.Builder
	for i := range count - 1 {
		fmt.Fprintf(&namespaces, "---\n%s\n", object("Namespace",
			fmt.Sprintf("name: many-%d, labels: {%s: standard, pod-security.kubernetes.io/warn: privileged}", i, bound), ""))
	}
	require.NoError(t, apply(namespaces.String()))
	awaitCounts(t, system, "namespace-profiles", "100 100 0")

	// While it is down there is drift, and the spec loses a kind.
	r.Kill()
	sh(t, `kubectl patch -n shop networkpolicy profile -p '{"spec": {"podSelector": {"matchLabels": {"a": "b"}}}}'
		kubectl label namespace shop pod-security.kubernetes.io/enforce-
		kubectl delete %s --ignore-not-found --all
		kubectl patch %s --type json -p '[{"op": "remove", "path": "/spec/generate/1"}]'`, configurations, profiles)
	restart(t, r)
	shows(t, "", "kubectl get resourcequotas -A -o name")
	shows(t, "{}", "%s", field("networkpolicy profile -n shop", "{.spec.podSelector}"))
	securityLabels(t, "shop", "enforce=baseline enforce-version=latest warn=baseline warn-version=latest")

	// A Reject rule holds the clean-up half-way, so that it can be killed there.
	addRules(t, system, modRule(system, "obstacle", `type: Reject, targetNamespaceRegex: '^many-7$', admissionOperations: [DELETE],
		match: [{select: $.kind, matchValue: NetworkPolicy}]`))
	r.Kill()
	sh(t, "kubectl delete %s --wait=false", profiles)
	restart(t, r)
	shows(t, "CleaningUp 1", "%s", field(profiles, "{.status.conditions[0].reason} {.status.generate.failed}"))
	r.Kill()
	sh(t, "kubectl delete modrule obstacle -n %s", system)
	restart(t, r)
	shows(t, "", "%s", field(profiles, "{.metadata.name}"))
	assert.Empty(t, sh(t, "kubectl get networkpolicies -A -o name"))
	assert.Equal(t, fmt.Sprint(count-1), sh(t, "kubectl get namespaces -o name -l "+
		"'pod-security.kubernetes.io/warn=privileged,%s,!pod-security.kubernetes.io/enforce' | wc -l", bound))
	assert.NotContains(t, sh(t, "kubectl get namespaces -o jsonpath={.items[*].metadata.annotations}"), "admission.kubemod.io/fields-")
}

func restart(t *testing.T, r *harness.Replica) {
	require.NoError(t, r.Start())
	require.NoError(t, r.AwaitReady(t.Context()))
}

func TestUninstallingKeepsWhatWasGenerated(t *testing.T) {
	kept := func(t *testing.T) {
		comesToRest(t, "shop")
		sh(t, "kubectl get networkpolicy,resourcequota profile -n shop")
		securityLabels(t, "shop", "enforce=baseline enforce-version=latest warn=baseline warn-version=latest")
	}
	t.Run("with the command, and again", func(t *testing.T) {
		install(t)
		r := start(t)
		installProfiles(t)
		assert.Contains(t, sh(t, "dragnet uninstall"), "released ModRule "+system+"/namespace-profiles")
		sh(t, "kubectl delete %s --timeout 20s", profiles)
		kept(t)
		r.Kill()

		// The same rule takes up its objects again.
		install(t)
		start(t)
		addRules(t, system, "---\n"+readSample(t, "profiles.yaml"))
		awaitCounts(t, system, "namespace-profiles", "1 1 0")
	})
	t.Run("by deleting the CRD", func(t *testing.T) {
		install(t)
		start(t)
		installProfiles(t)
		sh(t, "kubectl delete crd modrules.api.kubemod.io --timeout 30s")
		kept(t)
		require.NoError(t, cluster.Apply(t.Context()))
	})
	t.Run("with Helm", func(t *testing.T) {
		installWithHelm(t)
		installProfiles(t)
		sh(t, "helm uninstall dragnet -n %s", system)
		sh(t, "kubectl delete %s --timeout 20s", profiles)
		kept(t)
	})
}

func readSample(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join(cluster.Root, "samples", "namespace-profile", name))
	require.NoError(t, err)
	return string(text)
}
