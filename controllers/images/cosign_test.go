package images

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/sigstore/sigstore-go/pkg/testing/data"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/image"
	"dragnet/test/signing"
)

const (
	unsigned   = "rejected: has no signature from the rule's signers"
	unattested = "rejected: has no attestation of type " + provenance + " from the rule's signers"
	fromCI     = `, attestations: [{predicateType: '` + provenance + `', match: [{select: $.predicate.builder, matchValue: ci}]}]`
)

// eachFormat runs a test with cosign 2, and with cosign 3 on a registry with and without the referrers API.
func eachFormat(t *testing.T, test func(t *testing.T, major int, registry *signing.Registry)) {
	for _, c := range []struct {
		major     int
		referrers bool
	}{{2, false}, {3, false}, {3, true}} {
		t.Run(fmt.Sprintf("cosign %d referrers %t", c.major, c.referrers), func(t *testing.T) {
			t.Parallel()
			test(t, c.major, signing.NewRegistry(t, c.referrers))
		})
	}
}

// copyEvidence presents what is stored for one image as that of another.
func copyEvidence(t *testing.T, major int, from, to signing.Image, suffix string) {
	if major == 2 {
		signing.Crane(t, "copy", from.Sidecar(suffix), to.Sidecar(suffix))
		return
	}
	source, target := must(name.NewDigest(from.ByDigest())), must(name.NewDigest(to.ByDigest()))
	for _, listed := range must(must(remote.Referrers(source)).IndexManifest()).Manifests {
		original := must(remote.Image(source.Context().Digest(listed.Digest.String())))
		copied := mutate.Subject(original, *must(remote.Head(target))).(v1.Image)
		require.NoError(t, remote.Write(target.Context().Digest(must(copied.Digest()).String()), copied))
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func TestKeys(t *testing.T) {
	t.Parallel()
	alice, bob := signing.NewSigner(t), signing.NewSigner(t)
	eachFormat(t, func(t *testing.T, major int, registry *signing.Registry) {
		f, rules := newFixture(t), rulesFor(t, registry.Host, keysOf(alice))
		signed, bare := registry.Push("web:1"), registry.Push("web:2")
		alice.Sign(major, signed)
		alice.Verify(major, signed)
		assert.Equal(t, signed.Pinned(), f.admit(rules, signed.Tagged()))
		assert.Equal(t, unsigned, f.admit(rules, bare.Tagged()))
		assert.Equal(t, unsigned, f.admit(rules, signed.Tagged()+"@"+bare.Digest), "a signed tag beside an unsigned digest")
		assert.Equal(t, "rejected: "+string(notSHA256), f.admit(rules, signed.Repository+"@sha512:"+strings.Repeat("a", 128)))
		assert.Equal(t, "rejected: does not exist in its registry", f.admit(rules, signed.Repository+":3"))
		assert.Equal(t, unsigned+": one is by another key", f.admit(rulesFor(t, registry.Host, keysOf(bob)), signed.Tagged()))

		copyEvidence(t, major, signed, bare, ".sig")
		f.advance(recent)
		assert.Equal(t, unsigned+": one is for another digest", f.admit(rules, bare.Tagged()))

		both := rulesFor(t, registry.Host, keysOf(alice, bob)+", minSigners: 2")
		alice.Sign(major, signed, "-a", "again=yes")
		assert.Equal(t, "rejected: is signed by 1 of the rule's signers, and needs 2", f.admit(both, signed.Tagged()))
		bob.Sign(5-major, signed) // in the other format
		f.advance(recent)
		assert.Equal(t, signed.Pinned(), f.admit(both, signed.Tagged()))

		platform := registry.Push("multi:amd64")
		index := registry.PushIndex("multi:1", platform, registry.Push("multi:arm64"))
		alice.Sign(major, index)
		assert.Equal(t, index.Pinned(), f.admit(rules, index.Tagged()))
		assert.Equal(t, unsigned, f.admit(rules, platform.ByDigest()))
	})
}

func TestTypesOfKey(t *testing.T) {
	t.Parallel()
	registry := signing.NewRegistry(t, true)
	for kind, key := range map[string]crypto.PrivateKey{
		"ed25519": ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)),
		"p384":    must(ecdsa.GenerateKey(elliptic.P384(), rand.Reader)),
		"rsa":     must(rsa.GenerateKey(rand.Reader, 2048)),
	} {
		signer := signing.ImportSigner(t, key)
		for major := 2; major <= 3; major++ {
			web := registry.Push(kind + ":1")
			signer.Sign(major, web)
			assert.Equal(t, web.Pinned(), newFixture(t).admit(rulesFor(t, registry.Host, keysOf(signer)), web.Tagged()), "cosign %d", major)
		}
	}
}

func TestAttestations(t *testing.T) {
	t.Parallel()
	alice, bob := signing.NewSigner(t), signing.NewSigner(t)
	eachFormat(t, func(t *testing.T, major int, registry *signing.Registry) {
		f, rules := newFixture(t), rulesFor(t, registry.Host, keysOf(alice)+fromCI+", minSigners: 0")
		web, other := registry.Push("web:1"), registry.Push("web:2")
		after := func(by signing.Signer, predicateType, builder string) string {
			by.Attest(major, web, predicateType, `{"builder": "`+builder+`"}`)
			f.advance(recent)
			return f.admit(rules, web.Tagged())
		}
		assert.Equal(t, unattested+": one has the type https://example.com/other", after(alice, "https://example.com/other", "ci"))
		assert.Equal(t, unattested+": one is by another key", after(bob, provenance, "ci"))
		assert.Contains(t, after(alice, provenance, "laptop"), "that does not meet spec.verify.attestations[0].match[0]")
		assert.Equal(t, web.Pinned(), after(alice, provenance, "ci"))
		assert.Equal(t, unsigned, f.admit(rulesFor(t, registry.Host, keysOf(alice)+fromCI), web.Tagged()), "an attestation is no signature")

		copyEvidence(t, major, web, other, ".att")
		assert.Equal(t, unattested+": one is for another digest", f.admit(rules, other.Tagged()))
	})
}

