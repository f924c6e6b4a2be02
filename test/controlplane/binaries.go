package controlplane

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

const (
	// OldestVersion is the oldest Kubernetes that Dragnet supports, and DefaultVersion the one that most tests run on.
	OldestVersion  = "1.30"
	DefaultVersion = "1.34"

	setupEnvtest      = "sigs.k8s.io/controller-runtime/tools/setup-envtest@v0.25.3"
	bubblewrapVersion = "0.11.1"

	// These match the Makefile, which shares the download.
	helmVersion = "4.2.0"
	helmModule  = "helm.sh/helm/v4/cmd/helm@v4.3.3"
)

var minorVersion = regexp.MustCompile(`^1\.\d+$`)

// Binaries returns the directory that holds etcd, kube-apiserver and kubectl of a version such as "1.30":
// conda-forge's packages if micromamba is on the PATH, else what setup-envtest downloads. Downloads go to
// the user's cache directory, once. Only conda-forge's has kube-controller-manager.
//
// An empty version means the programs in $KUBEBUILDER_ASSETS, else $KUBERNETES_VERSION, else DefaultVersion.
func Binaries(ctx context.Context, version string) (string, error) {
	if dir := os.Getenv("KUBEBUILDER_ASSETS"); dir != "" && version == "" {
		return filepath.Abs(dir)
	}
	version = cmp.Or(version, os.Getenv("KUBERNETES_VERSION"), DefaultVersion)
	if !minorVersion.MatchString(version) {
		return "", fmt.Errorf("the Kubernetes version %q is not of the form %s", version, DefaultVersion)
	}
	cache, conda, err := downloads()
	if err != nil {
		return "", err
	}
	if conda {
		prefix := filepath.Join(cache, "kubernetes-"+version)
		return filepath.Join(prefix, "bin"), installFromConda(ctx, prefix,
			"kubernetes-server="+version, "kubernetes-client="+version, "etcd")
	}
	if _, err := exec.LookPath("go"); err != nil {
		return "", errors.New("cannot download etcd, kube-apiserver and kubectl: " +
			"put micromamba or go on the PATH, or set KUBEBUILDER_ASSETS to a folder that holds the three")
	}
	return Output(exec.CommandContext(ctx, "go", "run", setupEnvtest,
		"use", version+".x", "--bin-dir", filepath.Join(cache, "envtest"), "--print", "path"))
}

// Helm returns the path of helm 4.
func Helm(ctx context.Context) (string, error) {
	return program(ctx, "helm", "kubernetes-helm", helmVersion, helmModule)
}

// Helm3 returns the path of helm 3.
func Helm3(ctx context.Context) (string, error) {
	return program(ctx, "helm", "kubernetes-helm", "3.19.0", "helm.sh/helm/v3/cmd/helm@v3.22.2")
}

// Kustomize returns the path of kustomize.
func Kustomize(ctx context.Context) (string, error) {
	return program(ctx, "kustomize", "kustomize", "5.8.1", "sigs.k8s.io/kustomize/kustomize/v5@v5.8.3")
}

// Cosign returns the path of cosign 2.6 or, for the major version 3, of cosign 3.0.
func Cosign(ctx context.Context, major int) (string, error) {
	version := map[int]string{2: "2.6.0", 3: "3.0.4"}[major]
	return program(ctx, "cosign", "cosign", version, fmt.Sprintf("github.com/sigstore/cosign/v%d/cmd/cosign@v%s", major, version))
}

// Crane returns the path of crane.
func Crane(ctx context.Context) (string, error) {
	return program(ctx, "crane", "crane", "0.21.6", "github.com/google/go-containerregistry/cmd/crane@v0.21.6")
}

// Bubblewrap returns the path of bwrap. One on the PATH comes first, as some systems let only their own make namespaces.
func Bubblewrap(ctx context.Context) (string, error) {
	if path, err := exec.LookPath("bwrap"); err == nil {
		return path, nil
	}
	cache, conda, err := downloads()
	if err != nil {
		return "", err
	}
	if !conda {
		return "", errors.New("bwrap is not on the PATH: install bubblewrap or micromamba")
	}
	prefix := filepath.Join(cache, "bubblewrap-"+bubblewrapVersion)
	return filepath.Join(prefix, "bin", "bwrap"), installFromConda(ctx, prefix, "bubblewrap="+bubblewrapVersion)
}

// program returns the path of conda-forge's build if micromamba is on the PATH, else of one built from module.
func program(ctx context.Context, name, condaPackage, version, module string) (string, error) {
	cache, conda, err := downloads()
	if err != nil {
		return "", err
	}
	prefix := filepath.Join(cache, condaPackage+"-"+version)
	path := filepath.Join(prefix, "bin", name)
	if conda || exists(path) {
		return path, installFromConda(ctx, prefix, condaPackage+"="+version)
	}
	install := exec.CommandContext(ctx, "go", "install", module)
	install.Env = append(os.Environ(), "GOBIN="+filepath.Dir(path))
	_, err = Output(install)
	return path, err
}

// downloads returns the directory for fetched programs, and whether conda-forge can supply them.
func downloads() (dir string, conda bool, err error) {
	cache, err := os.UserCacheDir()
	_, missing := exec.LookPath("micromamba")
	return filepath.Join(cache, "dragnet"), missing == nil, err
}

// installFromConda installs beside prefix and then renames, so that neither an interrupted nor a
// concurrent run leaves half an installation there.
func installFromConda(ctx context.Context, prefix string, packages ...string) error {
	if exists(prefix) {
		return nil
	}
	fmt.Fprintln(os.Stderr, "Installing", strings.Join(packages, ", "), "from conda-forge into", prefix)
	staging := fmt.Sprintf("%s.%d", prefix, os.Getpid())
	defer func() { _ = os.RemoveAll(staging) }()
	_, err := Output(exec.CommandContext(ctx, "micromamba",
		append([]string{"create", "--yes", "--quiet", "--prefix", staging, "--channel", "conda-forge"}, packages...)...))
	if err != nil {
		return err
	}
	if err := os.Rename(staging, prefix); err != nil && !exists(prefix) {
		return err
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
