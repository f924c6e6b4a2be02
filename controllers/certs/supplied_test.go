package certs

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
)

// issued is a certificate for the Service from a root and an intermediate CA, in PEM.
type issued struct{ root, rootKey, intermediate, leaf, key []byte }

func issueChain(t *testing.T, now time.Time) (c issued) {
	signed := func(template *x509.Certificate, issuer *tls.Certificate) (cert, key []byte, pair *tls.Certificate) {
		cert, key, err := sign(template, issuer, now)
		require.NoError(t, err)
		parsed, err := tls.X509KeyPair(cert, key)
		require.NoError(t, err)
		return cert, key, &parsed
	}
	ca := func(name string) *x509.Certificate {
		return &x509.Certificate{
			Subject: pkix.Name{CommonName: name}, KeyUsage: x509.KeyUsageCertSign, IsCA: true, BasicConstraintsValid: true,
		}
	}
	var issuer *tls.Certificate
	c.root, c.rootKey, issuer = signed(ca("root"), nil)
	c.intermediate, _, issuer = signed(ca("intermediate"), issuer)
	c.leaf, c.key, _ = signed(&x509.Certificate{DNSNames: []string{service}}, issuer)
	return c
}

func secretOf(name string, ca, chain, key []byte) *corev1.Secret {
	return &corev1.Secret{Name: name, Data: material{caCertKey: ca, corev1.TLSCertKey: chain, corev1.TLSPrivateKeyKey: key}}
}

// supply returns a certificate with a CA of its own that has so much time left.
func supply(t *testing.T, name string, now time.Time, left time.Duration) material {
	c := issueChain(t, now.Add(left-lifetime))
	m, err := suppliedMaterial(secretOf(name, c.root, slices.Concat(c.leaf, c.intermediate), c.key), service, now)
	require.NoError(t, err)
	return m
}

func TestWhatASuppliedSecretMakesTheAPIServerTrust(t *testing.T) {
	now := time.Now()
	c := issueChain(t, now)
	chain := slices.Concat(c.leaf, c.intermediate)
	windows := func(text []byte) []byte {
		return slices.Concat([]byte("\uFEFF"), bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n")))
	}
	for name, test := range map[string]struct {
		secret *corev1.Secret
		want   []byte
	}{
		"a CA":               {secretOf("a", c.root, chain, c.key), c.root},
		"a CA with its key":  {secretOf("a", slices.Concat(c.root, c.rootKey), chain, c.key), c.root},
		"no CA":              {secretOf("a", nil, chain, c.key), c.intermediate},
		"only the leaf":      {secretOf("a", []byte("\n"), c.leaf, c.key), c.leaf},
		"files from Windows": {secretOf("a", windows(c.root), windows(chain), windows(c.key)), c.root},
	} {
		m, err := suppliedMaterial(test.secret, service, now)
		require.NoError(t, err, name)
		assert.Equal(t, string(test.want), string(m[caCertKey]), name)
	}

	other := issueChain(t, now)
	for want, secret := range map[string]*corev1.Secret{
		"tls.crt: data does not contain any valid": secretOf("a", c.root, nil, c.key),
		"ca.crt: data does not contain any valid":  secretOf("a", []byte("x"), chain, c.key),
		"private key does not match":               secretOf("a", c.root, chain, other.key),
		"signed by unknown authority":              secretOf("a", other.root, chain, c.key),
	} {
		_, err := suppliedMaterial(secret, service, now)
		assert.ErrorContains(t, err, want)
	}
	_, err := suppliedMaterial(secretOf("a", c.root, chain, c.key), "dragnet.elsewhere.svc", now)
	assert.ErrorContains(t, err, "not dragnet.elsewhere.svc")
	_, err = suppliedMaterial(secretOf("a", c.root, chain, c.key), service, now.Add(2*lifetime))
	assert.ErrorContains(t, err, "expired")
}

func TestEveryReplicaStaysTrustedWhenTheSuppliedCertificateChanges(t *testing.T) {
	now := time.Now()
	first, renewed, other := supply(t, "a", now, lifetime), supply(t, "a", now, lifetime), supply(t, "b", now, lifetime)
	// Dragnet would renew a certificate of its own that had this little left.
	aged := supply(t, "a", now, renewBefore-time.Hour)
	for name, test := range map[string]struct{ before, after [2]material }{
		"a renewal":                      {[2]material{first, first}, [2]material{renewed, renewed}},
		"an update from Dragnet's own":   {[2]material{}, [2]material{nil, first}},
		"an update to an aged one":       {[2]material{}, [2]material{nil, aged}},
		"an update to another Secret":    {[2]material{first, first}, [2]material{first, other}},
		"an update to a shorter-lived":   {[2]material{other, other}, [2]material{other, aged}},
		"a renewal that one cannot read": {[2]material{first, first}, [2]material{first, renewed}},
	} {
		t.Run(name, func(t *testing.T) {
			w := &world{now: now, replicas: []*rotation{newReplica(), newReplica()}, supplied: test.before}
			w.run(t, 6)
			w.supplied = test.after
			w.run(t, 30)
			assert.Equal(t, test.after[1], w.secret)
			assert.Equal(t, test.after[1][caCertKey], w.published[len(w.published)-1])
			for _, r := range w.replicas {
				assert.True(t, r.served.sameAs(test.after[1]))
			}

			w.secret = nil
			w.supplied[0] = w.supplied[1]
			w.run(t, 30)
			assert.Equal(t, test.after[1], w.secret, "a deleted copy comes back")
		})
	}
}

func TestACopyThatNobodyRenewsIsReplacedInTime(t *testing.T) {
	now := time.Now()
	left := supply(t, "a", now, lifetime/2)
	for name, next := range map[string]material{"by Dragnet's own": nil, "after a rollback": supply(t, "b", now, lifetime)} {
		t.Run(name, func(t *testing.T) {
			replica := newReplica()
			replica.copied = next
			w := &world{now: now, secret: left, replicas: []*rotation{replica}, supplied: [2]material{next}}
			w.run(t, 6)
			assert.Equal(t, left, w.secret)
			w.now = now.Add(lifetime / 3)
			w.run(t, 30)
			_, err := w.secret.leaf(service, now.Add(lifetime*3/4))
			assert.NoError(t, err)
			assert.Equal(t, next[sourceKey], w.secret[sourceKey])
		})
	}
}
