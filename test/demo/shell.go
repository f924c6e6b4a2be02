package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"dragnet/test/harness"
)

// runShell returns when the user leaves the shell. The shell reads no start-up file, because one that sets
// KUBECONFIG would send the user's experiments to a real cluster.
func runShell(ctx context.Context, cluster *harness.Cluster) error {
	fmt.Println(`The demo cluster is ready, and kubectl in this shell talks to it. Type "exit" to stop it.`)
	path := []string{filepath.Dir(cluster.Binary), cluster.Bin, os.Getenv("PATH")}
	shell := exec.CommandContext(ctx, "bash", "--norc")
	shell.Stdin, shell.Stdout, shell.Stderr = os.Stdin, os.Stdout, os.Stderr
	shell.Env = cluster.KubectlCommand(ctx).Env
	shell.Env = append(shell.Env,
		"PATH="+strings.Join(path, string(os.PathListSeparator)),
		"PS1=(demo) $ ", "PROMPT_COMMAND=", "BASH_ENV=",
		"HISTFILE=", // without the user's settings, bash would cut their history file to 500 lines
	)
	err := shell.Run()
	if errors.As(err, new(*exec.ExitError)) {
		return nil // the status of the user's last command
	}
	return err
}
