// Package docs runs the examples of the documentation.
package docs

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/app/webapp"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/lang/selector"
	"dragnet/core/yamldoc"
)

var (
	yamlBlock = regexp.MustCompile("(?s)```yaml\n(.*?)```")
	codeBlock = regexp.MustCompile("(?s)```.*?```")
	partLabel = regexp.MustCompile(`(?m)^--- # (.*)$`)
	selectRow = regexp.MustCompile("(?m)^\\| `([^`]+)` \\| (?:`([^`]+)`|undefined) \\|")
	selects   = regexp.MustCompile(`(?s)\| Select \| Yields \|.*?\n\n`)
	link      = regexp.MustCompile(`\]\(([^):]*?)(?:#([^)]*))?\)`)
	heading   = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInSlug = regexp.MustCompile(`[^a-z0-9 _-]`)
)

func pages(t *testing.T) map[string]string {
	paths, err := filepath.Glob("../../docs/*.md")
	require.NoError(t, err)
	texts := map[string]string{}
	for _, path := range append(paths, "../../README.md", "../../CHANGELOG.md", "../../CONTRIBUTING.md") {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		texts[path] = string(text)
	}
	return texts
}

func parse(t *testing.T, text string) *doc.Value {
	v, err := yamldoc.Parse(text)
	require.NoError(t, err, text)
	return v
}

// TestRules runs each block that holds a rule. Further documents, labelled in their separator, give
// the request (given, stored, objects, user) and what must come of it (patched, rejected, warned, generated).
func TestRules(t *testing.T) {
	examples := 0
	for _, page := range pages(t) {
		for _, block := range yamlBlock.FindAllStringSubmatch(page, -1) {
			texts, parts := partLabel.Split(block[1], -1), map[string]*doc.Value{}
			for i, label := range partLabel.FindAllStringSubmatch(block[1], -1) {
				parts[label[1]] = parse(t, texts[i+1])
			}
			if rule := parse(t, texts[0]); rule.Get("kind").Text() == v1beta1.Kind || len(parts) > 0 {
				runExample(t, rule, parts)
				examples++
			}
		}
	}
	assert.Greater(t, examples, 5)
}

func runExample(t *testing.T, rule *doc.Value, parts map[string]*doc.Value) {
	if rule.Get("metadata") == nil {
		rule = rule.With("metadata", parse(t, `{name: example}`))
	}
	given := parts["given"]
	if given == nil {
		given = parse(t, `{apiVersion: v1, kind: Unmatched}`)
	}
	request := parse(t, `{namespace: shop}`).With("modRules", doc.NewList(rule)).With("resourceManifest", given).
		With("objects", parts["objects"]).With("userInfo", parts["user"])
	if parts["stored"] != nil {
		request = request.With("operation", doc.NewString("UPDATE")).With("oldResourceManifest", parts["stored"])
	}
	response := httptest.NewRecorder()
	webapp.New(logr.Discard(), engine.DefaultSettings(v1beta1.DefaultSystemNamespace)).Handler().
		ServeHTTP(response, httptest.NewRequest(http.MethodPut, "/v1/dryrun", bytes.NewReader(request.JSON())))
	require.Equal(t, http.StatusOK, response.Code, response.Body.String())

	var answer struct {
		Patch                           jsonpatch.Patch
		Rejections, Warnings, Generated *doc.Value
	}
	require.NoError(t, json.Unmarshal(response.Body.Bytes(), &answer))
	patched, err := answer.Patch.Apply(given.JSON())
	require.NoError(t, err)
	if want := parts["patched"]; want != nil {
		given = want
	}
	assert.JSONEq(t, string(given.JSON()), string(patched), "%s", rule.JSON())
	assert.Equal(t, doc.ListOf(parts["rejected"].Members()).Go(), answer.Rejections.Go(), "%s", rule.JSON())
	assert.Equal(t, doc.ListOf(parts["warned"].Members()).Go(), answer.Warnings.Go(), "%s", rule.JSON())
	assert.Equal(t, doc.ListOf(parts["generated"].Members()).Go(), answer.Generated.Go(), "%s", rule.JSON())
}

func TestSelects(t *testing.T) {
	rows := 0
	for _, page := range pages(t) {
		_, sample, _ := strings.Cut(page, "# The sample object\n")
		sample, _, _ = strings.Cut(sample, "```")
		for _, row := range selectRow.FindAllStringSubmatch(strings.Join(selects.FindAllString(page, -1), ""), -1) {
			s, err := selector.Compile(row[1])
			require.NoError(t, err, row[1])
			env := &selector.Env{}
			env.Context.Object = parse(t, sample)
			got, err := s.Value(env)
			require.NoError(t, err, row[1])
			assert.Equal(t, string(parse(t, row[2]).JSON()), string(got.JSON()), row[1])
			rows++
		}
	}
	assert.Greater(t, rows, 20)
}

func TestTheContentsListEveryPage(t *testing.T) {
	all := pages(t)
	const contents = "../../docs/README.md"
	for path := range all {
		if path != contents && filepath.Dir(path) == filepath.Dir(contents) {
			assert.True(t, strings.Contains(all[contents], "]("+filepath.Base(path)+")"), "%s does not link to %s", contents, path)
		}
	}
}

func TestLinks(t *testing.T) {
	all := pages(t)
	for path, page := range all {
		for _, found := range link.FindAllStringSubmatch(page, -1) {
			target := path
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(path), found[1])
			}
			_, err := os.Stat(target)
			assert.NoError(t, err, path)
			if found[2] == "" {
				continue
			}
			var slugs []string
			for _, title := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(all[target], ""), -1) {
				slugs = append(slugs, strings.ReplaceAll(notInSlug.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-"))
			}
			assert.Contains(t, slugs, found[2], "%s links to %s", path, target)
		}
	}
}
