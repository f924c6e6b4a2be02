package certs

import (
	"bytes"
	"crypto/tls"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

// previousPrefix marks the keys of the material that a rotation replaces.
const previousPrefix = "previous-"

// previousKeys lacks the CA's key, as a CA that is being replaced signs nothing more.
var previousKeys = [...]string{caCertKey, corev1.TLSCertKey, corev1.TLSPrivateKeyKey}

// previous returns the material that is being replaced.
func (m material) previous() material {
	p := material{}
	for _, key := range previousKeys {
		if value, ok := m[previousPrefix+key]; ok {
			p[key] = value
		}
	}
	return p
}

// withPrevious returns a copy of m that replaces p, or nothing if p is nil.
func (m material) withPrevious(p material) material {
	next := material{}
	maps.Copy(next, m)
	for _, key := range previousKeys {
		next[previousPrefix+key] = p[key]
		if p[key] == nil {
			delete(next, previousPrefix+key)
		}
	}
	return next
}

// registered holds the CA bundles of the webhooks.
type registered [][]byte

// trust is also true if there are no webhooks.
func (r registered) trust(leaf *tls.Certificate, now time.Time) bool {
	return !slices.ContainsFunc(r, func(bundle []byte) bool { return verify(leaf, bundle, "", now) != nil })
}

// rotation is one replica's view of the certificates. A new CA is published beside the old; once it has
// been registered for settle, each replica switches to the new leaf; after overlap the old CA is dropped.
type rotation struct {
	host            string
	settle, overlap time.Duration

	// served has the leaf that this replica serves. It outlives a deleted or damaged Secret.
	served material
	// copied is the supplied material that this replica last brought the Secret up to date with.
	copied material
	// newest is the Secret's leaf, and trustedSince is when this replica first saw its CA registered.
	newest       *tls.Certificate
	trustedSince time.Time
}

// next returns what the Secret must hold, and why if that is a change.
func (r *rotation) next(stored material, now time.Time) (_ material, change string, err error) {
	leaf, err := stored.leaf("", now)
	var old material
	switch {
	case err != nil:
		change, old = "Issuing a certificate, as the Secret has no usable one", r.outgoing(stored, now)
	case stored.due(leaf, now):
		change, old = "Renewing the certificate before it expires", stored
	case leaf.Leaf.VerifyHostname(r.host) != nil:
		next, err := stored.reissue(r.host, now)
		return next, "Adding this replica's name to the certificate", err
	default:
		next, change := r.finish(stored, leaf, now)
		return next, change, nil
	}
	next, err := material(nil).reissue(r.host, now)
	return next.withPrevious(old), change, err
}

// outgoing returns the material that must stay trusted while the Secret's is replaced, or nil.
func (r *rotation) outgoing(stored material, now time.Time) material {
	for _, m := range []material{r.served, stored, stored.previous()} {
		if _, err := m.leaf("", now); err == nil {
			return m
		}
	}
	return nil
}

// finish ends a rotation once the overlap has passed. leaf is that of stored.
func (r *rotation) finish(stored material, leaf *tls.Certificate, now time.Time) (_ material, change string) {
	if len(stored.previous()) > 0 && r.newest != nil && leaf.Leaf.Equal(r.newest.Leaf) && r.trustedFor(r.overlap, now) {
		return stored.withPrevious(nil), "Dropping the previous CA"
	}
	return stored, ""
}

func (r *rotation) trustedFor(d time.Duration, now time.Time) bool {
	return !r.trustedSince.IsZero() && now.Sub(r.trustedSince) >= d
}

// choose returns the leaf to serve and the CAs to register, given what next returned.
func (r *rotation) choose(stored material, webhooks registered, now time.Time) (*credentials, error) {
	newest, err := stored.leaf(r.host, now)
	if err != nil {
		return nil, err
	}
	trusted := webhooks.trust(newest, now)
	if !trusted || r.newest == nil || !newest.Leaf.Equal(r.newest.Leaf) {
		r.newest, r.trustedSince = newest, time.Time{}
	}
	if trusted && r.trustedSince.IsZero() {
		r.trustedSince = now
	}

	chosen := &credentials{leaf: newest, caPEM: stored[caCertKey]}
	previous := stored.previous()
	if _, err := previous.leaf("", now); err == nil && !bytes.Equal(previous[caCertKey], stored[caCertKey]) {
		chosen.caPEM = slices.Concat(chosen.caPEM, []byte("\n"), previous[caCertKey])
	}
	if len(webhooks) > 0 && !r.trustedFor(r.settle, now) {
		for _, old := range []material{r.served, previous} {
			leaf, err := old.leaf(r.host, now)
			// An old leaf is of use while it is trusted and will stay so, or the newest is not trusted yet.
			if err == nil && webhooks.trust(leaf, now) && (!trusted || verify(leaf, chosen.caPEM, "", now) == nil) {
				r.served, chosen.leaf = old, leaf
				return chosen, nil
			}
		}
	}
	r.served = stored
	return chosen, nil
}
