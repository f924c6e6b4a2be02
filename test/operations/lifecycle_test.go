package operations

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/app/operator/rulehook"
)

func TestALostLeaseStopsOnlyTheWriting(t *testing.T) {
	install(t)
	r := start(t, "--enable-leader-election")
	ns := ruledNamespace(t, "lease")
	setHolder := func(holder string) {
		sh(t, `kubectl patch lease dragnet -n %s --type merge -p '{"spec": {"holderIdentity": %q, "leaseDurationSeconds": 600}}'`,
			system, holder)
	}

	setHolder("another")
	eventually(t, func(c *assert.CollectT) { assert.False(c, leads(c, r)) })
	require.NoError(t, apply(modRule(ns, "later", strings.Replace(labelling, "value: x", "value: later", 1)+", executionTier: 1")))
	eventually(t, func(c *assert.CollectT) { requireSeen(c, ns, "later") })
	_, err := try("kubectl wait modrule/later --for condition=Ready --timeout 1s -n " + ns)
	assert.ErrorContains(t, err, "timed out", "only the leader writes a status")
	assert.NoError(t, r.Probe(t.Context()))

	setHolder("")
	sh(t, "kubectl wait modrule/later --for condition=Ready -n %s", ns)
	assert.True(t, leads(t, r))
}

func TestSIGTERMDrains(t *testing.T) {
	install(t)
	r := start(t, "--enable-leader-election", "--shutdown-delay", "3s")
	ns := ruledNamespace(t, "drain")
	const review = `{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview",
		"request": {"uid": "1", "operation": "CREATE", "namespace": "drain", "object": {"apiVersion": "v1", "kind": "ConfigMap"}}}`
	bundle := registeredCAs(t)
	slow, unused := dial(t, r, bundle), dial(t, r, bundle)
	defer slow.Close()
	defer unused.Close()
	_, err := fmt.Fprintf(slow, "POST %s HTTP/1.1\r\nHost: dragnet\r\nContent-Length: %d\r\n\r\n", rulehook.MutatePath, len(review))
	require.NoError(t, err)

	stopped := make(chan error, 1)
	go func() { stopped <- r.Stop() }()
	eventually(t, func(c *assert.CollectT) {
		assert.ErrorContains(c, r.Probe(t.Context()), "/readyz answers 500")
		assert.Empty(c, sh(c, "kubectl get lease dragnet -n %s -o jsonpath={.spec.holderIdentity}", system), "the lease goes first")
	})
	requireSeen(t, ns, "x")

	_, err = unused.Read(make([]byte, 1))
	require.ErrorIs(t, err, io.EOF, "a connection without a request is closed in good order")
	_, err = net.DialTimeout("tcp", r.WebhookAddr, time.Second)
	require.Error(t, err)

	_, err = io.WriteString(slow, review)
	require.NoError(t, err)
	response, err := http.ReadResponse(bufio.NewReader(slow), nil)
	require.NoError(t, err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	assert.Contains(t, string(answer), "JSONPatch", "the request in flight is finished")
	assert.NoError(t, <-stopped)
}

func TestTheEmergencySwitch(t *testing.T) {
	install(t)
	r := start(t)
	ns := ruledNamespace(t, "emergency")
	assertOff := func() {
		eventually(t, func(c *assert.CollectT) {
			assert.Equal(c, "Disabled", sh(c, "kubectl get modrule label -n %s -o jsonpath={.status.conditions[0].reason}", ns))
		})
		assert.Empty(t, sh(t, "kubectl get %s -o name", configurations))
		requireSeen(t, ns, "")
	}

	follow(t, "operations.md", "Switch it off")
	assertOff()
	follow(t, "operations.md", "Switch it on again")
	requireSeen(t, ns, "x")

	r.Kill()
	_, err := seen(ns)
	require.ErrorContains(t, err, "failed calling webhook")
	follow(t, "operations.md", "Switch it off")
	eventually(t, func(c *assert.CollectT) { requireSeen(c, ns, "") })
	require.NoError(t, cluster.Apply(t.Context()), "as a GitOps tool would")
	start(t)
	assertOff()
	follow(t, "operations.md", "Switch it on again")
	requireSeen(t, ns, "x")
}
