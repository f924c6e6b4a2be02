package main

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/test/controlplane"
	"dragnet/test/transcript"
)

// terminal is a bash that commands are typed into. A shell that a command opens reads the commands after it.
type terminal struct {
	input  io.Writer
	output *bufio.Scanner
}

func openTerminal(t *testing.T, env ...string) terminal {
	shell := exec.Command("bash", "-c", "exec bash 2>&1")
	shell.Env = append(os.Environ(), env...)
	input, err := shell.StdinPipe()
	require.NoError(t, err)
	output, err := shell.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, shell.Start())
	t.Cleanup(func() {
		assert.NoError(t, input.Close())
		assert.NoError(t, shell.Wait())
	})
	return terminal{input, bufio.NewScanner(output)}
}

func (term terminal) run(t require.TestingT, command string) string {
	const end = "the command has ended"
	_, err := fmt.Fprintf(term.input, "%s\necho; echo %s\n", command, end)
	require.NoError(t, err)
	var lines []string
	for term.output.Scan() && term.output.Text() != end {
		lines = append(lines, term.output.Text())
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

func stepsOf(t *testing.T, page string) []transcript.Step {
	text, err := os.ReadFile(filepath.Join("../../docs", page))
	require.NoError(t, err)
	found := transcript.Steps(string(text))
	require.NotEmpty(t, found, page)
	return found
}

// TestTheTutorial types the tutorial into a shell outside the module. Before it leaves the demo cluster, it also
// types the examples of the troubleshooting page.
func TestTheTutorial(t *testing.T) {
	bin, home, temp := t.TempDir(), t.TempDir(), t.TempDir()
	_, err := controlplane.Output(exec.CommandContext(t.Context(), "make", "-C", "../..", "build", "BIN="+bin))
	require.NoError(t, err)
	programs, err := controlplane.Binaries(t.Context(), "")
	require.NoError(t, err)
	// The user's own cluster, which the demo must leave alone.
	const kubeconfig = "KUBECONFIG=/nonexistent/production"
	term := openTerminal(t, kubeconfig, "HOME="+home, "TMPDIR="+temp, "PATH="+bin+":/usr/bin:/bin", "KUBEBUILDER_ASSETS="+programs)

	tutorial := stepsOf(t, "tutorial.md")
	for _, step := range slices.Insert(tutorial, len(tutorial)-1, stepsOf(t, "troubleshooting.md")...) {
		check := func(t require.TestingT) { require.Regexp(t, step.Pattern(), term.run(t, step.Command), step.Command) }
		switch {
		case step.File != "":
			require.Empty(t, term.run(t, fmt.Sprintf("cat >%s <<'EOF'\n%sEOF", step.File, step.Text)))
		case step.Repeatable():
			require.EventuallyWithT(t, func(c *assert.CollectT) { check(c) }, time.Minute, 100*time.Millisecond)
		default:
			check(t)
		}
	}
	left, err := os.ReadDir(temp)
	require.NoError(t, err)
	assert.Empty(t, left, "the demo removes its data")
}
