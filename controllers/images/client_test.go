package images

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/doc"
	"dragnet/core/image"
	"dragnet/test/signing"
)

func signedImage(t *testing.T) (*signing.Registry, signing.Image, string) {
	registry, signer := signing.NewRegistry(t, true), signing.NewSigner(t)
	web := registry.Push("shop/web:1")
	signer.Sign(2, web)
	return registry, web, keysOf(signer)
}

func TestARolloutCausesOneVerification(t *testing.T) {
	t.Parallel()
	registry, web, signers := signedImage(t)
	f, rules := newFixture(t), rulesFor(t, registry.Host, signers)
	for range 5 {
		var pods sync.WaitGroup
		for range 100 {
			pods.Go(func() { assert.Equal(t, web.Pinned(), f.admit(rules, web.Tagged())) })
		}
		pods.Wait()
		f.advance(recent)
	}
	assert.EqualValues(t, 1, f.Verifications())

	requests := registry.Requests.Load()
	assert.Less(t, requests, int64(20))
	assert.Equal(t, web.Pinned(), f.admit(rulesFor(t, registry.Host, signers), web.Pinned()))
	assert.Equal(t, requests, registry.Requests.Load(), "a digest that has been seen needs no request")

	moved := registry.Push("shop/web:1")
	assert.Equal(t, unsigned, f.admit(rules, moved.Tagged()))
	signing.Crane(t, "delete", web.Sidecar(".sig"))
	f.advance(maxAge)
	assert.Equal(t, unsigned, f.admit(rules, web.Pinned()))
}

func TestFailuresAreCachedBriefly(t *testing.T) {
	t.Parallel()
	registry, web, signers := signedImage(t)
	f, rules := newFixture(t), rulesFor(t, registry.Host, signers)
	registry.Intercept(func(w http.ResponseWriter, _ *http.Request) bool {
		http.Error(w, "token=hunter2", http.StatusServiceUnavailable)
		return true
	})
	const down = "cannot judge: the registry answers 503 Service Unavailable"
	assert.Equal(t, down, f.admit(rules, web.Pinned()))
	registry.Intercept(nil)
	assert.Equal(t, down, f.admit(rules, web.Pinned()))
	f.advance(recent)
	assert.Equal(t, web.Pinned(), f.admit(rules, web.Pinned()))

	bare := registry.Push("shop/web:2")
	for range 3 {
		assert.Equal(t, unsigned, f.admit(rules, bare.Tagged()))
	}
	assert.EqualValues(t, 2, f.Verifications())
}

func TestASuccessHoldsOnlyForTheSameCredentials(t *testing.T) {
	t.Parallel()
	registry, web, signers := signedImage(t)
	registry.Intercept(signing.RequireLogin("ci", "hunter2"))
	f, withLogin := newFixture(t), rulesFor(t, registry.Host, signers+", pullSecrets: [login]")
	login := func(version int, password string) {
		f.secret.Store(pullSecret(t, version, fmt.Sprintf(`{"auths": {%q: {"username": "ci", "password": %q}}}`, registry.Host, password)))
	}
	const refused = "cannot judge: the registry answers 401 Unauthorized"
	login(1, "hunter2")
	assert.Equal(t, web.Pinned(), f.admit(withLogin, web.Tagged()))
	assert.Contains(t, f.admit(rulesFor(t, registry.Host, signers), web.Pinned()), refused)
	login(2, "wrong")
	assert.Contains(t, f.admit(withLogin, web.Pinned()), refused)
	f.secret.Store(pullSecret(t, 3, `hunter2`))
	assert.Equal(t, "cannot judge: the Secret login holds no Docker configuration; make it with kubectl create secret docker-registry",
		f.admit(withLogin, web.Pinned()))
}

func TestTheClosestLoginIsTaken(t *testing.T) {
	secret := pullSecret(t, 1, `{"auths": {"https://index.docker.io/v1/": {"auth": "aHViOng="},
		"*.example.com": {"username": "any"}, "a.example.com/shop": {"username": "shop"}}}`)
	keychain := PullSecrets(func(context.Context, string) (*doc.Value, error) { return secret, nil }).Keychain([]string{"login"})
	for repository, want := range map[string]string{
		"docker.io/library/nginx": "hub", "a.example.com/shop/web": "shop", "a.example.com/shops/web": "any",
		"a.b.example.com/shop/web": "", "a.example.com:5000/shop/web": "", "example.org/a.example.com": "",
	} {
		login := must(keychain.Resolve(must(name.NewRepository(repository))))
		assert.Equal(t, want, must(authn.Authorization(t.Context(), login)).Username, repository)
	}
}

