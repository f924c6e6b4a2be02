package webapp

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/app/webapp/complete"
	"dragnet/core/engine"
)

// described is a server with the description that it serves.
type described struct {
	*Server
	api *openapi3.T
}

func newDescribed(t *testing.T) described {
	s := New(logr.Discard(), engine.DefaultSettings("system"))
	api, err := openapi3.NewLoader().LoadFromData(send(s, http.MethodGet, "/openapi.yaml", nil).Body.Bytes())
	require.NoError(t, err)
	require.NoError(t, api.Validate(t.Context()))
	return described{s, api}
}

// exchange sends a request, and checks its answer against the description. A request that succeeds must fit that too.
func (d described) exchange(ctx context.Context, t *testing.T, method, path, file string, body []byte) *httptest.ResponseRecorder {
	t.Helper()
	newRequest := func() *http.Request {
		request := httptest.NewRequestWithContext(ctx, method, strings.Replace(path, "{file}", file, 1), bytes.NewReader(body))
		request.Header.Set("Content-Type", "application/json")
		return request
	}
	response := httptest.NewRecorder()
	d.Handler().ServeHTTP(response, newRequest())

	item := d.api.Paths.Value(path)
	input := &openapi3filter.RequestValidationInput{
		Request: newRequest(), PathParams: map[string]string{"file": file},
		Route: &routers.Route{Spec: d.api, Path: path, PathItem: item, Method: method, Operation: item.GetOperation(method)},
	}
	if response.Code == http.StatusOK {
		assert.NoError(t, openapi3filter.ValidateRequest(t.Context(), input), path)
	}
	assert.NoError(t, openapi3filter.ValidateResponse(t.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: input, Status: response.Code, Header: response.Header(),
		Body: io.NopCloser(bytes.NewReader(response.Body.Bytes())), Options: &openapi3filter.Options{IncludeResponseStatus: true},
	}), path)
	return response
}

func TestEveryRouteIsDescribedAndTakesItsExample(t *testing.T) {
	d := newDescribed(t)
	var served, documented []string
	for _, route := range d.router.Routes() {
		served = append(served, route.Method+" "+strings.NewReplacer("*file", "{file}", ":file", "{file}").Replace(route.Path))
	}
	for path, item := range d.api.Paths.Map() {
		for method, operation := range item.Operations() {
			documented = append(documented, method+" "+path)
			var body []byte
			if operation.RequestBody != nil {
				var err error
				body, err = json.Marshal(operation.RequestBody.Value.Content.Get("application/json").Example)
				require.NoError(t, err)
			}
			file := ""
			if len(operation.Parameters) > 0 {
				file = operation.Parameters[0].Value.Example.(string)
			}
			assert.Equal(t, http.StatusOK, d.exchange(t.Context(), t, method, path, file, body).Code, path)
		}
	}
	assert.ElementsMatch(t, served, documented)
}

func TestTheLibrarysAnswersFitTheDescription(t *testing.T) {
	d := newDescribed(t)
	examples, err := d.examples()
	require.NoError(t, err)
	for _, e := range examples {
		body, err := json.Marshal(e.Request)
		require.NoError(t, err)
		assert.Equal(t, http.StatusOK, d.exchange(t.Context(), t, http.MethodPost, textPath, "", body).Code, e.Name)
	}
}

func TestRefusalsFitTheDescription(t *testing.T) {
	d := newDescribed(t)
	for path, valid := range map[string][]byte{
		dryRunPath: []byte(`{"resourceManifest": {}, "modRules": []}`),
		textPath:   texts{}.json(t), completePath: texts{}.json(t), convertPath: texts{}.json(t),
	} {
		status := func(ctx context.Context, body []byte) int {
			return d.exchange(ctx, t, http.MethodPost, path, "", body).Code
		}
		assert.Equal(t, http.StatusBadRequest, status(t.Context(), nil))
		assert.Equal(t, http.StatusBadRequest, status(t.Context(), texts{"modRules": 1}.json(t)))
		assert.Equal(t, http.StatusRequestEntityTooLarge, status(t.Context(), make([]byte, maxBody+1)))

		ended, cancel := context.WithCancel(t.Context())
		cancel() // so it waits for no room
		assert.Equal(t, http.StatusTooManyRequests, status(ended, valid))
	}
	for _, file := range []string{"index.html", "codemirror", "../openapi.yaml", ""} {
		assert.Equal(t, http.StatusNotFound, d.exchange(t.Context(), t, http.MethodGet, "/page/{file}", file, nil).Code, file)
	}
}

func TestEveryFieldIsDescribed(t *testing.T) {
	schemas := newDescribed(t).api.Components.Schemas
	for name, sent := range map[string][]string{
		"Request":        slices.Collect(maps.Keys(fields)),
		"TextRequest":    slices.Collect(maps.Keys(textFields)),
		"Answer":         jsonFields[answer](),
		"TextAnswer":     jsonFields[textAnswer](),
		"RuleTrace":      jsonFields[engine.Outcome](),
		"CriterionTrace": jsonFields[engine.CriterionTrace](),
		"Overwrite":      jsonFields[engine.Overwrite](),
		"Read":           jsonFields[engine.Read](),
		"Verdict":        jsonFields[verdict](),
		"Change":         jsonFields[engine.Change](),
		"Completions":    jsonFields[complete.Completions](),
		"Option":         jsonFields[complete.Option](),
		"Conversion":     jsonFields[conversion](),
		"Lesson":         jsonFields[lesson](),
		"Problem":        jsonFields[problem](),
		"Example":        jsonFields[example](),
	} {
		var documented []string
		for _, part := range append(schemas[name].Value.AllOf, schemas[name]) {
			documented = slices.AppendSeq(documented, maps.Keys(part.Value.Properties))
		}
		assert.ElementsMatch(t, sent, documented, "%s in openapi.yaml", name)
	}
}

func jsonFields[T any]() (names []string) {
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			names = append(names, name)
		}
	}
	return names
}
