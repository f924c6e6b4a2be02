//go:build linux

// Package pod builds the image, and runs it as the installed Deployment says, behind its Service. There is no kubelet
// and no container engine: kubelet_test.go and service_test.go stand in for them, with bubblewrap.
package pod

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"testing"

	"dragnet/test/controlplane"
)

// isolated is set once the tests have a network of their own.
const isolated = "DRAGNET_TEST_ISOLATED"

// TestMain runs the tests again in a network namespace, where the Pod finds its ports free and exposes none.
func TestMain(m *testing.M) {
	if os.Getenv(isolated) != "" {
		os.Exit(m.Run())
	}
	if err := runIsolated(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runIsolated(ctx context.Context) error {
	// Nothing can be downloaded from within.
	bwrap, bwrapErr := controlplane.Bubblewrap(ctx)
	_, helmErr := controlplane.Helm(ctx)
	_, oldestErr := controlplane.Binaries(ctx, controlplane.OldestVersion)
	_, currentErr := controlplane.Binaries(ctx, "")
	_, modulesErr := controlplane.Output(exec.CommandContext(ctx, "go", "list", "-deps", "dragnet", "dragnet/config/image"))
	if err := errors.Join(bwrapErr, helmErr, oldestErr, currentErr, modulesErr); err != nil {
		return err
	}
	tests := exec.CommandContext(ctx, bwrap, append([]string{"--dev-bind", "/", "/", "--unshare-net", "--die-with-parent"}, os.Args...)...)
	tests.Env = append(os.Environ(), isolated+"=1")
	tests.Stdout, tests.Stderr = os.Stdout, os.Stderr
	return tests.Run()
}
