package docs

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/app/cli"
)

var (
	namedFile    = regexp.MustCompile("(?s)```yaml\n(# (\\S+\\.yaml)\n.*?)```")
	consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")
	prompt       = regexp.MustCompile(`(?m)^\$ dragnet `)
)

// TestConsoleSessions runs the commands of a guide among its files, which are the blocks that begin with their name.
func TestConsoleSessions(t *testing.T) {
	all := pages(t)
	for _, name := range []string{"testing.md", "explain.md"} {
		t.Run(name, func(t *testing.T) {
			page := all["../../docs/"+name]
			t.Chdir(t.TempDir())
			for _, file := range namedFile.FindAllStringSubmatch(page, -1) {
				require.NoError(t, os.MkdirAll(filepath.Dir(file[2]), 0o755))
				require.NoError(t, os.WriteFile(file[2], []byte(file[1]), 0o644))
			}
			blocks := consoleBlock.FindAllStringSubmatch(page, -1)
			require.NotEmpty(t, blocks)
			for _, block := range blocks {
				for _, step := range prompt.Split(block[1], -1)[1:] {
					command, want, _ := strings.Cut(step, "\n")
					command, quiet := strings.CutSuffix(command, " > /dev/null")
					var output bytes.Buffer
					stdout := io.Writer(&output)
					if quiet {
						stdout = io.Discard
					}
					cli.Run(t.Context(), strings.Fields(command), nil, stdout, &output)
					assert.Equal(t, want, output.String(), command)
				}
			}
		})
	}
}
