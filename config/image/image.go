package main

import (
	"archive/tar"
	"bytes"
	"debug/buildinfo"
	"debug/elf"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"testing/fstest"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

// release is what the labels say about the source.
type release struct{ version, revision string }

// config is repeated in the Dockerfile, and a test compares the two.
func (r release) config() v1.Config {
	return v1.Config{
		User:       "65532:65532",
		Entrypoint: []string{"/dragnet"},
		Cmd:        []string{"serve"},
		Labels: map[string]string{
			"org.opencontainers.image.title":       "Dragnet",
			"org.opencontainers.image.description": "Patches or rejects Kubernetes objects by rule",
			"org.opencontainers.image.version":     r.version,
			"org.opencontainers.image.revision":    r.revision,
		},
	}
}

// newImage returns an OCI image of one layer, for the platform that the binary was built for.
func newImage(binary string, about release) (v1.Image, *v1.Platform, error) {
	files, err := rootFS(binary)
	if err != nil {
		return nil, nil, err
	}
	layer, err := newLayer(files)
	if err != nil {
		return nil, nil, err
	}
	architecture, err := architectureOf(binary)
	if err != nil {
		return nil, nil, err
	}
	created := v1.Time{Time: time.Now().UTC()}
	config := &v1.ConfigFile{
		OS: "linux", Architecture: architecture, Created: created, Config: about.config(), RootFS: v1.RootFS{Type: "layers"},
	}
	base := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	image, err := mutate.ConfigFile(base, config)
	if err != nil {
		return nil, nil, err
	}
	image, err = mutate.Append(image, mutate.Addendum{Layer: layer, History: v1.History{Created: created}})
	return image, config.Platform(), err
}

func newLayer(files fs.FS) (v1.Layer, error) {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	if err := errors.Join(writer.AddFS(files), writer.Close()); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
}

// rootFS returns every file of the image. The binary brings its own time zones.
func rootFS(binary string) (fs.FS, error) {
	program, err := os.ReadFile(binary)
	if err != nil {
		return nil, err
	}
	executable, err := elf.NewFile(bytes.NewReader(program))
	if err != nil {
		return nil, fmt.Errorf("%s is not a Linux program: %w", binary, err)
	}
	if slices.ContainsFunc(executable.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }) {
		return nil, fmt.Errorf("%s is linked dynamically, and the image has no libraries; build it with CGO_ENABLED=0", binary)
	}
	directory := &fstest.MapFile{Mode: fs.ModeDir | 0o755}
	return fstest.MapFS{
		"dragnet":                           {Mode: 0o755, Data: program},
		"etc":                               directory,
		"etc/ssl":                           directory,
		"etc/ssl/certs":                     directory,
		"etc/ssl/certs/ca-certificates.crt": {Mode: 0o644, Data: publicCAs()},
	}, nil
}

// publicCAs returns Mozilla's roots, so that an image never depends on what the machine that built it trusts.
// A PEM file cannot say that a root is trusted only up to a date, so those roots are left out.
func publicCAs() []byte {
	var text []byte
	for root := range bundle.Roots() {
		if root.Constraint == nil {
			text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return text
}

func architectureOf(binary string) (string, error) {
	info, err := buildinfo.ReadFile(binary)
	if err != nil {
		return "", err
	}
	for _, setting := range info.Settings {
		if setting.Key == "GOARCH" {
			return setting.Value, nil
		}
	}
	return "", fmt.Errorf("%s does not record its GOARCH", binary)
}
