// Demo is the program dragnet-demo. It runs the dragnet binary beside it on a throwaway local API server, and opens
// a shell in which kubectl talks to that server. It ships in the release archives, so it must not need the module.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"dragnet/test/harness"
)

const usage = `Usage: dragnet-demo [--samples FOLDER]

Starts etcd, kube-apiserver and Dragnet on this machine, and opens a shell in which kubectl talks to them.
When you leave the shell, the servers stop and their data is removed.

  --samples FOLDER   instead of opening a shell, show what the rules in Dragnet's samples folder do
`

func main() {
	flags := flag.NewFlagSet("dragnet-demo", flag.ExitOnError)
	flags.Usage = func() { fmt.Fprint(os.Stderr, usage) }
	samples := flags.String("samples", "", "")
	_ = flags.Parse(os.Args[1:]) // exits on an error
	if flags.NArg() > 0 {
		flags.Usage()
		os.Exit(2)
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(ctx, *samples)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "dragnet-demo:", err)
		os.Exit(1)
	}
	fmt.Println("\nThe demo cluster is stopped, and its data is removed.")
}

func run(ctx context.Context, samples string) error {
	if samples != "" {
		if _, err := os.Stat(filepath.Join(samples, "modrules")); err != nil {
			return fmt.Errorf("--samples must name Dragnet's samples folder: %w", err)
		}
	}
	binary, err := findDragnet()
	if err != nil {
		return err
	}
	fmt.Println("Starting etcd, kube-apiserver and Dragnet...")
	cluster, err := harness.StartWith(ctx, binary)
	if err != nil {
		return err
	}
	defer cluster.Stop()
	if err := cluster.Apply(ctx); err != nil {
		return err
	}
	dragnet, err := cluster.Serve(ctx)
	if err != nil {
		return err
	}
	defer dragnet.Kill()

	if samples != "" {
		return applySamples(ctx, cluster, samples)
	}
	return runShell(ctx, cluster)
}

// findDragnet returns the dragnet binary in this program's folder, or else the one on the PATH.
func findDragnet() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if path, err := exec.LookPath(filepath.Join(filepath.Dir(self), "dragnet")); err == nil {
		return path, nil
	}
	path, err := exec.LookPath("dragnet")
	if err != nil {
		return "", fmt.Errorf("dragnet is neither in %s nor on the PATH", filepath.Dir(self))
	}
	return path, nil
}
