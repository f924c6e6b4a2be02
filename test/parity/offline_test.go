package parity

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"dragnet/app/cli"
	"dragnet/core/doc"
	"dragnet/core/engine"
)

// reportLine is a line of standard error. Those about one object give its place, kind and name.
var reportLine = regexp.MustCompile(`(?m)^(rejected|warning): (?:\S*object\.json\S* \w+ \S+: )?(.*)$`)

// runOffline returns the verdict of `dragnet apply`, which is given all that the cluster holds.
func runOffline(t *testing.T, c testCase) verdict {
	dir := t.TempDir()
	file := func(name string, objects ...*doc.Value) string {
		var text []byte
		for _, object := range objects {
			text = append(text, object.JSON()...)
			text = append(text, '\n')
		}
		path := filepath.Join(dir, name)
		require.NoError(t, os.WriteFile(path, text, 0o600))
		return path
	}
	args := []string{
		"apply", "-o", "json", "-n", c.namespace, "--operation", c.operation,
		"--user", c.user, "--group", strings.Join(c.groups, ","),
		"-r", file("rules.json", c.rules...),

		"--objects", file("stored.json", c.stored()...),
		file("object.json", c.object),
	}
	if c.operation == update {
		args = append(args, "--old-object", file("old.json", c.oldObject))
	}
	var stdout, stderr bytes.Buffer
	code := cli.Run(t.Context(), args, strings.NewReader(""), &stdout, &stderr)

	reports := map[string][]string{}
	for _, line := range reportLine.FindAllStringSubmatch(stderr.String(), -1) {
		reports[line[1]] = append(reports[line[1]], line[2])
	}
	denied := engine.Result{Rejections: reports["rejected"]}
	v := verdict{rejection: strings.TrimPrefix(denied.Denial(), denialPrefix), warnings: reports["warning"]}
	if v.rejection != "" {
		require.Equal(t, 1, code, "%s: %s", c.name, &stderr)
		return v
	}
	require.Equal(t, 0, code, "%s: %s", c.name, &stderr)
	if c.operation == deletion {
		return v
	}
	output, err := doc.Parse(stdout.Bytes())
	require.NoError(t, err)
	v.object = output
	if output.Get("kind").Text() == "List" {
		objects := items(output.Get("items"))
		v.object, v.generated = objects[0], objects[1:]
	}
	return v
}
