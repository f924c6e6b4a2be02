package cli

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
)

// TestScripts runs testdata/script. There, "exits CODE PROGRAM ARGS..." runs a program and checks its exit code.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				code := 0
				if exit, ok := errors.AsType[*exec.ExitError](ts.Exec(args[1], args[2:]...)); ok {
					code = exit.ExitCode()
				}
				if strconv.Itoa(code) != args[0] {
					ts.Fatalf("exit code %d, want %s", code, args[0])
				}
			},
		},
	})
}

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"dragnet": func() {
		os.Exit(Run(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}})
}

func TestLongFlagsTakeOneDash(t *testing.T) {
	root, serve := &cobra.Command{}, &cobra.Command{Use: "serve"}
	serve.Flags().Bool("operator", false, "")
	serve.Flags().StringP("webapp-addr", "w", "", "")
	root.AddCommand(serve)
	for given, want := range map[string]string{
		"serve -operator -webapp-addr=:8081 -help": "serve --operator --webapp-addr=:8081 --help",
		"serve -webapp-addr -operator --operator":  "serve --webapp-addr -operator --operator",
		"serve -w -operator - -- -operator":        "serve -w -operator - -- -operator",
	} {
		assert.Equal(t, strings.Fields(want), withTwoDashes(root, strings.Fields(given)))
	}
}

func TestASignalEndsTheWaitForInput(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	silent, writer := io.Pipe()
	t.Cleanup(func() { assert.NoError(t, writer.Close()) })
	var output bytes.Buffer
	assert.Equal(t, exitFailed, Run(ctx, []string{"apply", "-r", "-", "pod.yaml"}, silent, &output, &output))
	assert.Equal(t, "error: interrupted\n", output.String())
}
