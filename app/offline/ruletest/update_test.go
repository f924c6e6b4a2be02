package ruletest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"dragnet/api/v1beta1"
	"dragnet/app/manifest"
)

const (
	rejectAll = `{apiVersion: api.kubemod.io/v1beta1, kind: ModRule, metadata: {name: a}, spec: {type: Reject, match: [{select: $.kind}]}}`
	stale     = "tests:\r\n- name: a\r\n  object: {apiVersion: v1, kind: Pod}\r\n"
)

// linked returns a stale test file, as read through a link, and the path of the file itself.
func linked(t *testing.T) ([]*manifest.File, string) {
	dir, target := t.TempDir(), filepath.Join(t.TempDir(), "target")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "a.yaml"), []byte(rejectAll), 0o600))
	require.NoError(t, os.WriteFile(target, []byte(stale), 0o600))
	require.NoError(t, os.Chmod(target, 0o640))
	require.NoError(t, os.Symlink(target, filepath.Join(dir, "a.test.yaml")))
	files, err := manifest.ReadTests([]string{dir})
	require.NoError(t, err)
	return files, target
}

func updated(t *testing.T, files []*manifest.File, target string) (*Report, string) {
	report, err := Runner{SystemNamespace: v1beta1.DefaultSystemNamespace, Update: true}.Run(t.Context(), files)
	require.NoError(t, err)
	text, err := os.ReadFile(target)
	require.NoError(t, err)
	return report, string(text)
}

func TestUpdateKeepsLinksModeAndLineEnds(t *testing.T) {
	files, target := linked(t)
	report, text := updated(t, files, target)
	require.NoError(t, report.Err())
	assert.Equal(t, stale+"  expect:\r\n    rejections:\r\n    - default/a\r\n", text)
	info, err := os.Stat(target)
	require.NoError(t, err)
	assert.Equal(t, os.FileMode(0o640), info.Mode())
}

func TestUpdateSparesAFileThatWasSavedMeanwhile(t *testing.T) {
	files, target := linked(t)
	require.NoError(t, os.WriteFile(target, []byte(stale+"# more\r\n"), 0o600))
	report, text := updated(t, files, target)
	require.ErrorContains(t, report.Err(), "not updated: the file changed while its tests ran")
	assert.Equal(t, stale+"# more\r\n", text)
	assert.Equal(t, 1, report.Failed)
}

func TestUpdateKeepsTheEncoding(t *testing.T) {
	for _, e := range []encoding.Encoding{
		unicode.UTF8BOM, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		encode := func(text string) string {
			encoded, err := e.NewEncoder().String("# café\r\n" + text)
			require.NoError(t, err)
			return encoded
		}
		files, target := linked(t)
		require.NoError(t, os.WriteFile(target, []byte(encode(stale)), 0o600))
		files, err := manifest.ReadTests([]string{files[0].Name})
		require.NoError(t, err)
		_, text := updated(t, files, target)
		assert.Equal(t, encode(stale+"  expect:\r\n    rejections:\r\n    - default/a\r\n"), text)
	}
}
