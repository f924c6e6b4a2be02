package webapp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"testing"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/engine"
	"dragnet/core/lint"
)

const (
	podText   = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\n"
	labelText = `apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: team}
spec:
  type: Patch
  match:
    - {select: $.kind, matchValue: Pod}
  patch:
    - {op: add, path: /metadata/labels/team, value: shop}
`
)

type textReply struct {
	reply
	Problems                   []problem
	Verdicts                   []verdict
	Selected                   int
	RuleLines                  map[string]int
	PatchedText, GeneratedText string
}

// texts is a request that has podText and labelText, unless it says otherwise.
type texts map[string]any

func (given texts) json(t testing.TB) []byte {
	request := texts{"resourceManifest": podText, "modRules": labelText, "namespace": "shop"}
	maps.Copy(request, given)
	body, err := json.Marshal(request)
	require.NoError(t, err)
	return body
}

func post(t *testing.T, path string, status int, given texts, reply any) {
	t.Helper()
	response := send(New(logr.Discard(), engine.DefaultSettings("system")), http.MethodPost, path, bytes.NewReader(given.json(t)))
	require.Equal(t, status, response.Code, "%.500s", response.Body)
	require.NoError(t, json.Unmarshal(response.Body.Bytes(), reply))
}

func askText(t *testing.T, status int, given texts) (r textReply) {
	t.Helper()
	post(t, textPath, status, given, &r)
	return r
}

func TestTextsGetTheAnswerOfADryRun(t *testing.T) {
	want := ask(t, 200, "namespace: shop\nresourceManifest: {apiVersion: v1, kind: Pod, metadata: {name: web}}\nmodRules:\n"+
		modRule("name: team", "type: Patch, match: [{select: $.kind, matchValue: Pod}], patch: [{op: add, path: "+
			"/metadata/labels/team, value: shop}]"))
	require.NotEmpty(t, want.Diff)
	for name, object := range map[string]string{
		"clean":           podText,
		"BOM and CRLF":    "\ufeff" + strings.ReplaceAll(podText, "\n", "\r\n"),
		"empty documents": "# a Pod\n---\n" + podText + "---\n",
		"JSON":            `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}}`,
		"a List":          "apiVersion: v1\nkind: List\nitems: [{apiVersion: v1, kind: Pod, metadata: {name: web}}]",
	} {
		got := askText(t, 200, texts{"resourceManifest": object, "modRules": "# Rules\n---\n" + labelText})
		assert.Equal(t, want, got.reply, name)
		assert.Equal(t, podText+"  labels:\n    team: shop\n", got.PatchedText, name)
		assert.Equal(t, map[string]int{"shop/team": 3}, got.RuleLines, name)
		assert.Equal(t, []problem{}, got.Problems, name)
	}
}

