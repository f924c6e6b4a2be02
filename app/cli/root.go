// Package cli is the dragnet command line.
//
// A command that returns an error exits with 2, for bad input or usage, unless it wraps the error
// with failed.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
)

const (
	exitOK       = 0
	exitFailed   = 1 // an object was rejected, or the command could not do its work
	exitBadInput = 2 // the command line or a file is wrong
)

// Run runs the command that args name, and returns its exit code.
func Run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRootCommand()
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	addCompletionCommand(root)
	root.SetArgs(withTwoDashes(root, args))

	err := root.ExecuteContext(ctx)
	if err == nil {
		return exitOK
	}
	if errors.Is(err, context.Canceled) {
		err = failed(errors.New("interrupted"))
	}
	printError(stderr, err)
	if errors.As(err, new(failure)) {
		return exitFailed
	}
	return exitBadInput
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "dragnet",
		Short:         "Patch or reject Kubernetes objects by rule",
		SilenceErrors: true,
		SilenceUsage:  true,

		SuggestionsMinimumDistance: 2,
		Args:                       unknownCommand,
		PersistentPreRun:           tuneMemoryForCommand,
		RunE:                       withoutCommand,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %q", err, cmd.CommandPath()+" --help")
	})
	root.AddCommand(newApplyCommand(), newManifestsCommand(), newServeCommand(), newUninstallCommand())
	root.AddCommand(newTestCommand(), newExplainCommand())
	root.AddCommand(newLintCommand(), newScanCommand(), newImportCommand())
	addVersion(root)
	completeTheRest(root)
	return root
}

// unknownCommand says in one line what cobra would say in five.
func unknownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if similar := root.SuggestionsFor(args[0]); len(similar) > 0 {
		return fmt.Errorf("unknown command %q; did you mean %q?", args[0], similar[0])
	}
	return fmt.Errorf("unknown command %q; see %q", args[0], "dragnet --help")
}

// failure is an error that is not the fault of the input.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// failed makes err exit with 1. It returns nil for nil.
func failed(err error) error {
	if err == nil {
		return nil
	}
	return failure{err}
}

// withTwoDashes turns -webapp-addr into --webapp-addr, so that KubeMod's command lines keep working.
// It touches only the exact names of the command's long flags, and never a flag's value.
func withTwoDashes(root *cobra.Command, args []string) []string {
	args = append([]string{}, args...) // cobra would replace nil with os.Args
	if len(args) == 0 {
		return args
	}
	at := slices.IndexFunc(root.Commands(), func(c *cobra.Command) bool { return c.Name() == args[0] })
	if at < 0 {
		return args
	}
	cmd := root.Commands()[at]
	cmd.InitDefaultHelpFlag()
	for i := 1; i < len(args) && args[i] != "--"; i++ {
		if !strings.HasPrefix(args[i], "-") {
			continue
		}
		name, _, hasValue := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		flag := cmd.Flags().Lookup(name)
		if flag != nil {
			args[i] = "--" + strings.TrimLeft(args[i], "-")
		} else if len(name) == 1 {
			flag = cmd.Flags().ShorthandLookup(name)
		}
		if flag != nil && flag.NoOptDefVal == "" && !hasValue {
			i++
		}
	}
	return args
}
