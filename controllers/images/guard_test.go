package images

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
)

// These tests resolve no name and dial no address that they mention: the stand-in dialer connects each to one test server.

var names = map[string][]string{
	"registry.example.com": {"203.0.113.1"},
	"cdn.example.com":      {"203.0.113.2"},
	"inner.example.com":    {"10.0.0.1"},
	"link.example.com":     {"169.254.0.1"},
	"mixed.example.com":    {"203.0.113.3", "127.0.0.1"},
	"localhost":            {"127.0.0.1"},
}

var someDigest = "sha256:" + strings.Repeat("a", 64)

type standIn struct {
	*fixture
	mu      sync.Mutex
	dialled []string
}

// newStandIn has every host answer with that digest, unless handle answers.
func newStandIn(t *testing.T, handle func(http.ResponseWriter, *http.Request) bool) *standIn {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if handle == nil || !handle(w, req) {
			w.Header().Set("Docker-Content-Digest", someDigest)
			_, _ = io.WriteString(w, `{"token": "t"}`)
		}
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)
	s := &standIn{fixture: newFixture(t)}
	trusted := x509.NewCertPool()
	trusted.AddCert(server.Certificate())
	for _, transport := range []*http.Transport{s.guard.anyAddress, s.guard.publicOnly} {
		transport.TLSClientConfig = &tls.Config{RootCAs: trusted, ServerName: "example.com"}
	}
	s.guard.lookup = func(_ context.Context, _, host string) (addresses []netip.Addr, err error) {
		if ip, err := netip.ParseAddr(host); err == nil {
			return []netip.Addr{ip}, nil
		}
		for _, text := range names[host] {
			addresses = append(addresses, netip.MustParseAddr(text))
		}
		return addresses, nil
	}
	s.guard.dial = func(_ context.Context, _, address string) (net.Conn, error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.dialled = append(s.dialled, address)
		return net.Dial("tcp", server.Listener.Addr().String())
	}
	return s
}

func (s *standIn) addresses() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.dialled
}

func TestAWildcardReachesNoPrivateAddress(t *testing.T) {
	for _, host := range []string{
		"inner.example.com", "link.example.com", "mixed.example.com", "localhost:5000", "127.0.0.1:5000", "10.0.0.1", "[::1]:5000",
	} {
		s := newStandIn(t, nil)
		assert.Contains(t, s.admit(rulesFor(t, "*", "pinOnly: true"), host+"/web:1"), "cannot judge: the registry cannot be reached: "+
			host+" has a private address, which Dragnet contacts only if spec.verify.images names the host without a wildcard")
		assert.Empty(t, s.addresses(), host)
	}

	s := newStandIn(t, nil)
	naming := rulesFor(t, "inner.example.com", "pinOnly: true")
	assert.Equal(t, "inner.example.com/web:1@"+someDigest, s.admit(naming, "inner.example.com/web:1"))
	assert.Contains(t, s.admit(rulesFor(t, "*", "pinOnly: true"), "inner.example.com/web:1"), "has a private address",
		"neither the answer nor the connection of another rule is reused")
	assert.Equal(t, "cdn.example.com/web:1@"+someDigest, s.admit(rulesFor(t, "*", "pinOnly: true"), "cdn.example.com/web:1"))
	assert.Contains(t, s.addresses(), "203.0.113.2:443", "what is dialled is the address that was checked")
}

func TestRedirectsAndRealmsReachNoPrivateAddress(t *testing.T) {
	const registry = "registry.example.com"
	ways := map[string]func(w http.ResponseWriter, req *http.Request, to string) bool{
		"redirect": func(w http.ResponseWriter, req *http.Request, to string) bool {
			http.Redirect(w, req, to+req.URL.Path, http.StatusTemporaryRedirect)
			return true
		},
		"realm": func(w http.ResponseWriter, req *http.Request, to string) bool {
			if req.Header.Get("Authorization") == "Bearer t" {
				return false
			}
			w.Header().Set("WWW-Authenticate", `Bearer realm="`+to+`/token"`)
			w.WriteHeader(http.StatusUnauthorized)
			return true
		},
	}
	for way, lead := range ways {
		through := func(to string) *standIn {
			return newStandIn(t, func(w http.ResponseWriter, req *http.Request) bool { return req.Host == registry && lead(w, req, to) })
		}
		for _, to := range []string{
			"https://inner.example.com", "https://link.example.com", "https://10.0.0.1", "http://localhost:8080", "http://cdn.example.com",
		} {
			s := through(to)
			assert.Contains(t, s.admit(rulesFor(t, registry, "pinOnly: true"), registry+"/web:1"), "cannot judge", "%s to %s", way, to)
			assert.Subset(t, []string{registry + ":443"}, s.addresses(), "%s to %s", way, to)
		}
		pinned := registry + "/web:1@" + someDigest
		assert.Equal(t, pinned, through("https://cdn.example.com").admit(rulesFor(t, registry, "pinOnly: true"), registry+"/web:1"), way)
		naming := rulesFor(t, "inner.example.com/**', '"+registry, "pinOnly: true")
		assert.Equal(t, pinned, through("https://inner.example.com").admit(naming, registry+"/web:1"), way)
	}
}

func TestAProxyIsNoWayAround(t *testing.T) {
	s := newStandIn(t, nil)
	s.guard.proxy = func(*http.Request) (*url.URL, error) { return url.Parse("http://proxy.example.com:3128") }
	assert.Contains(t, s.admit(rulesFor(t, "*", "pinOnly: true"), "inner.example.com/web:1"), "has a private address")
	assert.Empty(t, s.addresses())
	s.admit(rulesFor(t, "*", "pinOnly: true"), "cdn.example.com/web:1")
	assert.Contains(t, s.addresses(), "proxy.example.com:3128")
}

func TestEndlessRedirects(t *testing.T) {
	s := newStandIn(t, func(w http.ResponseWriter, req *http.Request) bool {
		if req.URL.Path != "/v2/" {
			http.Redirect(w, req, req.URL.Path, http.StatusFound)
		}
		return true
	})
	assert.Contains(t, s.admit(rulesFor(t, "*", "pinOnly: true"), "cdn.example.com/web:1"), "redirects too often")
}

func TestPrivateAddresses(t *testing.T) {
	for text := range strings.FieldsSeq(`0.0.0.0 127.0.0.2 10.1.1.1 172.16.0.1 192.168.0.1 169.254.0.1 100.64.0.1 224.0.0.1 240.0.0.1
		:: ::1 fe80::1%eth0 fd00::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:a00:1::`) {
		assert.True(t, isPrivate(netip.MustParseAddr(text)), text)
	}
	for text := range strings.FieldsSeq(`203.0.113.1 2001:db8::1 ::ffff:203.0.113.1 64:ff9b::cb00:7101`) {
		assert.False(t, isPrivate(netip.MustParseAddr(text)), text)
	}
}
