package cli

import (
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"dragnet/api/v1beta1"
)

// flagValues are the values of flags that mean the same in every command.
var flagValues = map[string][]string{
	"operation":              {string(v1beta1.Create), string(v1beta1.Update), string(v1beta1.Delete)},
	"default-failure-policy": {string(v1beta1.Fail), string(v1beta1.Ignore)},
}

// addCompletionCommand must follow SetOut. Left to itself, cobra would answer an unknown shell with
// its help and exit code 0, and that shell would then run the help as a script.
func addCompletionCommand(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	if cmd, _, err := root.Find([]string{"completion"}); err == nil {
		cmd.RunE = func(*cobra.Command, []string) error { return errors.New("name a shell: bash, zsh, fish or powershell") }
	}
}

// completeTheRest covers what commands do not complete themselves. The shell offers file names only
// for arguments, and for flags whose help calls their value a `file`.
func completeTheRest(root *cobra.Command) {
	for _, cmd := range root.Commands() {
		if cmd.ValidArgsFunction == nil && cmd.Use == cmd.Name() {
			cmd.ValidArgsFunction = cobra.NoFileCompletions
		}
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			_, done := cmd.GetFlagCompletionFunc(flag.Name)
			if value, _ := pflag.UnquoteUsage(flag); !done && value != "file" {
				completeFlag(cmd, flag.Name, flagValues[flag.Name]...)
			}
		})
	}
}

// completeFlag makes the shell offer these values for a flag, and no file names.
func completeFlag(cmd *cobra.Command, flag string, values ...string) {
	// This fails only if the flag does not exist.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}
