package docs

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/app/cli"
	"dragnet/test/transcript"
)

// TestConsoleSessions runs the commands of a guide among its files, which are the blocks that begin with their name.
func TestConsoleSessions(t *testing.T) {
	all := pages(t)
	for _, name := range []string{"testing.md", "explain.md"} {
		t.Run(name, func(t *testing.T) {
			steps := transcript.Steps(all["../../docs/"+name])
			require.NotEmpty(t, steps)
			t.Chdir(t.TempDir())
			for _, step := range steps {
				if step.File != "" {
					require.NoError(t, os.MkdirAll(filepath.Dir(step.File), 0o755))
					require.NoError(t, os.WriteFile(step.File, []byte(step.Text), 0o644))
					continue
				}
				command, quiet := strings.CutSuffix(step.Command, " > /dev/null")
				var output bytes.Buffer
				stdout := io.Writer(&output)
				if quiet {
					stdout = io.Discard
				}
				cli.Run(t.Context(), strings.Fields(strings.TrimPrefix(command, "dragnet ")), nil, stdout, &output)
				assert.Equal(t, step.Text, output.String(), command)
			}
		})
	}
}
