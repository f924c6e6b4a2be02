package cli

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// complete asks as the scripts for all shells do, and returns the words offered and whether file names are too.
func complete(t *testing.T, args ...string) (words []string, files bool) {
	var stdout, stderr bytes.Buffer
	require.Zero(t, Run(t.Context(), append([]string{cobra.ShellCompNoDescRequestCmd}, args...), nil, &stdout, &stderr), &stderr)
	words = strings.Fields(stdout.String())
	var directive cobra.ShellCompDirective
	_, err := fmt.Sscanf(words[len(words)-1], ":%d", &directive)
	require.NoError(t, err)
	require.Zero(t, directive&cobra.ShellCompDirectiveError, args)
	return words[:len(words)-1], directive&cobra.ShellCompDirectiveNoFileComp == 0
}

func TestEveryCommandAndFlagCompletes(t *testing.T) {
	commands, _ := complete(t, "")
	for _, cmd := range newRootCommand().Commands() {
		assert.Contains(t, commands, cmd.Name())
		_, files := complete(t, cmd.Name(), "")
		assert.Equal(t, cmd.ValidateArgs([]string{"a.yaml"}) == nil, files, "file names as arguments of %s", cmd.Name())

		flags, _ := complete(t, cmd.Name(), "--")
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if !flag.Hidden {
				assert.Contains(t, flags, "--"+flag.Name, cmd.Name())
			}
			if flag.NoOptDefVal != "" {
				return
			}
			values, files := complete(t, cmd.Name(), "--"+flag.Name, "")
			takesFile := slices.Contains([]string{"rules", "objects", "old-object", "kubeconfig", "log"}, flag.Name)
			assert.Equal(t, takesFile, files, "file names for %s --%s", cmd.Name(), flag.Name)
			if flag.Name == "output" {
				assert.Contains(t, values, "json", cmd.Name())
			}
		})
	}
}
