// Package signing makes signed images for the tests and benchmarks, with the real crane and cosign. The registry, the
// certificate authority and the transparency log run on loopback, and the programs are kept from reaching anything else.
package signing

import (
	"archive/tar"
	"bytes"
	"crypto/rand"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/stretchr/testify/require"

	"dragnet/test/controlplane"
)

// Registry is the one that crane registry serve runs, in the test's own process.
type Registry struct {
	// Host is 127.0.0.1 with a port.
	Host string
	// Requests counts those of Dragnet.
	Requests atomic.Int64

	t         testing.TB
	intercept atomic.Pointer[Interceptor]
}

// Interceptor sees a request of Dragnet before the registry does, and reports whether it has answered.
type Interceptor func(http.ResponseWriter, *http.Request) (answered bool)

// NewRegistry starts a registry with or without the referrers API.
func NewRegistry(t testing.TB, referrers bool) *Registry {
	r := &Registry{t: t}
	handler := registry.New(registry.WithReferrersSupport(referrers), registry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if client := req.UserAgent(); !strings.HasPrefix(client, "cosign") && !strings.HasPrefix(client, "crane") {
			r.Requests.Add(1)
			if intercept := r.intercept.Load(); intercept != nil && *intercept != nil && (*intercept)(w, req) {
				return
			}
		}
		handler.ServeHTTP(w, req)
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	r.Host = server.Listener.Addr().String()
	return r
}

// Intercept replaces the interceptor, which may be nil.
func (r *Registry) Intercept(intercept Interceptor) { r.intercept.Store(&intercept) }

// Hang is an Interceptor that never answers.
func Hang(_ http.ResponseWriter, req *http.Request) bool {
	<-req.Context().Done()
	return true
}

// RequireLogin returns an Interceptor that lets in only this user.
func RequireLogin(user, password string) Interceptor {
	return func(w http.ResponseWriter, req *http.Request) bool {
		if u, p, _ := req.BasicAuth(); u == user && p == password {
			return false
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
		w.WriteHeader(http.StatusUnauthorized)
		return true
	}
}

// Image is one in a Registry.
type Image struct {
	// Repository begins with the host.
	Repository, Tag, Digest string
}

// Tagged returns REPOSITORY:TAG.
func (i Image) Tagged() string { return i.Repository + ":" + i.Tag }

// Pinned returns REPOSITORY:TAG@DIGEST.
func (i Image) Pinned() string { return i.Tagged() + "@" + i.Digest }

// ByDigest returns REPOSITORY@DIGEST.
func (i Image) ByDigest() string { return i.Repository + "@" + i.Digest }

// Sidecar returns the tag under which cosign keeps something for the image: .sig, .att or, for referrers, "".
func (i Image) Sidecar(suffix string) string {
	return i.Repository + ":" + strings.Replace(i.Digest, ":", "-", 1) + suffix
}

// Push makes a new image under a name such as shop/web:1.
func (r *Registry) Push(name string) Image {
	var layer bytes.Buffer
	archive := tar.NewWriter(&layer)
	require.NoError(r.t, archive.WriteHeader(&tar.Header{Name: rand.Text()}))
	require.NoError(r.t, archive.Close())
	return r.pushed(name, "append", "--oci-empty-base", "-f", writeFile(r.t, layer.Bytes()))
}

// PushIndex makes a multi-platform image of others.
func (r *Registry) PushIndex(name string, platforms ...Image) Image {
	args := []string{"index", "append"}
	for _, platform := range platforms {
		args = append(args, "-m", platform.ByDigest())
	}
	return r.pushed(name, args...)
}

func (r *Registry) pushed(name string, args ...string) Image {
	repository, tag, _ := strings.Cut(name, ":")
	i := Image{Repository: r.Host + "/" + repository, Tag: tag}
	_, i.Digest, _ = strings.Cut(Crane(r.t, append(args, "-t", i.Tagged())...), "@")
	return i
}

// Crane runs crane, and returns what it prints.
func Crane(t testing.TB, args ...string) string {
	path, err := controlplane.Crane(t.Context())
	require.NoError(t, err)
	return Run(t, path, args...)
}

// Run gives a program a proxy and a TUF mirror that fail the test if they are used. Calls to loopback go past a proxy.
func Run(t testing.TB, path string, args ...string) string {
	t.Helper()
	outside := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		t.Errorf("%s %s tried to reach %s", filepath.Base(path), args[0], req.URL)
		w.WriteHeader(http.StatusForbidden)
	}))
	defer outside.Close()
	cmd := exec.CommandContext(t.Context(), path, args...)
	cmd.Env = []string{
		"HOME=" + t.TempDir(), "COSIGN_PASSWORD=", "HTTP_PROXY=" + outside.URL, "HTTPS_PROXY=" + outside.URL, "TUF_MIRROR=" + outside.URL,
	}
	output, err := controlplane.Output(cmd)
	require.NoError(t, err)
	return output
}

func writeFile(t testing.TB, data []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(path, data, 0o600))
	return path
}
