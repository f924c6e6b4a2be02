package conformance

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/app/webapp"
	"dragnet/core/engine"
)

func TestCases(t *testing.T) {
	var objects object
	readYAML(t, "testdata/objects.yaml", &objects)
	files, err := filepath.Glob("testdata/*-cases.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	api := webapp.New(logr.Discard(), engine.DefaultSettings(v1beta1.DefaultSystemNamespace)).Handler()

	for _, file := range files {
		var cases []testCase
		readYAML(t, file, &cases)
		for i, c := range cases {
			t.Run(fmt.Sprintf("%s/%d %s", filepath.Base(file), i, c.Name), func(t *testing.T) {
				manifest := objects[cmp.Or(c.Object, "pod")]
				require.NotNil(t, manifest, "no such object")
				t.Logf("%s", c.Criterion)
				body := c.body(t, manifest)
				for range 5 { // a result that depends on the order of a Go map shows in repeats
					response := httptest.NewRecorder()
					api.ServeHTTP(response, httptest.NewRequest(http.MethodPut, "/v1/dryrun", bytes.NewReader(body)))
					c.check(t, manifest, response)
				}
			})
		}
	}
}

func (c testCase) check(t *testing.T, manifest json.RawMessage, response *httptest.ResponseRecorder) {
	var answer struct {
		Patch      json.RawMessage
		Rejections []string
		Error      string
	}
	require.NoError(t, json.Unmarshal(response.Body.Bytes(), &answer))
	if c.Invalid != "" {
		require.Equal(t, http.StatusBadRequest, response.Code, response.Body.String())
		require.Contains(t, answer.Error, c.Invalid)
		return
	}
	require.Equal(t, http.StatusOK, response.Code, answer.Error)
	if c.Criterion != nil {
		require.NotNil(t, c.Matches, "the case expects nothing")
		require.Equal(t, *c.Matches, len(answer.Rejections) > 0, response.Body.String())
		return
	}
	assert.Equal(t, append([]string{}, c.Rejections...), answer.Rejections)
	require.Equal(t, patched(t, manifest, c.Changes), patched(t, manifest, answer.Patch), response.Body.String())
}

// patched returns the object in a form that is equal for equal JSON. That goes for the JSON inside
// the last-applied annotation too.
func patched(t *testing.T, manifest, patch json.RawMessage) map[string]any {
	operations, err := jsonpatch.DecodePatch(patch)
	require.NoError(t, err)
	data, err := operations.Apply(manifest)
	require.NoError(t, err)

	const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"
	result := withExactNumbers(t, data)
	metadata, _ := result["metadata"].(map[string]any)
	annotations, _ := metadata["annotations"].(map[string]any)
	if text, ok := annotations[lastApplied].(string); ok {
		annotations[lastApplied] = withExactNumbers(t, []byte(text))
	}
	return result
}

func withExactNumbers(t *testing.T, data []byte) (value map[string]any) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	require.NoError(t, decoder.Decode(&value))
	return value
}