func TestKeyless(t *testing.T) {
	t.Parallel()
	const subject = "https://git.example.com/shop/web"
	key, sigstore, stranger := signing.NewSigner(t), signing.NewSigstore(t), signing.NewSigstore(t)
	ci := sigstore.Certify(key, issuer, subject, time.Now())
	eachFormat(t, func(t *testing.T, major int, registry *signing.Registry) {
		f := newFixture(t)
		admit := func(signers, trustedRoot string, i signing.Image) string {
			return f.admit(rulesFor(t, registry.Host, fmt.Sprintf("trustedRoot: %q, signers: %s", trustedRoot, signers)), i.Tagged())
		}
		const exact = `[{issuer: '` + issuer + `', subject: '` + subject + `'}]`
		web, root := registry.Push("web:1"), sigstore.TrustedRoot
		ci.Sign(major, web)
		ci.Attest(major, web, provenance, `{"builder": "ci"}`)
		assert.Equal(t, web.Pinned(), admit(exact+fromCI, root, web))
		assert.Equal(t, web.Pinned(), admit(`[{issuer: '`+issuer+`', subjectRegex: 'https://git\.example\.com/shop/.+'}]`, root, web))

		byOther := unsigned + ": one is by " + subject + " (issuer " + issuer + ")"
		assert.Equal(t, byOther, admit(`[{issuer: '`+issuer+`', subjectRegex: 'https://git\.example\.com/shop'}]`, root, web))
		assert.Equal(t, byOther, admit(strings.Replace(exact, "ci.", "other.", 1), root, web))
		assert.Equal(t, unsigned+": one is in no transparency log of the trusted root", admit(exact, stranger.TrustedRoot, web))
		assert.Equal(t, unsigned+": one is in no transparency log of the trusted root", admit(exact, "", web))
		keyAndIdentity := fmt.Sprintf(`[{publicKey: %q}, %s, minSigners: 2`, key.PublicKey, exact[1:])
		assert.Contains(t, admit(keyAndIdentity, root, web), "is signed by 1 of the rule's signers")
		otherCA := parse(t, "%s", root).With("certificateAuthorities", parse(t, "%s", stranger.TrustedRoot).Get("certificateAuthorities"))
		assert.Equal(t, unsigned+": one "+errOtherCA.Error(), admit(exact, string(otherCA.JSON()), web))

		late, unlogged := registry.Push("web:2"), registry.Push("web:3")
		sigstore.Certify(key, issuer, subject, time.Now().Add(-2*time.Hour)).Sign(major, late)
		assert.Equal(t, unsigned+": one has a certificate that was not valid when it was logged", admit(exact, root, late))
		ci.Sign(major, unlogged, "--tlog-upload=false")
		assert.Equal(t, unsigned+": one has a certificate, but no entry in a transparency log", admit(exact, root, unlogged))
		if major == 2 {
			ci.Attest(major, unlogged, provenance, `{"builder": "ci"}`, "--rekor-entry-type", "intoto")
			assert.Equal(t, unattested+": one "+errOldEntry.Error(), admit(exact+fromCI+", minSigners: 0", root, unlogged))
		}
	})
}

func TestReferrersOnLaterPages(t *testing.T) {
	t.Parallel()
	registry, signer := signing.NewRegistry(t, true), signing.NewSigner(t)
	web, rules := registry.Push("web:1"), rulesFor(t, registry.Host, keysOf(signer))
	signer.Sign(3, web)
	// The registry itself answers for the last page.
	admitWithPages := func(last int) string {
		registry.Intercept(func(w http.ResponseWriter, req *http.Request) bool {
			before, _ := strconv.Atoi(req.URL.Query().Get("last"))
			if !strings.Contains(req.URL.Path, "/referrers/") || before+1 == last {
				return false
			}
			w.Header().Set("Link", fmt.Sprintf(`<%s?n=1>; rel="first", <%[1]s?n=1&last=%d>; rel="next"`, req.URL.Path, before+1))
			w.Header().Set("Content-Type", "application/vnd.oci.image.index.v1+json")
			fmt.Fprintf(w, `{"manifests": [{"artifactType": "application/spdx+json", "digest": %q}]}`, someDigest)
			return true
		})
		return newFixture(t).admit(rules, web.Tagged())
	}
	assert.Equal(t, web.Pinned(), admitWithPages(maxPages))
	assert.Equal(t, "rejected: "+string(tooManyPages), admitWithPages(maxPages+1))
}

// The bundle is a real one from the public service, which sigstore-go has among its test data.
func TestPublicTrustedRoot(t *testing.T) {
	b := data.Bundle(t, "sigstore.js@2.0.0-provenance.sigstore.json")
	digest := "sha512:" + must(must(b.Envelope()).Statement()).Subject[0].Digest["sha512"]
	found := &evidence{layer: v1.Descriptor{MediaType: oldestBundle}, blob: must(b.MarshalJSON())}
	answer, err := verifyAll(t.Context(), &image.Trust{Keyless: true}, digest, []*evidence{found})
	require.NoError(t, err)
	require.Empty(t, answer.Invalid)
	assert.Equal(t, "https://github.com/sigstore/sigstore-js/.github/workflows/release.yml@refs/heads/main", answer.Signed[0].By.Subject)
}
