package offline

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/app/manifest"
)

func TestTheSamplesAreLintClean(t *testing.T) {
	folders, err := filepath.Glob("../../samples/*")
	require.NoError(t, err)
	rules := 0
	for _, folder := range folders {
		if filepath.Ext(folder) == ".go" {
			continue
		}
		files, err := manifest.ReadRules([]string{folder}, nil)
		require.NoError(t, err)
		remarks, count, err := Lint(t.Context(), manifest.Documents(files), "default", v1beta1.DefaultSystemNamespace)
		require.NoError(t, err)
		assert.Empty(t, remarks, folder)
		rules += count
	}
	assert.Greater(t, rules, 40)
}
