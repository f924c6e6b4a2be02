package certs

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"maps"
	"net"
	"time"

	corev1 "k8s.io/api/core/v1"
	certutil "k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

const (
	caCertKey = "ca.crt"
	caKeyKey  = "ca.key"

	lifetime = 365 * 24 * time.Hour
	// renewBefore leaves months to notice a rotation that fails.
	renewBefore = lifetime / 3
	// clockSkew lets an API server whose clock is behind accept a new certificate.
	clockSkew = time.Hour
)

// material is the data of the Secret: a CA and a leaf with their keys, in PEM. During a rotation it
// also has the previous ones.
type material map[string][]byte

// leaf returns the serving certificate if the CA vouches for it under the name host ("" for any).
func (m material) leaf(host string, now time.Time) (*tls.Certificate, error) {
	pair, err := tls.X509KeyPair(m[corev1.TLSCertKey], m[corev1.TLSPrivateKeyKey])
	if err != nil {
		return nil, err
	}
	if err := verify(&pair, m[caCertKey], host, now); err != nil {
		return nil, err
	}
	return &pair, nil
}

// verify judges as a client would that trusts the CAs in bundle.
func verify(pair *tls.Certificate, bundle []byte, host string, now time.Time) error {
	roots, err := certutil.NewPoolFromBytes(bundle)
	if err != nil {
		return err
	}
	intermediates := x509.NewCertPool()
	for _, der := range pair.Certificate[1:] {
		intermediate, err := x509.ParseCertificate(der)
		if err != nil {
			return err
		}
		intermediates.AddCert(intermediate)
	}
	_, err = pair.Leaf.Verify(x509.VerifyOptions{DNSName: host, Roots: roots, Intermediates: intermediates, CurrentTime: now})
	return err
}

// due reports whether it is time to replace leaf, which is that of m. A supplied one may be short-lived, and its
// issuer gets the first turn: cert-manager renews when a third is left.
func (m material) due(leaf *tls.Certificate, now time.Time) bool {
	margin := renewBefore
	if m[sourceKey] != nil {
		margin = min(margin, leaf.Leaf.NotAfter.Sub(leaf.Leaf.NotBefore)/4)
	}
	return leaf.Leaf.NotAfter.Sub(now) < margin
}

// reissue returns material that serves host. If m lacks nothing but that name, its CA and its names
// are kept: replicas that serve other names stay trusted, and do not take turns to replace it.
func (m material) reissue(host string, now time.Time) (material, error) {
	leaf := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "dragnet"},
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	next := material{}
	maps.Copy(next, m)
	old, leafErr := m.leaf("", now)
	ca, caErr := tls.X509KeyPair(m[caCertKey], m[caKeyKey])
	if leafErr == nil && caErr == nil {
		leaf.DNSNames, leaf.IPAddresses = old.Leaf.DNSNames, old.Leaf.IPAddresses
	} else {
		var err error
		ca, err = next.newCA(now)
		if err != nil {
			return nil, err
		}
	}

	if ip := net.ParseIP(host); ip != nil {
		leaf.IPAddresses = append(leaf.IPAddresses, ip)
	} else {
		leaf.DNSNames = append(leaf.DNSNames, host)
	}
	var err error
	next[corev1.TLSCertKey], next[corev1.TLSPrivateKeyKey], err = sign(leaf, &ca, now)
	return next, err
}

// newCA puts a new CA into m, and returns it.
func (m material) newCA(now time.Time) (tls.Certificate, error) {
	cert, key, err := sign(&x509.Certificate{
		Subject:  pkix.Name{CommonName: "dragnet-ca"},
		KeyUsage: x509.KeyUsageCertSign,
		IsCA:     true, BasicConstraintsValid: true, MaxPathLenZero: true,
	}, nil, now)
	m[caCertKey], m[caKeyKey] = cert, key
	delete(m, sourceKey)
	pair, parseErr := tls.X509KeyPair(cert, key)
	return pair, errors.Join(err, parseErr)
}

// sign makes a key and a certificate for it, which is self-signed if issuer is nil. ECDSA keeps the
// handshakes cheap when a burst of requests opens new connections.
func sign(template *x509.Certificate, issuer *tls.Certificate, now time.Time) (certPEM, keyPEM []byte, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	template.NotBefore, template.NotAfter = now.Add(-clockSkew), now.Add(lifetime)
	parent, signer := template, crypto.PrivateKey(key)
	if issuer != nil {
		// A leaf must not outlast its CA, as renewal goes by the leaf.
		parent, signer, template.NotAfter = issuer.Leaf, issuer.PrivateKey, issuer.Leaf.NotAfter
	}
	der, err := x509.CreateCertificate(rand.Reader, template, parent, key.Public(), signer)
	if err != nil {
		return nil, nil, err
	}
	keyPEM, err = keyutil.MarshalPrivateKeyToPEM(key)
	return pem.EncodeToMemory(&pem.Block{Type: certutil.CertificateBlockType, Bytes: der}), keyPEM, err
}
