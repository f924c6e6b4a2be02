package webapp

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/engine"
	"dragnet/core/yamldoc"
)

const pod = "resourceManifest: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {serial: 9007199254740993}}\n"

func modRule(metadata, spec string) string {
	return fmt.Sprintf("- {apiVersion: api.kubemod.io/v1beta1, kind: ModRule, metadata: {%s}, spec: {%s}}\n", metadata, spec)
}

func rejectAll(metadata, more string) string {
	return modRule(metadata, "type: Reject, match: [{select: $.kind}], "+more)
}

func send(s *Server, method, path string, body io.Reader) *httptest.ResponseRecorder {
	response := httptest.NewRecorder()
	s.Handler().ServeHTTP(response, httptest.NewRequest(method, path, body))
	return response
}

type reply struct {
	Patch                json.RawMessage
	Rules                []json.RawMessage
	Diff, Error          string
	Rejections, Warnings []string
}

// ask sends a request that is written in YAML.
func ask(t *testing.T, status int, request string) (r reply) {
	body, err := yamldoc.Parse(request)
	require.NoError(t, err)
	response := send(New(logr.Discard(), engine.DefaultSettings("system")), http.MethodPost, dryRunPath,
		strings.NewReader(string(body.JSON())))
	require.Equal(t, status, response.Code, response.Body.String())
	require.NoError(t, json.Unmarshal(response.Body.Bytes(), &r))
	return r
}

func TestListsAreNeverNull(t *testing.T) {
	response := send(New(logr.Discard(), engine.DefaultSettings("system")), http.MethodPut, dryRunPath,
		strings.NewReader("\ufeff"+`{"resourceManifest": {}, "modRules": [], "objects": null}`))
	assert.JSONEq(t, `{"patch": [], "diff": "", "rejections": [], "warnings": [], "generated": [], "rules": []}`, response.Body.String())
}

func TestAnswerHasPatchDiffWarningsAndTrace(t *testing.T) {
	r := ask(t, 200, pod+"modRules:\n"+
		modRule("name: copy", "type: Patch, match: [{select: $.kind}], patch: [{op: add, path: /spec/copy, value: '{{ "+
			".Target.spec.serial }}'}]")+
		modRule("name: fails", "type: Patch, match: [{select: $.kind}], patch: [{op: replace, path: /spec/missing, value: x}]"))
	assert.Equal(t, `[{"op":"add","path":"/spec/copy","value":9007199254740993}]`, string(r.Patch))
	assert.Equal(t, "--- original\n+++ patched\n@@ -4,3 +4,4 @@\n   name: web\n spec:\n   serial: 9007199254740993\n+  copy: "+
		"9007199254740993\n", r.Diff)
	require.Len(t, r.Warnings, 1)
	assert.Contains(t, r.Warnings[0], "dryrun-namespace/fails")
	assert.Len(t, r.Rules, 2)
}

func TestScopeIsRealOnlyWithANamespace(t *testing.T) {
	rules := "modRules:\n" + rejectAll("name: own", "") + rejectAll("name: foreign, namespace: other", "") +
		rejectAll("name: cluster, namespace: system", "") +
		rejectAll("name: wide, namespace: system", "targetNamespaceRegex: ^sh, rejectMessage: '{{ .Target.metadata.namespace }}'")
	const node = "resourceManifest: {apiVersion: v1, kind: Node, metadata: {name: a}}\n"

	assert.Len(t, ask(t, 200, pod+rules).Rejections, 4)
	assert.Len(t, ask(t, 200, node+rules).Rejections, 4)
	assert.Equal(t, []string{`system/wide: "shop"`, "shop/own"}, ask(t, 200, pod+rules+"namespace: shop").Rejections)
	assert.Equal(t, []string{"system/cluster"}, ask(t, 200, node+rules+"namespace: shop").Rejections)
}

func TestRulesNeedNoName(t *testing.T) {
	r := ask(t, 200, pod+"modRules:\n"+rejectAll("", "")+rejectAll("", ""))
	assert.Equal(t, []string{"dryrun-namespace/rule-0", "dryrun-namespace/rule-1"}, r.Rejections)
}

func TestObjectsServeAsReferences(t *testing.T) {
	request := pod + "namespace: shop\nmodRules:\n" +
		rejectAll("name: r", "rejectMessage: '{{ .Target.syntheticRefs.namespace.metadata.labels.team }}'") +
		"objects: [{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {%s}}}]"
	assert.Equal(t, []string{`shop/r: "a"`}, ask(t, 200, fmt.Sprintf(request, "team: a")).Rejections)
	assert.Empty(t, ask(t, 200, fmt.Sprintf(request, "admission.kubemod.io/ignore: 'true'")).Rejections)
}

