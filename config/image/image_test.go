package main

import (
	"archive/tar"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var about = release{version: "v1.2.3", revision: "abc"}

// emptyProgram stands in for Dragnet, which takes minutes to compile for another architecture. test/pod runs the real one.
func emptyProgram(t *testing.T, architecture string, flags ...string) string {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "main.go"), []byte("package main\nfunc main() {}\n"), 0o600))
	build := exec.CommandContext(t.Context(), "go", slices.Concat([]string{"build", "-o", "program"}, flags, []string{"main.go"})...)
	build.Dir = dir
	build.Env = append(os.Environ(), "GOOS=linux", "GOARCH="+architecture, "CGO_ENABLED=0")
	output, err := build.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return filepath.Join(dir, "program")
}

func TestPushLogsInAndCoversEachArchitecture(t *testing.T) {
	store := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "me" || password != "mine" {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		store.ServeHTTP(w, r)
	}))
	defer server.Close()
	host := server.Listener.Addr().String()
	image := host + "/dragnet:dev"
	push := []string{"push", emptyProgram(t, "amd64"), emptyProgram(t, "arm64")}

	logins := filepath.Join(t.TempDir(), "config.json")
	t.Setenv("DOCKER_CONFIG", filepath.Dir(logins))
	require.NoError(t, os.WriteFile(logins, []byte("{}"), 0o600))
	require.ErrorContains(t, run(image, about, push), "401 Unauthorized")
	require.NoError(t, os.WriteFile(logins, fmt.Appendf(nil, `{"auths": {%q: {"username": "me", "password": "mine"}}}`, host), 0o600))
	require.NoError(t, run(image, about, push))

	tag, err := name.NewTag(image)
	require.NoError(t, err)
	for _, architecture := range []string{"amd64", "arm64"} {
		pulled, err := remote.Image(tag,
			remote.WithAuthFromKeychain(authn.DefaultKeychain), remote.WithPlatform(v1.Platform{OS: "linux", Architecture: architecture}))
		require.NoError(t, err)
		require.NoError(t, validate.Image(pulled))
		config, err := pulled.ConfigFile()
		require.NoError(t, err)
		assert.Equal(t, architecture, config.Architecture)
		assert.Equal(t, about.config(), config.Config)
	}
}

func TestTheArchiveAndTheDockerfileHaveTheSameFiles(t *testing.T) {
	binary, dir, rootfs := emptyProgram(t, "amd64"), t.TempDir(), t.TempDir()
	require.NoError(t, run("localhost/dragnet:dev", about, []string{"save", dir, binary}))
	require.NoError(t, run("localhost/dragnet:dev", about, []string{"rootfs", rootfs, binary}))
	tag, err := name.NewTag("localhost/dragnet:dev")
	require.NoError(t, err)
	image, err := tarball.ImageFromPath(filepath.Join(dir, "dragnet-image-amd64.tar"), &tag)
	require.NoError(t, err)

	modes := map[string]fs.FileMode{}
	archive := tar.NewReader(mutate.Extract(image))
	for {
		header, err := archive.Next()
		if err == io.EOF {
			break
		}
		require.NoError(t, err)
		modes[filepath.Clean(header.Name)] = header.FileInfo().Mode().Perm()
		assert.Zero(t, header.Uid)
		if header.Typeflag == tar.TypeReg {
			packed, err := io.ReadAll(archive)
			require.NoError(t, err)
			written, err := os.ReadFile(filepath.Join(rootfs, header.Name))
			require.NoError(t, err)
			assert.True(t, slices.Equal(packed, written), header.Name)
		}
	}
	assert.Equal(t, map[string]fs.FileMode{
		"dragnet": 0o755, "etc": 0o755, "etc/ssl": 0o755, "etc/ssl/certs": 0o755, "etc/ssl/certs/ca-certificates.crt": 0o644,
	}, modes)
	assert.True(t, x509.NewCertPool().AppendCertsFromPEM(publicCAs()))
	assert.Greater(t, strings.Count(string(publicCAs()), "BEGIN CERTIFICATE"), 50)
}

func TestTheDockerfileHasTheSameConfiguration(t *testing.T) {
	text, err := os.ReadFile("../../Dockerfile")
	require.NoError(t, err)
	builder, final, _ := strings.Cut(string(text), "FROM scratch\n")
	assert.Contains(t, builder, "RUN make rootfs ")
	got := v1.Config{Labels: map[string]string{}}
	for line := range strings.Lines(final) {
		instruction, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch instruction {
		case "USER":
			got.User = value
		case "ENTRYPOINT":
			require.NoError(t, json.Unmarshal([]byte(value), &got.Entrypoint))
		case "CMD":
			require.NoError(t, json.Unmarshal([]byte(value), &got.Cmd))
		case "LABEL":
			key, quoted, _ := strings.Cut(value, "=")
			got.Labels[key] = strings.Trim(quoted, `"`)
		case "COPY":
			assert.Equal(t, "--from=build /src/bin/rootfs /", value)
		default:
			assert.Equal(t, "ARG", instruction)
		}
	}
	assert.Equal(t, release{version: "$VERSION", revision: "$REVISION"}.config(), got)
}

func TestTheDockerContextHasEveryPackage(t *testing.T) {
	ignore, err := os.ReadFile("../../.dockerignore")
	require.NoError(t, err)
	packages, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "dragnet", "dragnet/config/image").Output()
	require.NoError(t, err)
	folders := regexp.MustCompile(`(?m)^dragnet/(\w+)`).FindAllStringSubmatch(string(packages), -1)
	require.NotEmpty(t, folders)
	for _, folder := range folders {
		assert.Contains(t, strings.Fields(string(ignore)), "!"+folder[1])
	}
}

func TestBadInputIsExplained(t *testing.T) {
	for _, image := range []string{"", "Registry.example.com/UPPER:dev", "example.com/a b", "example.com/dragnet@sha256:00"} {
		assert.ErrorContains(t, run(image, about, []string{"check"}), "is not of the form REGISTRY/REPOSITORY:TAG", image)
	}
	rootfs := func(binary string) error {
		return run("example.com/dragnet", about, []string{"rootfs", t.TempDir(), binary})
	}
	assert.ErrorContains(t, rootfs("main.go"), "main.go is not a Linux program")
	assert.ErrorContains(t, rootfs(emptyProgram(t, runtime.GOARCH, "-ldflags=-I=/lib/ld.so", "-buildmode=pie")), "is linked dynamically")
}
