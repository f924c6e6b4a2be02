package docs

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/app/webapp"
	"dragnet/core/engine"
)

var curlExample = regexp.MustCompile("(?s)curl -s (\\S+) -d '(.*?)'\n```\n\n```json\n(.*?)```")

func TestCurlExamples(t *testing.T) {
	examples := curlExample.FindAllStringSubmatch(pages(t)["../../docs/http-api.md"], -1)
	require.Len(t, examples, 2)
	for _, example := range examples {
		response := httptest.NewRecorder()
		webapp.New(logr.Discard(), engine.DefaultSettings(v1beta1.DefaultSystemNamespace)).Handler().
			ServeHTTP(response, httptest.NewRequest(http.MethodPost, example[1], strings.NewReader(example[2])))
		assert.JSONEq(t, example[3], response.Body.String())
	}
}