func TestOnDeleteTheManifestIsTheStoredObject(t *testing.T) {
	request := pod + "modRules:\n" + rejectAll("name: r", "admissionOperations: [DELETE], rejectMessage: '{{ .Target.metadata.name }}'")
	assert.Empty(t, ask(t, 200, request).Rejections)
	assert.Equal(t, []string{`dryrun-namespace/r: "web"`}, ask(t, 200, request+"operation: DELETE").Rejections)
	assert.Equal(t, []string{`shop/r: "web"`}, ask(t, 200, request+"operation: DELETE\nnamespace: shop").Rejections)
}

func TestBadRequestsNameThePlace(t *testing.T) {
	const valid = pod + "modRules: []\n"
	for request, want := range map[string][]string{
		"[]":                                {"must be a JSON object"},
		"modrules: []":                      {"modrules: unknown field", "resourceManifest: required", "modRules: required"},
		"resourceManifest: 'kind: Pod'":     {"resourceManifest: expected a map, found a string"},
		valid + "operation: create":         {`operation: "create" is not one of CREATE, UPDATE, DELETE`},
		valid + "oldResourceManifest: {}":   {"oldResourceManifest: a CREATE has no old object"},
		valid + "namespace: Shop":           {`namespace: "Shop" is not a valid name`},
		valid + "userInfo: {name: a}":       {`userInfo: unknown field "name"`},
		valid + "userInfo: {groups: a}":     {"userInfo.groups: cannot be a JSON string"},
		valid + "objects: [1, {kind: Pod}]": {"objects[0]: expected a map", "objects[1].metadata.name: expected a string"},
		pod + "modRules:\n- 1\n" + modRule("name: a", "type: Reject, match: [{select: '$.a['}]") + rejectAll("name: b", "typo: 1"): {
			"modRules[0]: expected a map", "modRules[1] (a): spec.match[0].select: ", "modRules[2] (b): spec.typo: ",
		},
		pod + "modRules:\n" + rejectAll("name: a", "") + rejectAll("name: a", ""): {"modRules[1] (a): metadata.name",
			"already defined at modRules[0]"},
	} {
		got := ask(t, 400, request).Error
		for _, part := range want {
			assert.Contains(t, got, part)
		}
	}
}

func TestRefusals(t *testing.T) {
	s := New(logr.Discard(), engine.DefaultSettings("system"))
	tooLarge := strings.Repeat(" ", maxBody+1)
	for _, c := range []struct {
		method, path string
		body         io.Reader
		status       int
		want         string
	}{
		{"PUT", dryRunPath, strings.NewReader("{\n\"modRules\": [,"), 400, "not valid JSON: line 2"},
		{"PUT", dryRunPath, nil, 400, "not valid JSON"},
		{"PUT", dryRunPath, strings.NewReader(strings.Repeat("[", 5000)), 400, "nested deeper than 1000 levels"},
		{"PUT", dryRunPath, strings.NewReader(tooLarge), 413, "limit of 16 MiB"},
		{"PUT", dryRunPath, io.MultiReader(strings.NewReader(tooLarge)), 413, "limit of 16 MiB"}, // no Content-Length
		{"GET", dryRunPath, nil, 405, "PUT, POST"},
		{"PUT", "/v2/dryrun", nil, 404, dryRunPath},
	} {
		response := send(s, c.method, c.path, c.body)
		assert.Equal(t, c.status, response.Code, c.want)
		assert.Contains(t, response.Body.String(), c.want)
	}
}

func TestDryRunsBeyondTheCapacityAreRefused(t *testing.T) {
	const valid = `{"resourceManifest": {}, "modRules": []}`
	s := New(logr.Discard(), engine.DefaultSettings("system"))
	statuses := make(chan int)
	var uploads []*io.PipeWriter
	for range limits.TotalBytes / maxBody {
		body, upload := io.Pipe()
		go func() { statuses <- send(s, "PUT", dryRunPath, body).Code }()
		_, err := io.WriteString(upload, valid) // returns once the handler reads
		require.NoError(t, err)
		uploads = append(uploads, upload)
	}

	response := send(s, "PUT", dryRunPath, strings.NewReader(valid))
	assert.Equal(t, http.StatusTooManyRequests, response.Code)
	assert.Equal(t, "1", response.Header().Get("Retry-After"))

	for _, upload := range uploads {
		require.NoError(t, upload.Close())
		assert.Equal(t, http.StatusOK, <-statuses)
	}
	assert.Equal(t, http.StatusOK, send(s, "PUT", dryRunPath, strings.NewReader(valid)).Code)
}

func TestRunStopsWithItsContextAndReportsATakenPort(t *testing.T) {
	s := New(logr.Discard(), engine.DefaultSettings("system"))
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.ErrorContains(t, s.Run(t.Context(), taken.Addr().String()), "HTTP API: listen")
	require.NoError(t, taken.Close())

	ctx, stop := context.WithCancel(t.Context())
	stop()
	assert.NoError(t, s.Run(ctx, "127.0.0.1:0"))
}
