package cluster

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
)

func TestRestart(t *testing.T) {
	ns := newNamespace(t)
	applyRule(t, ns, "label", labelling("probe", "x"))
	versions := func() string {
		return get(t, "-n "+ns+" modrule/label mutatingwebhookconfiguration/dragnet validatingwebhookconfiguration/dragnet",
			"{.items[*].metadata.resourceVersion}") + get(t, "secret dragnet-certificate -n "+system, " {.metadata.resourceVersion}")
	}
	// The first report comes a moment after Ready.
	eventually(t, func(c *assert.CollectT) { assert.NotEmpty(c, get(c, "modrule label -n "+ns, "{.status.report.time}")) })
	before := versions()

	dragnet.Kill()
	require.NoError(t, dragnet.Start())
	var first string
	eventually(t, func(c *assert.CollectT) { first = seen(c, ns, "probe") })
	assert.Equal(t, "x", first, "the first answer already has the rules")

	applyRule(t, ns, "later", labelling("other", "x")) // by now every controller has had its turn
	assert.Equal(t, before, versions(), "a restart writes nothing")
}

func TestWhileDragnetIsDown(t *testing.T) {
	ns := newNamespace(t)
	applyRule(t, ns, "label", labelling("probe", "x"))
	pipe(t, pod(ns, "waiting", ""), "create -f -")
	pipe(t, manifest("v1", "Namespace", "name: opted-out, labels: {"+v1beta1.IgnoreLabel+": 'true'}", "spec: {}"), "create -f -")

	whileDown(t, func() {
		_, err := try("", "create configmap probe -n "+ns)
		require.ErrorContains(t, err, "failed calling webhook")

		for _, spared := range []string{system, "kube-system", "opted-out"} {
			assert.Empty(t, seen(t, spared, "probe"))
		}
		kubectl(t, "annotate namespace "+system+" repaired=yes")
		kubectl(t, "annotate clusterrole/dragnet clusterrolebinding/dragnet repaired=yes")
		pipe(t, manifest("v1", "Node", "name: joins", "spec: {}"), "create -f -")
		require.NoError(t, bind(ns, "waiting", "joins", ""))
		kubectl(t, "delete modrule label -n "+ns)
	})
	assert.Empty(t, seen(t, ns, "probe"))
}

func TestAPIServerRestart(t *testing.T) {
	ns := newNamespace(t)
	applyRule(t, ns, "label", labelling("probe", "before"))
	require.NoError(t, cluster.RestartAPIServer(t.Context()))
	assert.Equal(t, "before", seen(t, ns, "probe"))
	applyRule(t, ns, "label", labelling("probe", "after"))
	assert.Equal(t, "after", seen(t, ns, "probe"))
}

func TestAReplicaThatCannotLoad(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	kubectl(t, "create serviceaccount powerless -n "+ns)
	kubeconfig, err := cluster.WriteKubeconfig(ns, kubectl(t, "create token powerless -n "+ns))
	require.NoError(t, err)
	replica, err := cluster.NewReplica()
	require.NoError(t, err)
	require.NoError(t, replica.Start("--kubeconfig", kubeconfig))
	defer replica.Kill()

	eventually(t, func(c *assert.CollectT) {
		assert.Contains(c, replica.Log(), "modrules.api.kubemod.io is forbidden")
		assert.ErrorContains(c, replica.Probe(t.Context()), "/readyz answers 500")
	})
	assert.NotContains(t, replica.Log(), "Serving the webhook")
	assert.NoError(t, replica.Stop(), "SIGTERM ends it with 0")
}
