package yamldoc_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/yamldoc"
)

func locate(t *testing.T, text string) string {
	_, err := yamldoc.Parse(text)
	require.Error(t, err, text)
	e := yamldoc.Locate(text, err)
	return fmt.Sprint(e.Line+1, ": ", e.Message)
}

func TestAnErrorIsOnTheLineThatMustChange(t *testing.T) {
	for text, want := range map[string]string{
		"a: 'x\nb: 1\nc: 2":                                 "1: a quote",
		"a: \"x\nb: 'y'\nc: 2\n":                            "1: a quote",
		"a: 1\nb: \"\\.\"\n":                                "2: found unknown escape",
		"a: 'x\n  y'\nb: c: d\n":                            "3: mapping values",
		"a: [1, 2\nb: 3\n":                                  "1: a bracket on this line is not closed: ]",
		"a:\n  - {b: 1,\nc:\n  - d\n":                       "2: a bracket on this line is not closed: }",
		"a: {\n  b: [1]\n  c: 2}\n":                         "3: did not find expected ',' or '}' in what begins 2 lines above",
		"a:\n  b:c\n  d: 1\n":                               "2: a key needs a colon",
		"a:\n  b c\n  d e\n\n  f: [\n  1]\n":                "2: a key needs a colon",
		"a:\n  b c # note\n  # more\n  d: 1\n":              "2: a key needs a colon",
		"a: 1\nb:\n  - c\nd e\nf: 1\n":                      "4: a key needs a colon",
		"a: some\n  long text\n  with: a colon\n":           "3: mapping values",
		"a: |\n  some text\n b: 1\n":                        "3: did not find expected key",
		"a: 1\nb: 2\n\n\tc: 3\n":                            "4: found a tab",
		"a:\n  -b: 1\n    c: 2\n":                           "2: an item of a list needs a space",
		"a: 1\nb: 2\nc: *d\ne: 3\n":                         "3: unknown anchor",
		"a: 1\n[b]: 2\n":                                    "2: a key must be text",
		"a: 'x\n" + strings.Repeat("b: 1\n", 99) + "c: 'y'": "1: a quote",
	} {
		assert.Contains(t, locate(t, text), want, text)
	}
}

const wholeRule = `apiVersion: api.kubemod.io/v1beta1
kind: ModRule
metadata: {name: 'team'}
spec:
  type: Patch
  match:
    - select: '$.spec.containers[*].image'
      matchRegex: "^nginx"
    - {select: '$.kind', matchValues: [Pod]}
  patch:
    - op: add
      path: /metadata/labels/team
      value: '{{ .Namespace }}'
    - {op: add, path: "/metadata/labels/app", value: '{{ .Target.metadata.name }}'}
  executionTier: 1
`

func TestEachSlipInARuleIsOnItsLine(t *testing.T) {
	lines := strings.SplitAfter(wholeRule, "\n")
	tried := 0
	for i, line := range lines {
		slips := []int{strings.LastIndexAny(line, `'"`), strings.LastIndex(line, "}\n")}
		if !strings.Contains(line, "{") {
			slips = append(slips, strings.Index(line, ":"))
		}
		for _, at := range slips {
			if at < 0 {
				continue
			}
			text := strings.Join(lines[:i], "") + line[:at] + line[at+1:] + strings.Join(lines[i+1:], "")
			assert.Regexp(t, fmt.Sprint("^", i+1, ": a (quote|bracket|key)"), locate(t, text), text)
			tried++
		}
	}
	assert.Equal(t, 20, tried)
}
