package operations

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
)

// installGenerating installs Dragnet, with more rights through its aggregated role, and the controllers that it takes.
func installGenerating(t *testing.T, moreControllers ...string) {
	install(t)
	runControllers(t, moreControllers...)
	sh(t, "kubectl apply -f samples/namespace-profile/rights")
	require.NoError(t, apply(`---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: generating, labels: {`+v1beta1.AggregateLabel+`: "true"}},
 rules: [{apiGroups: ["", apps, toys.example.com], resources: [configmaps, secrets, serviceaccounts, deployments, toys],
          verbs: [get, list, watch, create, patch, delete]}]}`))
	t.Cleanup(func() { sh(t, "kubectl delete clusterrole generating dragnet-namespace-profiles") })
	shows(t, "yes", "kubectl auth can-i create secrets --as system:serviceaccount:%s:dragnet", system)
}

func runControllers(t *testing.T, more ...string) {
	controllers := append([]string{"clusterrole-aggregation", "namespace", "resourcequota"}, more...)
	manager, err := cluster.StartProgram("kube-controller-manager", "--kubeconfig", cluster.Kubeconfig, "--leader-elect=false",
		"--secure-port=0", "--controllers="+strings.Join(controllers, ","))
	require.NoError(t, err)
	t.Cleanup(manager.Kill)
}

// shows waits until a command prints want.
func shows(t *testing.T, want, format string, args ...any) {
	t.Helper()
	eventually(t, func(c *assert.CollectT) { assert.Equal(c, want, sh(c, format, args...)) })
}

// field returns a command that prints fields of an object, or nothing if it does not exist.
func field(object, template string) string {
	return "kubectl get --ignore-not-found " + object + " -o jsonpath='" + template + "'"
}

// generating is the spec of a rule that matches the ServiceAccounts with the label "on".
func generating(entries ...string) string {
	return "type: Generate, match: [{select: $.kind, matchValue: ServiceAccount}, {select: '$.metadata.labels.on'}], generate: [{object: " +
		strings.Join(entries, "}, {object: ") + "}]"
}

func object(kind, metadata, fields string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: %s, metadata: {%s}, %s}", kind, metadata, fields)
}

const sameName = "name: '{{ .Target.metadata.name }}'"

// tenant is a test with a namespace of its own, in which the ServiceAccount "a" has the label "on".
type tenant struct {
	*testing.T
	ns string
}

func newTenant(t *testing.T) tenant {
	n := tenant{t, strings.ToLower(strings.ReplaceAll(t.Name()[strings.LastIndex(t.Name(), "/")+1:], "_", "-"))}
	sh(t, "kubectl create namespace %[1]s; kubectl create -n %[1]s serviceaccount a; kubectl label -n %[1]s serviceaccount a on=1", n.ns)
	return n
}

func (n tenant) kubectl(format string, args ...any) string {
	n.Helper()
	return sh(n, "kubectl -n "+n.ns+" "+format, args...)
}

// allow gives Dragnet rights in this namespace alone.
func (n tenant) allow() {
	n.kubectl("create role generating --verb get,list,watch,create,patch,delete --resource configmaps,serviceaccounts")
	n.kubectl("create rolebinding generating --role generating --serviceaccount %s:dragnet", system)
}

func (n tenant) has(want, object, template string) {
	n.Helper()
	shows(n.T, want, "%s", field("-n "+n.ns+" "+object, template))
}

// rule writes a rule, and returns its status once that counts matched, in sync and failed as in want.
func (n tenant) rule(name, spec, want string) v1beta1.GenerateStatus {
	n.Helper()
	store(n.T, modRule(n.ns, name, spec))
	return awaitCounts(n.T, n.ns, name, want)
}

// store retries, as the webhook may be moving.
func store(t *testing.T, manifests string) {
	t.Helper()
	eventually(t, func(c *assert.CollectT) { assert.NoError(c, apply(manifests)) })
}

func awaitCounts(t *testing.T, namespace, name, want string) (status v1beta1.GenerateStatus) {
	t.Helper()
	eventually(t, func(c *assert.CollectT) {
		var m v1beta1.ModRule
		require.NoError(c, json.Unmarshal([]byte(sh(c, "kubectl get modrule -n %s %s -o json", namespace, name)), &m))
		require.Equal(c, m.Generation, m.Status.ObservedGeneration)
		require.Equal(c, v1beta1.ReasonActive, m.Status.Conditions[0].Reason, m.Status.Conditions[0].Message)
		status = *m.Status.Generate
		assert.Equal(c, want, fmt.Sprint(status.Matched, status.InSync, status.Failed), "%q", status.Reasons)
	})
	return status
}

// writes lists what Dragnet has tried to write so far, in one namespace or in all, apart from its own upkeep.
func writes(t require.TestingT, namespace string) (found []string) {
	log, err := cluster.AuditLog()
	require.NoError(t, err)
	for line := range strings.Lines(string(log)) {
		var event struct {
			Verb, RequestURI string
			User             struct{ Username string }
			ObjectRef        struct{ Resource, Namespace string }
		}
		if !strings.Contains(line, ":dragnet\"") || json.Unmarshal([]byte(line), &event) != nil {
			continue
		}
		upkeep := slices.Contains([]string{"leases", "subjectaccessreviews", "events"}, event.ObjectRef.Resource) ||
			strings.HasSuffix(event.ObjectRef.Resource, "webhookconfigurations") ||
			event.ObjectRef.Resource == "modrules" && strings.Contains(event.RequestURI, "dryRun")
		if strings.HasSuffix(event.User.Username, ":dragnet") && !upkeep && (namespace == "" || event.ObjectRef.Namespace == namespace) {
			found = append(found, event.Verb+" "+event.RequestURI)
		}
	}
	return found
}

// quiet is longer than the pause of a write loop that is merely slowed.
const quiet = 1500 * time.Millisecond

// comesToRest waits for a while in which Dragnet writes nothing.
func comesToRest(t *testing.T, namespace string) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		before := len(writes(c, namespace))
		time.Sleep(quiet)
		assert.Empty(c, writes(c, namespace)[before:])
	}, 20*time.Second, 10*time.Millisecond)
}
