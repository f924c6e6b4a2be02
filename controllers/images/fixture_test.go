package images

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/rule"
	"dragnet/core/store"
	"dragnet/core/yamldoc"
	"dragnet/test/signing"
)

const (
	system     = v1beta1.DefaultSystemNamespace
	provenance = "https://example.com/provenance/v1"
	issuer     = "https://ci.example.com"
)

// fixture is a Client with a clock that the test moves, and a dialer that reaches only loopback.
type fixture struct {
	*Client
	t       testing.TB
	elapsed atomic.Int64
	secret  atomic.Pointer[doc.Value]
}

func newFixture(t testing.TB) *fixture {
	f := &fixture{t: t}
	f.Client = New(PullSecrets(func(context.Context, string) (*doc.Value, error) { return f.secret.Load(), nil }))
	f.cache.now = func() time.Time { return time.Unix(0, f.elapsed.Load()) }
	f.guard.proxy = func(*http.Request) (*url.URL, error) { return nil, nil }
	f.guard.lookup = func(context.Context, string, string) ([]netip.Addr, error) {
		return nil, errors.New("no names resolve here")
	}
	f.guard.dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		if !strings.HasPrefix(address, "127.0.0.1:") {
			t.Errorf("dialled %s", address)
			return nil, errors.New("not loopback")
		}
		return new(net.Dialer).DialContext(ctx, network, address)
	}
	return f
}

func (f *fixture) advance(d time.Duration) { f.elapsed.Add(int64(d + time.Millisecond)) }

func parse(t testing.TB, format string, args ...any) *doc.Value {
	v, err := yamldoc.Parse(fmt.Sprintf(format, args...))
	require.NoError(t, err)
	return v
}

func pullSecret(t testing.TB, version int, config string) *doc.Value {
	return parse(t, `{metadata: {name: login, uid: u, resourceVersion: "%d"}, data: {.dockerconfigjson: %q}}`,
		version, base64.StdEncoding.EncodeToString([]byte(config)))
}

// rulesFor returns one rule for the images of a host, with further fields of spec.verify. It has failurePolicy: Ignore, so
// that a rejection is never a failure in disguise.
func rulesFor(t testing.TB, host, verify string) *store.Snapshot {
	r, errs := rule.Load(parse(t, `{metadata: {name: signed, namespace: %s}, spec: {type: Verify, targetNamespaceRegex: shop,
		failurePolicy: Ignore, verify: {images: ['%s/**'], %s}}}`, system, host, verify).JSON(), system, nil)
	require.Empty(t, errs)
	rules := store.New(system)
	rules.Put(r)
	return rules.Snapshot()
}

func keysOf(signers ...signing.Signer) string {
	var entries []string
	for _, s := range signers {
		entries = append(entries, fmt.Sprintf("{publicKey: %q}", s.PublicKey))
	}
	return "signers: [" + strings.Join(entries, ", ") + "]"
}

func (f *fixture) admit(rules *store.Snapshot, image string) string {
	return f.admitWithin(f.t.Context(), rules, image)
}

// admitWithin returns the image that a Pod gets, or else why it is rejected or cannot be judged.
func (f *fixture) admitWithin(ctx context.Context, rules *store.Snapshot, image string) string {
	pod := parse(f.t, `{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: %q}]}}`, image)
	req := &engine.Request{Operation: v1beta1.Create, Namespace: "shop", Object: pod, Images: f.Client, Trace: true}
	result := engine.Evaluate(ctx, rules, req)
	switch outcome := result.Outcomes[0]; outcome.Status {
	case engine.Rejected:
		return strings.Replace(outcome.Reason, "the image "+image, "rejected:", 1)
	case engine.Failed:
		return strings.Replace(outcome.Reason, "the image "+image, "cannot judge", 1)
	}
	return result.Object.Get("spec", "containers").At(0).Get("image").Text()
}
