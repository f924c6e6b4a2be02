package conformance

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/core/lint"
	"dragnet/core/rule"
)

// Some cases show what a mistake does. They name a field "nope" or "deeper", append with no guard, or are listed here.
var (
	madeUp   = regexp.MustCompile(`"(nope|deeper)"`)
	appends  = regexp.MustCompile(`"op":"add","path":"[^"]*/(-|-?\d)"`)
	mistaken = []string{
		`no built-in kind is called "pod"`,
		"an item that lacks securityContext.runAsNonRoot gives no result, so All passes over it",
		"an item that lacks name gives no result, so All passes over it",
		"the select can never hold",
		"the exception 'expired' expired on 2020-01-01",
		"a string never equals a boolean",
		"a list of results is always defined, even if it is empty",
		"each result is a list, and never has the text that it is compared with",
		"an eviction, as by kubectl drain, removes a Pod without a DELETE, so this rule does not stop it",
		"shop/r0 writes metadata.labels.app in the same tier, and this criterion is judged before it does",
	}
)

func TestLintWarnsOfNoSoundCase(t *testing.T) {
	files, err := filepath.Glob("testdata/*-cases.yaml")
	require.NoError(t, err)
	var others []string
	for _, file := range files {
		var cases []testCase
		readYAML(t, file, &cases)
		for _, c := range cases {
			body := c.body(t, json.RawMessage("{}"))
			var request struct{ ModRules []json.RawMessage }
			require.NoError(t, json.Unmarshal(body, &request))
			var rules []*rule.Rule
			for _, source := range request.ModRules {
				if r, _ := rule.Load(source, v1beta1.DefaultSystemNamespace, func(m *v1beta1.ModRule) { m.Namespace = "shop" }); r != nil {
					rules = append(rules, r)
				}
			}
			for _, findings := range lint.Rules(rules, v1beta1.DefaultSystemNamespace, time.Now()) {
				for _, f := range lint.Without(findings, "no-kind") { // most cases name none
					if !madeUp.MatchString(f.Message) && (f.Check != "unguarded-append" || !appends.Match(body)) {
						others = append(others, f.Message)
					}
				}
			}
		}
	}
	assert.ElementsMatch(t, mistaken, others)
}