func TestProblemsAreOnTheirLine(t *testing.T) {
	for want, given := range map[string]texts{
		"modRules:17: spec.match[0].select: ": {"modRules": labelText + "---\n" + strings.Replace(labelText,
			"$.kind", "'$.a['", 1)},
		"modRules:5: spec.typ: unknown field":                  {"modRules": strings.Replace(labelText, "type:", "typ:", 1)},
		"modRules:13: metadata.name: the rule shop/team":       {"modRules": labelText + "---\n" + labelText},
		"modRules:5: invalid YAML: a key needs":                {"modRules": strings.Replace(labelText, "type:", "type", 1)},
		"modRules:9: spec.patch[0].value: there is no .Traget": {"modRules": strings.Replace(labelText, "shop", "'{{ .Traget }}'", 1)},
		"modRules:14: spec.patch[1].value: not valid YAML: a quote": {"modRules": labelText +
			"    - op: merge\n      path: /metadata/labels\n      value: |\n        a: {{ .Namespace }}\n        b: 'x\n        c: 'y'\n"},
		"modRules:10: invalid YAML":                        {"modRules": labelText + "\tx: 1\n"},
		"modRules:6: type is given twice":                  {"modRules": strings.Replace(labelText, "  match:", "  type: A\n  match:", 1)},
		"modRules:2: invalid JSON: the key":                {"modRules": "{\"kind\": \"ModRule\",\n\"kind\": \"ModRule\"}"},
		"modRules:7: spec.match[0].select: a list never":   {"modRules": strings.Replace(labelText, "$.kind", "'$..kind == 1'", 1)},
		"modRules: no ModRule found":                       {"modRules": "# soon\n"},
		"modRules: expected a string, found a list":        {"modRules": []string{}},
		"resourceManifest: no object found":                {"resourceManifest": ""},
		`resourceManifest:2: kind: "pod" is not a kind`:    {"resourceManifest": "apiVersion: v1\nkind: pod"},
		"oldResourceManifest:1: only a comment may follow": {"operation": "UPDATE", "oldResourceManifest": "--- x"},
		"oldResourceManifest: a CREATE has no old object":  {"oldResourceManifest": podText},
		"objects:3: Node: a stored object has a":           {"objects": "apiVersion: v1\nkind: Node\nmetadata: {}"},
		`namespace: "Shop" is not a valid name`:            {"namespace": "Shop"},
	} {
		got := askText(t, 400, given)
		require.NotEmpty(t, got.Problems, want)
		first := got.Problems[0]
		assert.Contains(t, strings.Replace(fmt.Sprintf("%s:%d: %s", first.Field, first.Line, first.Message), ":0:", ":", 1), want)
		assert.Contains(t, got.Error, want)
	}
}

func TestTheProblemsOfAllTextsComeAtOnce(t *testing.T) {
	got := askText(t, 400, texts{"modRules": "a: [\n---\nb: 1\n", "resourceManifest": "]", "objects": strings.Repeat("x\n---\n", 1000)})
	require.Len(t, got.Problems, maxProblems)
	for i, field := range []string{"modRules", "modRules", "resourceManifest", "objects"} {
		assert.Equal(t, field, got.Problems[i].Field)
	}
}

func TestAProblemDoesNotRepeatALongValue(t *testing.T) {
	got := askText(t, 400, texts{"resourceManifest": "apiVersion: v1\nkind: " + strings.Repeat("é", 100_000)})
	assert.Regexp(t, `^kind: "é+\.\.\.é+" is not a kind`, got.Problems[0].Message)
	assert.Less(t, len(got.Error), 2*maxMessage)
}

func TestAnotherKindAmongTheRulesIsAWarning(t *testing.T) {
	got := askText(t, 200, texts{"modRules": labelText + "---\n" + podText})
	assert.Equal(t, []problem{{lint.Warning, "modRules", 11, 1, "Pod web: skipped, because it is not a ModRule", ""}}, got.Problems)
}

func TestLintWarnsAtTheMistakeUnlessToldNotTo(t *testing.T) {
	slip := strings.Replace(labelText, "  patch:", "    - {select: $.spec.hostNetwrok}\n  patch:", 1)
	got := askText(t, 200, texts{"modRules": slip})
	require.Len(t, got.Problems, 1)
	warning := got.Problems[0]
	assert.Equal(t, problem{lint.Warning, "modRules", 8, 23, warning.Message, ""}, warning)
	assert.Contains(t, warning.Message, `did you mean "hostNetwork"?`)

	assert.Contains(t, askText(t, 400, texts{"modRules": slip, "resourceManifest": "]"}).Problems, warning)
	ignoring := strings.Replace(slip, "name: team", "name: team, annotations: {"+lint.IgnoreAnnotation+": unknown-field}", 1)
	assert.Empty(t, askText(t, 200, texts{"modRules": ignoring}).Problems)
}

func TestTheNamespaceOfTextsDefaultsAsOnTheCommandLine(t *testing.T) {
	assert.Equal(t, map[string]int{"default/team": 1}, askText(t, 200, texts{"namespace": nil}).RuleLines)
}