func TestAHangingRegistryDelaysOnlyItsOwnImages(t *testing.T) {
	t.Parallel()
	registry, web, signers := signedImage(t)
	hanging := signing.NewRegistry(t, true)
	hanging.Intercept(signing.Hang)
	f, stuck := newFixture(t), rulesFor(t, hanging.Host, signers)
	f.timeout = time.Hour
	const slow = "cannot judge: the registry did not answer in time"
	for i := range 3 * fetchesPerNamedHost {
		assert.Equal(t, slow, f.admitWithin(noWaiting, stuck, fmt.Sprintf("%s/web:%d", hanging.Host, i)))
	}
	require.Eventually(t, func() bool { return hanging.Requests.Load() >= fetchesPerNamedHost }, time.Minute, time.Millisecond)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	assert.Equal(t, web.Pinned(), f.admitWithin(ctx, rulesFor(t, registry.Host, signers), web.Tagged()))
	assert.EqualValues(t, fetchesPerNamedHost, hanging.Requests.Load())
}

func TestASilentRegistryIsNotAwaitedForEachImage(t *testing.T) {
	t.Parallel()
	hanging := signing.NewRegistry(t, true)
	hanging.Intercept(signing.Hang)
	f, rules := newFixture(t), rulesFor(t, hanging.Host, "pinOnly: true")
	f.timeout = 200 * time.Millisecond
	for i := range 10 {
		assert.Equal(t, "cannot judge: the registry did not answer in time", f.admit(rules, fmt.Sprintf("%s/web:%d", hanging.Host, i)))
	}
	assert.LessOrEqual(t, hanging.Requests.Load(), int64(1))
}

// Whatever can be pushed in place of a signature is a rejection, and never leaves the rule unable to judge.
func TestMalformedAndOversizedEvidence(t *testing.T) {
	t.Parallel()
	registry, web, signers := signedImage(t)
	layer := func(mediaType, digest string, size int) string {
		return fmt.Sprintf(`{"mediaType": %q, "digest": %q, "size": %d}`, mediaType, digest, size)
	}
	const simple = "application/vnd.dev.cosign.simplesigning.v1+json"
	stored := parse(t, "%s", signing.Crane(t, "manifest", web.Tagged())).Get("config", "digest").Text()
	for manifest, want := range map[string]string{
		`[`: unsigned + ": one has a manifest that cannot be read",
		`{"layers": [{"mediaType": "` + simple + `"}]}`:                             unsigned + ": one has no valid digest",
		`{"layers": [` + layer(simple, stored, 1) + `]}`:                            unsigned + ": one is not about a container image",
		`{"layers": [` + layer(oldestBundle, stored, 1) + `]}`:                      unsigned + ": one holds no in-toto statement",
		`{"layers": [` + layer(simple, web.Digest, 1) + `]}`:                        unsigned + ": one is listed, but not stored",
		`{"layers": [` + layer(simple, stored, maxBlobBytes+1) + `]}`:               unsigned + ": one is larger than 8 MiB",
		`{"layers": [` + strings.Repeat(layer(simple, stored, 1)+",", 201) + `{}]}`: "rejected: " + string(tooMany),
		strings.Repeat(" ", maxManifestBytes+1):                                     "rejected: " + string(tooLarge),
	} {
		registry.Intercept(func(w http.ResponseWriter, req *http.Request) bool {
			switch {
			case strings.HasSuffix(req.URL.Path, ".sig"):
				fmt.Fprint(w, manifest)
			case strings.Contains(req.URL.Path, "/referrers/"):
				w.Header().Set("Content-Type", "application/vnd.oci.image.index.v1+json")
				fmt.Fprint(w, `{"manifests": [{}]}`)
			default:
				return false
			}
			return true
		})
		assert.Equal(t, want, newFixture(t).admit(rulesFor(t, registry.Host, signers), web.Pinned()), "%.100s", manifest)
	}
}

func TestTheCacheIsBounded(t *testing.T) {
	c := newCache()
	c.maxBytes = 10 * entryBytes
	for i := range 100 {
		c.put(key{Tag: fmt.Sprint(i)}, &image.Answer{})
		c.put(key{Tag: "0"}, &image.Answer{})
	}
	assert.Len(t, c.entries, 10)
	assert.Equal(t, c.maxBytes, c.bytes)
	assert.NotNil(t, c.get(key{Tag: "0"}, maxAge))
}

func TestASeenDigestAllocatesNothing(t *testing.T) {
	f := newFixture(t)
	f.secret.Store(pullSecret(t, 1, "{}"))
	q := image.Query{Registry: "localhost", Repository: "web", Digest: someDigest, Trust: &image.Trust{PullSecrets: []string{"login"}}}
	f.cache.put(keyOf(q, must(f.credentials.Version(t.Context(), q.PullSecrets))), &image.Answer{})
	require.NotNil(t, f.Cached(q))
	assert.Zero(t, testing.AllocsPerRun(100, func() { f.Cached(q) }))
}
