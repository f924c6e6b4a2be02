package operations

import (
	"bytes"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

const readyOf = `kubectl get modrule %s -n %s -o jsonpath='{.status.conditions[0].reason}: {.status.conditions[0].message}'`

func awaitReady(t *testing.T, namespace, name string, parts ...string) {
	t.Helper()
	eventually(t, func(c *assert.CollectT) {
		ready := sh(c, readyOf, name, namespace)
		for _, part := range parts {
			assert.Contains(c, ready, part)
		}
	})
}

func TestNothingFailsClosedBehindAFirewallAndARestartReopensNothing(t *testing.T) {
	install(t)
	// It accepts connections and never answers, like a firewall that drops packets.
	firewall, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer firewall.Close()
	blocked := "--webhook-url=https://" + firewall.Addr().String()

	replica := start(t, blocked)
	require.NoError(t, replica.AwaitReady(t.Context()))
	store(t, "---\n{apiVersion: v1, kind: Namespace, metadata: {name: firewall}}\n"+modRule("firewall", "label", labelling))
	_, port, _ := net.SplitHostPort(replica.WebhookAddr)
	awaitReady(t, "firewall", "label", "NotRegistered: the API server cannot call Dragnet", "Open TCP port "+port)
	requireSeen(t, "firewall", "")
	replica.Kill()

	replica = start(t)
	awaitReady(t, "firewall", "label", "Active")
	replica.Kill()

	start(t, blocked)
	awaitReady(t, "firewall", "label", "NotRegistered")
	assert.Contains(t, sh(t, "kubectl get mutatingwebhookconfiguration dragnet -o jsonpath='{.webhooks[1]}'"), `"failurePolicy":"Fail"`)
}

func TestAnotherWriterIsReportedAndNotFought(t *testing.T) {
	install(t)
	start(t)
	ns := ruledNamespace(t, "another-writer")
	assert.Equal(t, "true true", sh(t, `kubectl get mutatingwebhookconfiguration/dragnet validatingwebhookconfiguration/dragnet `+
		`-o jsonpath='{.items[*].metadata.annotations.admissions\.enforcer/disabled}'`))
	eventually(t, func(c *assert.CollectT) {
		sh(c, `kubectl patch mutatingwebhookconfiguration dragnet --field-manager enforcer --type json `+
			`-p '[{"op": "replace", "path": "/webhooks/0/timeoutSeconds", "value": 9}]'`)
		assert.Contains(c, sh(c, readyOf, "label", ns), `RegistrationEdited: The field manager "enforcer" keeps changing`)
	})
	awaitReady(t, ns, "label", "Active")
}

// refusingProxy stands in for the API server of GKE Autopilot, which refuses a webhook configuration that names Nodes.
// It returns a kubeconfig with Dragnet's own account.
func refusingProxy(t *testing.T) string {
	config, err := clientcmd.BuildConfigFromFlags("", cluster.Kubeconfig)
	require.NoError(t, err)
	config.BearerToken = sh(t, "kubectl create token dragnet -n kubemod-system")
	target, err := url.Parse(config.Host)
	require.NoError(t, err)
	forward := httputil.NewSingleHostReverseProxy(target)
	forward.ErrorLog = log.New(io.Discard, "", 0)
	forward.Transport, err = rest.TransportFor(config)
	require.NoError(t, err)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if !strings.Contains(r.URL.Path, "webhookconfigurations") || !bytes.Contains(body, []byte("nodes")) {
			forward.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusBadRequest)
		_, _ = io.WriteString(w, `{"apiVersion": "v1", "kind": "Status", "status": "Failure", "code": 400, "message": "nodes are managed"}`)
	}))
	t.Cleanup(server.Close)
	path := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, os.WriteFile(path, []byte(`{current-context: c, contexts: [{name: c, context: {cluster: c}}],
		clusters: [{name: c, cluster: {server: "`+server.URL+`"}}]}`), 0o600))
	return path
}

func TestARefusedEntryLeavesTheOtherRulesRegistered(t *testing.T) {
	install(t)
	start(t, "--kubeconfig", refusingProxy(t))
	store(t, modRule("kubemod-system", "both", "targetNamespaceRegex: '.*', type: Reject, "+
		"match: [{select: $.kind, matchValues: [Node, Secret]}, {select: $.metadata.name, matchValue: refused}]"))
	awaitReady(t, "kubemod-system", "both", "NotRegistered: The cluster accepts no webhook for nodes.", "nodes are managed")
	ns := ruledNamespace(t, "autopilot")
	requireSeen(t, ns, "x")
	_, err := try("kubectl create secret generic refused -n " + ns)
	assert.ErrorContains(t, err, "kubemod-system/both")
}
