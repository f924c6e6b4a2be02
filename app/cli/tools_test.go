package cli

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"dragnet/test/controlplane"
)

// TestTools runs testdata/tools with the real $HELM3, $HELM4 and $KUSTOMIZE. $REPO is the root of the
// module, and docs/ holds the blocks of helm-kustomize.md that begin with the name of a file.
func TestTools(t *testing.T) {
	repo, err := filepath.Abs("../..")
	require.NoError(t, err)
	vars := []string{"REPO=" + repo}
	for name, fetch := range map[string]func(context.Context) (string, error){
		"HELM3": controlplane.Helm3, "HELM4": controlplane.Helm, "KUSTOMIZE": controlplane.Kustomize,
	} {
		path, err := fetch(t.Context())
		require.NoError(t, err)
		vars = append(vars, name+"="+path)
	}
	page, err := os.ReadFile(filepath.Join(repo, "docs", "helm-kustomize.md"))
	require.NoError(t, err)

	testscript.Run(t, testscript.Params{Dir: "testdata/tools", Setup: func(env *testscript.Env) error {
		env.Vars = append(append(env.Vars, vars...), "HOME="+env.WorkDir)
		docs := filepath.Join(env.WorkDir, "docs")
		err := os.MkdirAll(docs, 0o700)
		for _, block := range regexp.MustCompile("(?s)```yaml\n# (\\S+)\n(.*?)```").FindAllSubmatch(page, -1) {
			if err == nil {
				err = os.WriteFile(filepath.Join(docs, string(block[1])), block[2], 0o600)
			}
		}
		return err
	}})
}