func TestTextsGiveTheContext(t *testing.T) {
	got := askText(t, 200, texts{
		"modRules": `{apiVersion: api.kubemod.io/v1beta1, kind: ModRule, metadata: {name: r}, spec: {type: Reject, match: [{select: ` +
			`$.kind}], rejectMessage:
  '{{ with .Target.syntheticRefs }}{{ .request.userInfo.username }} {{ .oldObject.spec.hostname }} {{ .namespace.metadata.labels.team ` +
			`}}{{ end }}'}}`,
		"operation":           "UPDATE",
		"userInfo":            texts{"username": "deployer"},
		"oldResourceManifest": podText + "spec: {hostname: old}",
		"objects":             "{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: a}}}",
	})
	assert.Equal(t, []string{`shop/r: "deployer old a"`}, got.Rejections)
}

func TestTextsCountTowardsTheLimitOnValues(t *testing.T) {
	list := func(item string, n int) string { return "[" + strings.Repeat(item+",", n) + "]\n" }
	askText(t, 200, texts{"resourceManifest": podText + "data: " + list("0", 90_000)})
	for _, given := range []texts{
		{"resourceManifest": podText + "data: " + list("0", 1_000_000)},
		{"objects": strings.Repeat("---\n", 1_000_000)},
		{"objects": strings.Repeat("\n", 1_000_000)},
		{"objects": strings.Repeat(podText+"a: &a "+list("0", 300)+"b: "+list("*a", 300)+"---\n", 10)},
		{"objects": strings.Repeat(podText+"a: &a "+strings.Repeat("x", 50_000)+"\nb: "+list("*a", 300)+"---\n", 10)},
	} {
		assert.Contains(t, askText(t, 413, given).Error, "limit of 500000")
	}
}

func TestTheTextOfADeepObjectIsCut(t *testing.T) {
	deep := strings.Repeat("{a: ", 900) + "[" + strings.Repeat("0,", 5000) + "]" + strings.Repeat("}", 900)
	got := askText(t, 200, texts{"resourceManifest": podText + "data: " + deep})
	assert.Less(t, len(got.PatchedText), maxShown+100)
	assert.True(t, strings.HasSuffix(got.PatchedText, "too large to show.\n"))
}

func TestEveryExampleShowsItsRuleActing(t *testing.T) {
	var examples []struct {
		Name, Type string
		Request    texts
	}
	response := send(New(logr.Discard(), engine.DefaultSettings("system")), http.MethodGet, examplesPath, nil)
	require.NoError(t, json.Unmarshal(response.Body.Bytes(), &examples), response.Body.String())
	require.GreaterOrEqual(t, len(examples), 40)
	for _, e := range examples {
		got := askText(t, 200, e.Request)
		assert.NotEmpty(t, e.Type, e.Name)
		assert.Empty(t, got.Problems, e.Name)
		assert.True(t, got.Diff != "" || len(got.Rejections) > 0 || got.GeneratedText != "", e.Name)
	}
}

func BenchmarkText(b *testing.B) {
	for _, size := range []int{1, 100, 1000} {
		var rules, object strings.Builder
		object.WriteString(podText + "spec:\n  containers:\n")
		for i := range size {
			rules.WriteString("---\n" + strings.Replace(labelText, "name: team", fmt.Sprint("name: r", i), 1))
			fmt.Fprintf(&object, "  - name: c%d\n    image: nginx\n", i)
		}
		s := New(logr.Discard(), engine.DefaultSettings("system"))
		body := texts{"modRules": rules.String(), "resourceManifest": object.String()}.json(b)
		b.Run(fmt.Sprint(size, " rules and containers"), func(b *testing.B) {
			for b.Loop() {
				require.Equal(b, http.StatusOK, send(s, http.MethodPost, textPath, bytes.NewReader(body)).Code)
			}
		})
	}
}
