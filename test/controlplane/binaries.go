package controlplane

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

const (
	kubernetesVersion = "1.34"
	setupEnvtest      = "sigs.k8s.io/controller-runtime/tools/setup-envtest@v0.25.3"
)

// Binaries returns the directory that holds etcd, kube-apiserver and kubectl: $KUBEBUILDER_ASSETS if
// set; else conda-forge's packages if micromamba is on the PATH; else what setup-envtest downloads.
// Downloads go to the user's cache directory, once. Only conda-forge's has kube-controller-manager.
func Binaries(ctx context.Context) (string, error) {
	if dir := os.Getenv("KUBEBUILDER_ASSETS"); dir != "" {
		return filepath.Abs(dir)
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	cache = filepath.Join(cache, "dragnet")
	if _, err := exec.LookPath("micromamba"); err == nil {
		prefix := filepath.Join(cache, "kubernetes-"+kubernetesVersion)
		return filepath.Join(prefix, "bin"), installFromConda(ctx, prefix)
	}
	return Output(exec.CommandContext(ctx, "go", "run", setupEnvtest,
		"use", kubernetesVersion+".x", "--bin-dir", filepath.Join(cache, "envtest"), "--print", "path"))
}

// installFromConda installs beside prefix and then renames, so that neither an interrupted nor a
// concurrent run leaves half an installation there.
func installFromConda(ctx context.Context, prefix string) error {
	if exists(prefix) {
		return nil
	}
	fmt.Fprintln(os.Stderr, "Installing etcd and Kubernetes from conda-forge into", prefix)
	staging := fmt.Sprintf("%s.%d", prefix, os.Getpid())
	defer func() { _ = os.RemoveAll(staging) }()
	_, err := Output(exec.CommandContext(ctx, "micromamba", "create", "--yes", "--quiet", "--prefix", staging,
		"--channel", "conda-forge", "kubernetes-server="+kubernetesVersion, "kubernetes-client="+kubernetesVersion, "etcd"))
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
