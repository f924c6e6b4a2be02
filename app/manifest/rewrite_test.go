package manifest

import (
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/doc"
	"dragnet/core/yamldoc"
)

func parseOne(t require.TestingT, text string) *Parsed {
	file, err := Split("test.yaml", []byte(text))
	require.NoError(t, err)
	parsed, err := file.Documents[0].Parse()
	require.NoError(t, err)
	return parsed
}

// rewritten applies a JSON patch, written in YAML, to a document.
func rewritten(t *testing.T, text, patch string) string {
	parsed := parseOne(t, text)
	operations, err := yamldoc.Parse(patch)
	require.NoError(t, err)
	decoded, err := jsonpatch.DecodePatch(operations.JSON())
	require.NoError(t, err)
	data, err := decoded.Apply(parsed.Value.JSON())
	require.NoError(t, err)
	value, err := doc.Parse(data)
	require.NoError(t, err)
	result, err := parsed.Rewrite(value)
	require.NoError(t, err)
	return string(result)
}

func TestRewriteChangesOnlyThePatchedPlace(t *testing.T) {
	for name, c := range map[string]struct{ before, patch, after string }{
		"a scalar keeps its quotes and its comment": {
			"a:   'x'   # why\n\nb: \"é\"\nc: z\n",
			"[{op: replace, path: /a, value: it's}, {op: replace, path: /b, value: q}, {op: replace, path: /c, value: 'on'}]",
			"a:   'it''s'   # why\n\nb: \"q\"\nc: \"on\"\n",
		},
		"new values are indented like the old": {
			"m:\n    l:\n      - 1\n\n# next\nz: 0644\n",
			"[{op: add, path: /m/new, value: {k: [{a: 1, b: [2]}]}}]",
			"m:\n    l:\n      - 1\n    new:\n        k:\n          - a: 1\n            b:\n              - 2\n\n# next\nz: 0644\n",
		},
		"items keep their comments": {
			"l:\n# on a\n- name: a # A\n# on b\n- name: b # B\n",
			"[{op: add, path: /l/0, value: {name: first}}, {op: add, path: /l/2/k, value: v}, {op: add, path: /l/-, value: last}]",
			"l:\n- name: first\n# on a\n- name: a # A\n# on b\n- name: b # B\n  k: v\n- last\n",
		},
		"a new item is written like its neighbour": {
			"a:\n- \"x\"\nb:\n- {k: v}\n",
			"[{op: add, path: /a/-, value: z}, {op: add, path: /b/-, value: {k: w}}]",
			"a:\n- \"x\"\n- \"z\"\nb:\n- {k: v}\n- {k: w}\n",
		},
		"removals take their lines": {
			"l:\n- a: 1 # gone\n  b: 2\n  c:\n    d: 3\n- x\n- z # stays\n",
			"[{op: remove, path: /l/0/a}, {op: remove, path: /l/0/c}, {op: remove, path: /l/1}]",
			"l:\n- b: 2\n- z # stays\n",
		},
		"flow stays flow": {
			"m: {a: 1,  b: 2} # c\nl: [\"a\", \"b\"]\nj: {\n  \"k\": 1\n}\n",
			"[{op: remove, path: /m/a}, {op: add, path: /m/c, value: 'x,y'}, " +
				"{op: add, path: /l/1, value: m}, {op: add, path: /j/l, value: [v]}]",
			"m: {b: 2, c: \"x,y\"} # c\nl: [\"a\", \"m\", \"b\"]\nj: {\n  \"k\": 1,\n  \"l\": [\"v\"]\n}\n",
		},
		"empty values fill, and full ones empty": {
			"a: {} # one\nb: # two\nc: # three\n  k: v\n",
			"[{op: add, path: /a/k, value: v}, {op: replace, path: /b, value: [1]}, {op: remove, path: /c/k}]",
			"a: # one\n  k: v\nb: # two\n- 1\nc: {} # three\n",
		},
		"block scalars": {
			"a: >-\n  folded\n  text\nb: | # script\n  one\nc: |+\n  kept\n\n",
			`[{op: replace, path: /b, value: "one\n\ntwo\n"}, {op: add, path: /d, value: "x\ny"}]`,
			"a: >-\n  folded\n  text\nb: | # script\n  one\n\n  two\nc: |+\n  kept\n\nd: |-\n  x\n  y\n",
		},
		"a block scalar stays one": {
			"a: |\n  x \nb: >-\n  x\n",
			`[{op: replace, path: /a, value: "x\ny \n"}, {op: replace, path: /b, value: z}]`,
			"a: |\n  x\n  y \nb: |-\n  z\n",
		},
		"double quotes go into single ones": {
			"a: x\nl: [x]\n", `[{op: replace, path: /a, value: '{"k": 1}'}, {op: add, path: /l/-, value: 'a "b"'}]`,
			"a: '{\"k\": 1}'\nl: [x, 'a \"b\"']\n",
		},
		"a block scalar would take in a comment": {
			"a: x\n    # note\nb: 1\n", `[{op: replace, path: /a, value: "p\nq"}]`, "a: \"p\\nq\"\n    # note\nb: 1\n",
		},
		"through an anchor": {
			"a: &x\n  k: v\nb: *x\nc: {<<: *x, own: 1}\n",
			"[{op: add, path: /a/new, value: 1}]",
			"a: &x\n  k: v\n  new: 1\nb:\n  k: v\nc: {own: 1, k: v}\n",
		},
		"through an alias": {
			"a: &x {k: v}\nb: *x\nc: *x\n",
			"[{op: add, path: /b/new, value: 1}]",
			"a: &x {k: v}\nb:\n  k: v\n  new: 1\nc: *x\n",
		},
		"through a merge": {
			"a: &x {k: v, l: w}\nb:\n  <<: *x\nc:\n  <<: *x\n  own: 1\n",
			"[{op: replace, path: /b/k, value: new}, {op: remove, path: /c/k}]",
			"a: &x {k: v, l: w}\nb:\n  <<: *x\n  k: new\nc:\n  own: 1\n  l: w\n",
		},
		"a removed anchor": {"a: &x v\nb: *x\n", "[{op: remove, path: /a}]", "b: v\n"},
		"wrapped scalars": {
			"a: one\n  two\nb: 'x\n  y'\n...\n",
			"[{op: replace, path: /a, value: z}, {op: add, path: /c, value: 2024-05-01}]",
			"a: z\nb: 'x\n  y'\nc: \"2024-05-01\"\n...\n",
		},
		"pairs without braces or values": {
			"l: [k: v, k: w]\nm: {a, b: , c: 1}\n",
			"[{op: add, path: /l/0/j, value: 1}, {op: replace, path: /m/a, value: 1}, {op: replace, path: /m/b, value: 2}]",
			"l: [{k: v, j: 1}, k: w]\nm: {a: 1, b: 2 , c: 1}\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			const head = "# head\napiVersion: v1\nkind: Thing\n"
			assert.Equal(t, head+c.after, rewritten(t, head+c.before, c.patch))
			crlf := strings.NewReplacer("\n", "\r\n").Replace
			assert.Equal(t, crlf(head+c.after), rewritten(t, crlf(head+c.before), c.patch))
		})
	}
}

func TestRewriteWritesAnewWhatItCannotEdit(t *testing.T) {
	assert.Equal(t, "apiVersion: v1\nkind: K\na: z\nk: v\n",
		rewritten(t, "apiVersion: v1\nkind: K\na: &x k\n*x : v\n", "[{op: replace, path: /a, value: z}]"))
}

func TestRewriteKeepsTheIndentationOfJSON(t *testing.T) {
	const patch = "[{op: add, path: /a, value: [9007199254740993]}]"
	assert.Equal(t, `{"kind":"K","apiVersion":"v1","a":[9007199254740993]}`, rewritten(t, `{"kind":"K","apiVersion":"v1"}`, patch))
	assert.Equal(t, "{\r\n\t\"kind\": \"K\",\r\n\t\"apiVersion\": \"v1\",\r\n\t\"a\": [\r\n\t\t9007199254740993\r\n\t]\r\n}",
		rewritten(t, "{\r\n\t\"kind\": \"K\",\r\n\t\"apiVersion\": \"v1\"\r\n}", patch))
}
