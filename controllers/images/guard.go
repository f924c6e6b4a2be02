package images

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"dragnet/core/image"
)

// Whoever writes a Pod chooses its registry, and a registry chooses its redirects and its token server. This file keeps them
// from leading Dragnet into the cluster's network, and bounds what they can send.

const (
	// These bound the HTTP traffic for one image. A signature takes up to three requests: a manifest, a blob and its redirect.
	maxRequests   = 4 * maxEvidence
	maxTotalBytes = 16 << 20
	// maxManifestBytes also bounds every other answer that is not a blob. It is room for some 150 keyless signatures.
	maxManifestBytes = 1 << 20

	maxRedirects   = 10
	maxHeaderBytes = 64 << 10
	// dialTimeout leaves time for a host's next address.
	dialTimeout = 4 * time.Second
)

// guard makes the connections to registries. Tests replace lookup, dial and proxy.
type guard struct {
	lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial   func(ctx context.Context, network, address string) (net.Conn, error)
	proxy  func(*http.Request) (*url.URL, error)
	// The two have their own connections, so that one to a private address is never reused for a rule that does not name it.
	anyAddress, publicOnly *http.Transport
}

func newGuard() *guard {
	dialer := &net.Dialer{Timeout: dialTimeout}
	g := &guard{lookup: net.DefaultResolver.LookupNetIP, dial: dialer.DialContext, proxy: http.ProxyFromEnvironment}
	g.anyAddress = http.DefaultTransport.(*http.Transport).Clone()
	g.anyAddress.MaxResponseHeaderBytes, g.anyAddress.MaxIdleConnsPerHost = maxHeaderBytes, fetchesPerNamedHost
	g.publicOnly = g.anyAddress.Clone()
	g.publicOnly.Proxy, g.publicOnly.DialContext = nil, g.dialPublic
	g.anyAddress.Proxy = func(req *http.Request) (*url.URL, error) { return g.proxy(req) }
	g.anyAddress.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		return g.dial(ctx, network, address)
	}
	return g
}

// dialPublic dials the addresses that it has checked, and not the name, which could resolve otherwise a second time.
func (g *guard) dialPublic(ctx context.Context, network, address string) (conn net.Conn, err error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	addresses, err := g.publicAddresses(ctx, host, address)
	for _, ip := range addresses {
		conn, err = g.dial(ctx, network, net.JoinHostPort(ip.Unmap().String(), port))
		if err == nil {
			break
		}
	}
	return conn, err
}

func (g *guard) publicAddresses(ctx context.Context, host, hostAndPort string) ([]netip.Addr, error) {
	addresses, err := g.lookup(ctx, "ip", host)
	if err != nil {
		return nil, err
	}
	if len(addresses) == 0 || slices.ContainsFunc(addresses, isPrivate) {
		return nil, fmt.Errorf("%s has a private address, which Dragnet contacts "+
			"only if spec.verify.images names the host without a wildcard", image.NormalHost(hostAndPort))
	}
	return addresses, nil
}

var (
	nat64 = netip.MustParsePrefix("64:ff9b::/96")
	// notPublic holds the ranges that netip does not know as such, but which clusters and clouds use within.
	notPublic = []netip.Prefix{
		netip.MustParsePrefix("0.0.0.0/8"), netip.MustParsePrefix("100.64.0.0/10"), netip.MustParsePrefix("168.63.129.16/32"),
		netip.MustParsePrefix("192.0.0.0/24"), netip.MustParsePrefix("198.18.0.0/15"), netip.MustParsePrefix("240.0.0.0/4"),
		netip.MustParsePrefix("::/96"), netip.MustParsePrefix("64:ff9b:1::/48"), netip.MustParsePrefix("2002::/16"),
		netip.MustParsePrefix("fec0::/10"),
	}
)

func isPrivate(ip netip.Addr) bool {
	ip = ip.Unmap().WithZone("")
	if nat64.Contains(ip) {
		ip, _ = netip.AddrFromSlice(ip.AsSlice()[12:])
	}
	return !ip.IsGlobalUnicast() || ip.IsPrivate() || slices.ContainsFunc(notPublic, func(p netip.Prefix) bool { return p.Contains(ip) })
}

// guardedTransport carries the requests for one image under one rule.
type guardedTransport struct {
	guard *guard
	// hosts lists those that the rule names.
	hosts                     []string
	requests, answers, nBytes atomic.Int64
}

func (g *guard) transportFor(hosts []string) *guardedTransport {
	return &guardedTransport{guard: g, hosts: hosts}
}

func (t *guardedTransport) names(host string) bool {
	return slices.Contains(t.hosts, image.NormalHost(host))
}

func (t *guardedTransport) gotNoAnswer() bool { return t.requests.Load() > 0 && t.answers.Load() == 0 }

// RoundTrip implements http.RoundTripper.
func (t *guardedTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	first, redirects := req, 0
	for ; first.Response != nil; redirects++ {
		first = first.Response.Request
	}
	if redirects > maxRedirects || t.requests.Add(1) > maxRequests {
		return nil, errors.New("the registry redirects too often")
	}
	next, err := t.choose(req)
	if err != nil {
		return nil, err
	}
	response, err := next.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	t.answers.Add(1)
	limit := int64(maxManifestBytes)
	if isBlob(first.URL) {
		limit = maxBlobBytes
	}
	response.Body = &boundedBody{ReadCloser: response.Body, left: limit, total: &t.nBytes}
	return response, nil
}

func isBlob(u *url.URL) bool {
	return strings.HasSuffix(u.Path[:strings.LastIndexByte(u.Path, '/')+1], "/blobs/")
}

func (t *guardedTransport) choose(req *http.Request) (*http.Transport, error) {
	g, host := t.guard, req.URL.Hostname()
	ip, _ := netip.ParseAddr(host)
	if req.URL.Scheme != "https" && host != "localhost" && !ip.IsLoopback() {
		return nil, fmt.Errorf("%s is not on loopback, so it is not asked without TLS", req.URL.Host)
	}
	if t.names(req.URL.Host) {
		return g.anyAddress, nil
	}
	proxy, err := g.proxy(req)
	if proxy == nil {
		return g.publicOnly, err
	}
	// The proxy resolves the name again, so only it can tell for sure.
	_, err = g.publicAddresses(req.Context(), host, req.URL.Host)
	return g.anyAddress, err
}

// boundedBody fails once it has given more than its own limit, or all bodies together more than maxTotalBytes.
type boundedBody struct {
	io.ReadCloser
	left  int64
	total *atomic.Int64
}

func (b *boundedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.left -= int64(n)
	if b.total.Add(int64(n)) > maxTotalBytes || b.left < 0 {
		return 0, tooLarge
	}
	return n, err
}
