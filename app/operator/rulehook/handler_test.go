package rulehook_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admission/v1"

	"dragnet/app/operator/rulehook"
	"dragnet/core/rule"
	"dragnet/core/store"
)

func newHandler(t testing.TB) *rulehook.Handler {
	rules := store.New("system")
	for _, text := range []string{
		`{"metadata":{"namespace":"team","name":"label"},"spec":{"type":"Patch","admissionOperations":["CREATE","UPDATE","DELETE"],
			"match":[{"select":"$.kind"}],"patch":[{"op":"add","path":"/metadata/labels/of","value":"{{ .Target.metadata.name }}"}]}}`,
		`{"metadata":{"namespace":"team","name":"bad"},"spec":{"type":"Reject","admissionOperations":["CREATE","DELETE"],
			"match":[{"select":"$..bad"}],"rejectMessage":"no"}}`,
	} {
		r, errs := rule.Load([]byte(text), "system", nil)
		require.Empty(t, errs)
		rules.Put(r)
	}
	return rulehook.New(rules, nil, rulehook.Options{}, logr.Discard())
}

func review(version, operation, object, oldObject string) string {
	return fmt.Sprintf(`{"apiVersion":"admission.k8s.io/%s","kind":"AdmissionReview","request":{"uid":"u\"1","namespace":"team",
		"operation":%q,"object":%s,"oldObject":%s}}`, version, operation, object, oldObject)
}

func post(handler http.Handler, body io.Reader) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	handler.ServeHTTP(response, httptest.NewRequest(http.MethodPost, "/?timeout=10s", body))
	return response
}

func ask(t *testing.T, handler http.Handler, body string) admissionv1.AdmissionReview {
	var answer admissionv1.AdmissionReview
	response := post(handler, strings.NewReader(body))
	assert.Equal(t, "application/json", response.Header().Get("Content-Type"))
	assert.NoError(t, json.Unmarshal(response.Body.Bytes(), &answer), response.Body.String())
	return answer
}

const (
	good = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"c","managedFields":[{"bad":1}]}}`
	bad  = `{"apiVersion":"v1","kind":"ConfigMap","metadata":{"name":"c"},"data":{"bad":"1"}}`
)

func TestAnswers(t *testing.T) {
	h := newHandler(t)
	const patch = `[{"op":"add","path":"/metadata/labels","value":{"of":"c"}}]`
	for _, c := range []struct {
		name, operation, object, oldObject string
		handler                            http.Handler
		patch                              string
		denied                             bool
	}{
		{"patched", "CREATE", good, "null", h.Mutating(), patch, false},
		{"updated", "UPDATE", good, bad, h.Mutating(), patch, false},
		{"not denied until every mutator has run", "DELETE", "null", bad, h.Mutating(), "", false},
		{"never patched when validating", "CREATE", good, "null", h.Validating(), "", false},
		{"denied when validating", "CREATE", bad, "null", h.Validating(), "", true},
		{"never patched on DELETE", "DELETE", "null", good, h.Mutating(), "", false},
		{"DELETE matches the old object", "DELETE", "null", bad, h.Validating(), "", true},
		{"a Namespace is not in itself", "CREATE", `{"apiVersion":"v1","kind":"Namespace","bad":1}`, "null", h.Validating(), "", false},
	} {
		for _, version := range []string{"v1", "v1beta1"} {
			answer := ask(t, c.handler, review(version, c.operation, c.object, c.oldObject))
			assert.Equal(t, "admission.k8s.io/"+version, answer.APIVersion)
			assert.EqualValues(t, `u"1`, answer.Response.UID)
			assert.Equal(t, c.patch, string(answer.Response.Patch), c.name)
			assert.Equal(t, c.patch != "", answer.Response.PatchType != nil, c.name)
			assert.Equal(t, c.denied, answer.Response.AuditAnnotations["rejected"] == "team/bad", c.name)
			assert.True(t, c.patch == "" || answer.Response.AuditAnnotations["patched"] == "team/label", c.name)
			if assert.Equal(t, !c.denied, answer.Response.Allowed, c.name) && c.denied {
				assert.EqualValues(t, http.StatusForbidden, answer.Response.Result.Code)
				assert.Equal(t, `operation rejected by the following ModRule(s): team/bad: "no"`, answer.Response.Result.Message)
			}
		}
	}
}

func TestConcurrentReviewsDoNotShareMemory(t *testing.T) {
	handler := newHandler(t).Mutating()
	var senders sync.WaitGroup
	for sender := range 8 {
		senders.Go(func() {
			for i := range 200 {
				name := fmt.Sprintf(`"n%d-%d"`, sender, i)
				answer := ask(t, handler, review("v1", "CREATE", strings.Replace(good, `"c"`, name, 1), "null"))
				assert.Contains(t, string(answer.Response.Patch), name)
			}
		})
	}
	senders.Wait()
}

var malformed = map[string]string{
	``:                                       "line 1: unexpected end of JSON input",
	`[]`:                                     "apiVersion must be admission.k8s.io/v1 or admission.k8s.io/v1beta1",
	`{"apiVersion":"admission.k8s.io/v1"}`:   "request must be a map, not nothing",
	review("v1", "PATCH", good, "null"):      "request.operation must be CREATE, UPDATE, DELETE or CONNECT",
	review("v1", "CREATE", `"text"`, "null"): "request.object must be a map, not a string",
	review("v1", "DELETE", "null", "null"):   "request.oldObject must be a map, not null",
	review("v1", "UPDATE", good, `{"spec":[}`): "line 2: invalid character '}' " +
		"looking for beginning of value",
	`{"apiVersion":"admission.k8s.io/v1","request":{}}`:                                         "request.uid is missing",
	review("v1", "CREATE", strings.Repeat(`{"a":`, 1000)+"1"+strings.Repeat("}", 1000), "null"): "nested deeper than 1000 levels",
}

func TestMalformedReviews(t *testing.T) {
	handler := newHandler(t).Mutating()
	for body, want := range malformed {
		response := post(handler, strings.NewReader(body))
		assert.Equal(t, http.StatusBadRequest, response.Code)
		assert.Equal(t, "malformed AdmissionReview: "+want+"\n", response.Body.String())
	}
	huge := strings.Repeat(" ", rulehook.MaxReview+1)
	for _, body := range []io.Reader{strings.NewReader(huge), io.MultiReader(strings.NewReader(huge))} {
		assert.Equal(t, http.StatusRequestEntityTooLarge, post(handler, body).Code)
	}
}

func FuzzReview(f *testing.F) {
	f.Add(review("v1", "UPDATE", good, bad))
	for body := range malformed {
		f.Add(body)
	}
	handler := newHandler(f).Mutating()
	f.Fuzz(func(t *testing.T, body string) {
		response := post(handler, strings.NewReader(body))
		require.True(t, response.Code == http.StatusBadRequest || json.Valid(response.Body.Bytes()))
		require.NotContains(t, response.Body.String(), "internal error")
	})
}
