package certs

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	certutil "k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// A supplied certificate, from cert-manager or the user, is copied into Dragnet's own Secret. Its issuer replaces
// it in one write, CA and all, and the copy is what lets the replicas move to it through an ordinary rotation.

// sourceKey holds the name of the Secret that the material was copied from.
const sourceKey = "copied-from"

// suppliedMaterial returns the material of a TLS Secret, if that is valid for host. Without a ca.crt, the last
// certificate of the chain is the one to trust.
func suppliedMaterial(secret *corev1.Secret, host string, now time.Time) (material, error) {
	text := func(key string) []byte { return bytes.TrimSpace(bytes.TrimPrefix(secret.Data[key], []byte("\uFEFF"))) }
	trusted, err := certutil.ParseCertsPEM(text(corev1.TLSCertKey))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", corev1.TLSCertKey, err)
	}
	trusted = trusted[len(trusted)-1:]
	if len(text(caCertKey)) > 0 {
		trusted, err = certutil.ParseCertsPEM(text(caCertKey))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", caCertKey, err)
		}
	}
	// Many may read the caBundle, so a key that was saved in the same file must not get there.
	bundle, err := certutil.EncodeCertificates(trusted...)
	if err != nil {
		return nil, err
	}
	m := material{
		caCertKey: bundle, corev1.TLSCertKey: text(corev1.TLSCertKey), corev1.TLSPrivateKeyKey: text(corev1.TLSPrivateKeyKey),
		sourceKey: []byte(secret.Name),
	}
	if _, err := m.leaf(host, now); err != nil {
		return nil, err
	}
	return m, nil
}

// readSupplied falls back on the last good certificate from the same Secret, so that a failed renewal is no outage.
func (k *Keeper) readSupplied(ctx context.Context, stored material) (material, error) {
	var secret corev1.Secret
	var supplied material
	err := k.live.Get(ctx, k.source, &secret)
	if err == nil {
		supplied, err = suppliedMaterial(&secret, k.rotation.host, time.Now())
	}
	if err == nil {
		return supplied, nil
	}
	err = fmt.Errorf("cannot use the certificate in the Secret %s: %w", k.source, err)
	for _, last := range []material{stored, k.rotation.copied} {
		_, unusable := last.leaf(k.rotation.host, time.Now())
		if unusable == nil && string(last[sourceKey]) == k.source.Name {
			log.FromContext(ctx).Error(err, "Going on with the last good certificate")
			return last.withPrevious(nil), nil
		}
	}
	return nil, err
}

// follow is next for a replica whose certificate is supplied.
func (r *rotation) follow(stored, supplied material, now time.Time) (_ material, change string) {
	leaf, err := stored.leaf(r.host, now)
	if err == nil && (stored.sameAs(supplied) || r.yields(stored, leaf, supplied, now)) {
		return r.finish(stored, leaf, now)
	}
	return supplied.withPrevious(r.outgoing(stored, now)), "Copying the supplied certificate"
}

// yields reports whether this replica leaves another certificate in the Secret. In a rolling update that changes where
// the certificate comes from, the old and the new replicas must not take turns. So a replica copies each version of
// its certificate once, and again only to replace one that runs out sooner.
func (r *rotation) yields(stored material, leaf *tls.Certificate, supplied material, now time.Time) bool {
	if !r.copied.sameAs(supplied) {
		return false
	}
	_, outlasts := supplied.leaf(r.host, leaf.Leaf.NotAfter.Add(time.Second))
	return !stored.due(leaf, now) || outlasts != nil
}

// sameAs ignores the previous material.
func (m material) sameAs(other material) bool {
	keys := []string{caCertKey, corev1.TLSCertKey, corev1.TLSPrivateKeyKey, sourceKey}
	return !slices.ContainsFunc(keys, func(key string) bool { return !bytes.Equal(m[key], other[key]) })
}
