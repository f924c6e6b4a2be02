package render_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/doc"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/render"
)

const hostile = "x'\"]}, #\n- z: *y\n...\n\uFDD00\uFDD3"

func input(t testing.TB, text string) *render.Input {
	object, err := doc.FromGo(map[string]any{
		"text": text, "n": 30, "port": "80", "lines": "a\n  b\n",
		"m": map[string]any{"b": "yes", "a": 1}, "l": []string{"p", "q"}, "none": []string{},
	})
	require.NoError(t, err)
	return &render.Input{Context: &eval.Context{Object: object, Namespace: "team"}}
}

func run(t testing.TB, source, text string) (*doc.Value, error) {
	v, err := render.CompileValue(source)
	if err != nil {
		return nil, err
	}
	return v.Render(input(t, text))
}

var values = map[string]string{
	`[{{ .Target.port }}, "{{ .Target.port }}", 8{{ .Target.port }}, {{ quote .Target.n }}]`: `[80,"80",880,"30"]`,
	`{{ .Namespace }}: {{ .Target.l }}`:                                     `{"team":"[p q]"}`,
	"{{ range $k, $v := .Target.m }}\n- {{ $k }}: {{ $v }}{{ end }}":        `[{"a":1},{"b":true}]`,
	"first: 0\n{{ toYaml .Target.m }}\nlast: 9":                             `{"first":0,"a":1,"b":"yes","last":9}`,
	"l:\n  - o\n  {{- toYaml .Target.l | nindent 2 }}":                      `{"l":["o","p","q"]}`,
	"l:{{ nindent 2 (toYaml .Target.none) }}":                               `{"l":[]}`,
	"- {{ toYaml .Target.m | indent 2 | trim }}":                            `[{"a":1,"b":"yes"}]`,
	"f: |\n  top:\n{{ toYaml .Target.m | indent 4 }}\n":                     `{"f":"top:\n  a: 1\n  b: \"yes\"\n"}`,
	"f: |-\n{{ .Target.lines | indent 2 }}\ng: 1":                           `{"f":"a\n  b","g":1}`,
	"m: {{ toPrettyJson .Target.m | nindent 2 }}":                           `{"m":{"a":1,"b":"yes"}}`,
	`'{{ toJson .Target.l }}'`:                                              `"[\"p\",\"q\"]"`,
	`{{ toJson .Target.l | quote }}`:                                        `"[\"p\",\"q\"]"`,
	"a: &x {{ .Target.n }} # {{ .Target.port }}\nb: *x":                     `{"a":30,"b":30}`,
	`{{ printf "%.1f-%d-%s" .Target.n .Target.n .Target.n }}`:               `"30.0-30-30"`,
	`[{{ mulf .Target.n 100000000 | quote }}, {{ printf "%s" (add 1 2) }}]`: `["3000000000",3]`,
	`{{ mulf .Target.n 100000000 }}`:                                        `3000000000`,
	`{{ keys .Target.m | join "" }}{{ values .Target.m | join "" }}`:        `"ab1yes"`,
	`{{ (fromJson "[9007199254740993]") | first }}`:                         `9007199254740993`,
	`{{ (fromYaml "a: [x]").a | toJson }}`:                                  `["x"]`,
	`{{ index .Target.nope "a" | default "d" }}`:                            `"d"`,
	`{{ if and (eq .Target.n 1 30.0) (ne .Target.nope "a") }}t{{ end }}`:    `"t"`,
	`{{ define "d" }}{{ .n }}{{ end }}{{ template "d" .Target }}`:           `30`,
	`{{ $d := dict }}{{ $_ := set $d "d" $d }}{{ toJson $d }}`:              `{"d":{}}`,
	`".#0 {{ ".#0" }}"`: `".#0 .#0"`,
}

func TestValues(t *testing.T) {
	for source, want := range values {
		for range 2 { // the second run reuses what the first parsed
			got, err := run(t, source, "")
			require.NoError(t, err, source)
			assert.Equal(t, want, string(got.JSON()), source)
		}
	}
}

// placements each give a map whose only key is "a", which holds the text.
var placements = []string{
	`a: {{ .Target.text }}`, `a: "{{ .Target.text }}"`, `a: '{{ .Target.text }}'`, `{a: {{ .Target.text }} }`,
	`a: {{ quote .Target.text }}`, `a: {{ squote .Target.text }}`, `a: {{ toJson .Target.text }}`, `a: {{ toYaml .Target.text }}`,
	"a: |-\n  {{ .Target.text }}", "a: >-\n{{ .Target.text | indent 2 }}", `{{ dict "a" .Target.text | toYaml }}`,
	`{{ $t := .Target.text }}{{ if true }}a: {{ $t }}{{ end }}`,
}

func TestPrintedTextStaysInItsScalar(t *testing.T) {
	for _, source := range placements {
		got, err := run(t, source, hostile)
		require.NoError(t, err, source)
		assert.Equal(t, map[string]any{"a": hostile}, got.Go(), source)
	}
}

func FuzzPrintedText(f *testing.F) {
	f.Add(hostile)
	f.Add(" \n\n")
	f.Fuzz(func(t *testing.T, text string) {
		for _, source := range append(placements, `a: '{{ toJson .Target.text }}'`, `a: x{{ quote .Target.text }}`) {
			got, err := run(t, source, text)
			require.NoError(t, err, source)
			require.Equal(t, 1, got.Len(), source)
			require.False(t, got.Get("a") == nil || got.Get("a").IsContainer(), source)
		}
	})
}

var mistakes = map[string]string{
	`{{ .Target`:                      `line 1: unclosed action`,
	`{{ expandenv "x" }}`:             `function "expandenv" not defined`,
	`{{ _print "a" "b" }}`:            `function "_print" not defined`,
	`{{ template "x" }}`:              `template "x" not defined`,
	`a: [{{ .Namespace }}`:            `not valid YAML: line 1: did not find expected ',' or ']'`,
	`x{{ .Target.nope }}`:             `{{ .Target.nope }}: a missing value cannot be printed; give it a default`,
	`{{ printf "%s" .Target.nope }}`:  `a missing value cannot be printed`,
	`{{ .Target.nope | quote }}`:      `a missing value cannot be printed`,
	`{{ .Target.nope | indent 2 }}`:   `a missing value cannot be printed`,
	"a: 1\n{{ toYaml .Target.l }}":    `not valid YAML`,
	"a:\n {{ .Targte }}":              `line 2: at <.Targte>: there is no .Targte in a template, only .Target, .Namespace`,
	`{{ gt .Target.port 1 }}`:         `incompatible types for comparison`,
	`{{ regexMatch "(" .Namespace }}`: `missing closing )`,
}

func TestErrors(t *testing.T) {
	for source, want := range mistakes {
		_, err := run(t, source, "")
		assert.ErrorContains(t, err, want, source)
	}
}

func FuzzTemplate(f *testing.F) {
	for _, seeds := range []map[string]string{values, mistakes} {
		for source := range seeds {
			f.Add(source)
		}
	}
	f.Fuzz(func(t *testing.T, source string) {
		if v, err := run(t, source, hostile); err == nil {
			_, err = doc.Parse(v.JSON())
			require.NoError(t, err)
		}
	})
}
