package operations

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	certutil "k8s.io/client-go/util/cert"

	"dragnet/test/harness"
)

func registeredCAs(t require.TestingT) []byte {
	bundle, err := base64.StdEncoding.DecodeString(
		sh(t, "kubectl get mutatingwebhookconfiguration dragnet -o jsonpath={.webhooks[0].clientConfig.caBundle}"))
	require.NoError(t, err)
	return bundle
}

// dial connects as an API server would that trusts bundle.
func dial(t require.TestingT, r *harness.Replica, bundle []byte) *tls.Conn {
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(bundle)
	conn, err := tls.Dial("tcp", r.WebhookAddr, &tls.Config{RootCAs: roots})
	require.NoError(t, err)
	return conn
}

// requireRotation demands that after cause the CA is replaced, and that every handshake on the way succeeds.
func requireRotation(t *testing.T, replicas []*harness.Replica, cause func()) {
	t.Helper()
	old := registeredCAs(t)
	cause()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		bundle := registeredCAs(t)
		for _, r := range replicas {
			require.NoError(t, dial(t, r, bundle).Close())
		}
		if !bytes.Contains(bundle, old) {
			return
		}
		require.True(t, time.Now().Before(deadline), "the old CA is still registered")
	}
}

func TestTheCertificateRenewsAndHeals(t *testing.T) {
	install(t)
	r := start(t, "--certificate-overlap", "3s")
	ns := ruledNamespace(t, "certificates")
	setSecret := func(data string) {
		sh(t, `kubectl patch secret dragnet-certificate -n %s --type json -p '[{"op": "replace", "path": "/data", "value": {%s}}]'`,
			system, data)
	}
	text := base64.StdEncoding.EncodeToString

	requireRotation(t, []*harness.Replica{r}, func() { setSecret(`"tls.crt": "` + text([]byte("damaged")) + `"`) })

	want := registeredCAs(t)
	for _, bundle := range []string{"", text([]byte("from an old manifest"))} {
		sh(t, `kubectl patch mutatingwebhookconfiguration dragnet --type json -p '[
			{"op": "replace", "path": "/webhooks/0/clientConfig/caBundle", "value": %q}]'`, bundle)
		eventually(t, func(c *assert.CollectT) { assert.Equal(c, want, registeredCAs(c)) })
	}

	// Time passes while no replica runs, until the registered certificate has two days left.
	r.Kill()
	chain, key, err := certutil.GenerateSelfSignedCertKeyWithOptions(
		certutil.SelfSignedCertKeyOptions{Host: "127.0.0.1", MaxAge: 48 * time.Hour})
	require.NoError(t, err)
	setSecret(fmt.Sprintf(`"ca.crt": %q, "tls.crt": %[1]q, "tls.key": %q`, text(chain), text(key)))
	sh(t, `kubectl get %s -o json | sed 's|"caBundle": ".*"|"caBundle": %q|' | kubectl replace -f -`, configurations, text(chain))
	requireRotation(t, []*harness.Replica{r}, func() {
		require.NoError(t, r.Start("--certificate-overlap", "3s"))
		require.NoError(t, r.AwaitReady(t.Context()))
	})
	conn := dial(t, r, registeredCAs(t))
	defer conn.Close()
	expiry := conn.ConnectionState().PeerCertificates[0].NotAfter
	assert.WithinDuration(t, time.Now().AddDate(1, 0, 0), expiry, 72*time.Hour)
	assert.Contains(t, metrics(t, r), fmt.Sprintf("dragnet_certificate_expiry_timestamp_seconds %g\n", float64(expiry.Unix())))
	requireSeen(t, ns, "x")
}

func TestTheRightToTheCertificateYieldsNoToken(t *testing.T) {
	install(t)
	const secret = `{"apiVersion": "v1", "kind": "Secret", "type": %q, ` +
		`"metadata": {"name": %q, "annotations": {"kubernetes.io/service-account.name": "other"}}}`
	create := func(secretType, name string) error {
		_, err := cluster.Kubectl(t.Context(), fmt.Sprintf(secret, secretType, name), "apply", "--server-side", "--dry-run=server",
			"-f", "-", "-n", system, "--as", "system:serviceaccount:"+system+":dragnet")
		return err
	}
	eventually(t, func(c *assert.CollectT) {
		assert.NoError(c, create("Opaque", "dragnet-certificate"))
		assert.ErrorContains(c, create("Opaque", "other"), "forbidden")
		assert.ErrorContains(c, create("kubernetes.io/service-account-token", "dragnet-certificate"), "cannot be a service account token")
	})
}

func TestASuppliedCertificateIsFollowed(t *testing.T) {
	install(t)
	flags := []string{"--enable-leader-election", "--certificate-overlap", "3s"}
	old := start(t, flags...)
	ns := ruledNamespace(t, "supplied")
	t.Cleanup(func() { sh(t, "kubectl delete secret mine -n %s --ignore-not-found", system) })
	supply := func(host string) (chain []byte) {
		options := certutil.SelfSignedCertKeyOptions{Host: host, MaxAge: 48 * time.Hour}
		chain, key, err := certutil.GenerateSelfSignedCertKeyWithOptions(options)
		require.NoError(t, err)
		sh(t, "kubectl create secret tls mine -n %s --cert <(echo '%s') --key <(echo '%s') --dry-run=client -o yaml | kubectl apply -f -",
			system, chain, key)
		return chain
	}
	requireServed := func(r *harness.Replica, chain []byte) {
		conn := dial(t, r, chain)
		require.NoError(t, conn.Close())
		requireSeen(t, ns, "x")
	}

	// A rolling update brings a replica that wants the Secret, while one that issues its own still leads.
	sh(t, "helm template dragnet config/chart -n %s --kube-version 1.34.0 --no-hooks --set certificateSecret=mine | kubectl apply -f -",
		system)
	require.NoError(t, cluster.Adopt(t.Context()))
	supply("other.example.com")
	r, err := cluster.NewReplica()
	require.NoError(t, err)
	require.NoError(t, r.Start(flags...))
	t.Cleanup(func() { r.Kill() }) // a restart replaces the process
	eventually(t, func(c *assert.CollectT) {
		assert.Contains(c, r.Log(), "the Secret "+system+"/mine: x509: cannot validate certificate for 127.0.0.1")
	})
	require.Error(t, r.Probe(t.Context()))

	var chain []byte
	requireRotation(t, []*harness.Replica{old}, func() { chain = supply("127.0.0.1") })
	require.NoError(t, r.AwaitReady(t.Context()))
	requireServed(r, chain)

	// A renewal, with a new CA.
	requireRotation(t, []*harness.Replica{old, r}, func() { chain = supply("127.0.0.1") })
	requireServed(r, chain)

	// The copy outlives the source, also across a restart.
	sh(t, "kubectl delete secret mine -n %s", system)
	r.Kill()
	require.NoError(t, r.Start(flags...))
	require.NoError(t, r.AwaitReady(t.Context()))
	assert.Contains(t, r.Log(), "Going on with the last good certificate")
	requireServed(r, chain)
}
