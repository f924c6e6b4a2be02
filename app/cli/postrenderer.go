package cli

import (
	"fmt"
	"io"
	"os"
	"runtime"

	"github.com/spf13/cobra"
)

// withLog repeats in a file what run prints on standard error, and its error. Helm 4 throws away the
// standard error of a post-renderer, so without a path its plugin writes to the terminal, if there is one.
func withLog(cmd *cobra.Command, path string, run func() error) error {
	var log *os.File
	if path != "" {
		var err error
		if log, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err != nil {
			return fmt.Errorf("--log: %w", err)
		}
	} else if os.Getenv("HELM_PLUGIN_NAME") == "dragnet" {
		terminal := "/dev/tty"
		if runtime.GOOS == "windows" {
			terminal = "CONOUT$"
		}
		log, _ = os.OpenFile(terminal, os.O_WRONLY, 0)
	}
	if log == nil {
		return run()
	}
	defer func() { _ = log.Close() }()
	cmd.SetErr(io.MultiWriter(cmd.ErrOrStderr(), log))
	err := run()
	if err != nil {
		printError(log, err)
	}
	return err
}
