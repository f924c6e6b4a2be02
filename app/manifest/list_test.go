package manifest

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"dragnet/core/doc"
	"dragnet/core/yamldoc"
)

// reading is what comes of a text: its objects, their places, and the text with each object changed.
type reading struct {
	objects           []string
	places            []Place
	rewritten, asYAML []byte
	err               string
}

func readText(t require.TestingT, text string, split bool, change func(*doc.Value) *doc.Value) (r reading, documents int) {
	file, err := Split("f", []byte(text))
	require.NoError(t, err)
	if split {
		file.splitLists()
	}
	for _, d := range file.Documents {
		p, err := d.Parse()
		if err != nil {
			return reading{err: err.Error()}, len(file.Documents)
		}
		var changed []*doc.Value
		for _, o := range p.Objects {
			r.objects, changed = append(r.objects, string(o.Value.JSON())), append(changed, change(o.Value))
			r.places = append(r.places, o.Place(""), o.Point("metadata.name", 0, "", false).Place)
		}
		rewritten, err := p.Rewrite(p.With(changed))
		require.NoError(t, err)
		r.rewritten = slices.Concat(r.rewritten, d.Separator, rewritten)
		if file.JSON && len(d.Text) > 0 {
			r.asYAML = append(r.asYAML, d.AsYAML(p.With(changed))...)
		}
	}
	return r, len(file.Documents)
}

func label(object *doc.Value) *doc.Value {
	return object.WithPath([]string{"metadata", "labels", "a"}, doc.NewString("b"))
}

func TestAListReadsTheSameInParts(t *testing.T) {
	const (
		pod      = "- apiVersion: v1\n  kind: Pod\n  metadata:\n    name: a\n"
		head     = "apiVersion: v1\nkind: List\nitems:\n"
		jsonPod  = `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"é"}}`
		jsonList = `{"apiVersion":"v1","items":[` + jsonPod + "," + jsonPod + `],"kind":"List"}`
	)
	var indented bytes.Buffer
	require.NoError(t, json.Indent(&indented, []byte(jsonList), "", "    "))
	for text, parts := range map[string]int{
		"apiVersion: v1\nitems:\n" + pod + pod + "kind: List\nmetadata:\n  resourceVersion: \"\"\n":           4,
		strings.ReplaceAll("---\n"+head+"# first\n"+pod+"\n# second\n"+pod, "\n", "\r\n"):                     4,
		head + "  - {apiVersion: v1, kind: Pod, metadata: {name: a}}\n  -\n    apiVersion: v1\n    kind: Pod": 4,
		head + pod + "  data: |\n    - x\n    items:\n" + pod:                                                 4,
		"apiVersion: v1\nkind: PodList\nitems:\n- metadata: {name: a}\n":                                      3,
		head + "- apiVersion: v1\n  kind: List\n  items: [{apiVersion: v1, kind: Pod}]\n":                     3,
		head + pod + "- apiVersion: v1\n  kind: pod\n":                                                        4,
		jsonList:          4,
		indented.String(): 4,
		strings.ReplaceAll(indented.String(), "\n", "\r\n"): 4,

		// These cannot be split.
		head + "- &pod {apiVersion: v1, kind: Pod}\n- *pod\n":                    1,
		head + pod + "  note: \"one\n- {apiVersion: v1, kind: Pod}\n- two\"\n":   1,
		"apiVersion: v1\nkind: List\nnote: \"\nitems:\n" + pod + "x\"\nitems:\n": 1,
		head + pod + "items: []\n":                                               1,
		head + pod + "-\n":                                                       1,
		head + pod + "- a: [\n":                                                  1,
		"apiVersion: example.com/v1\nkind: Shelf\nnote: List\nitems:\n" + pod:    1,
		`{"apiVersion":"v1","kind":"List","items":[` + jsonPod + `,null]}`:       1,
	} {
		want, _ := readText(t, text, false, label)
		got, documents := readText(t, text, true, label)
		assert.Equal(t, parts, documents, text)
		assert.Equal(t, string(want.rewritten), string(got.rewritten), text)
		assert.Equal(t, want, got, text)
	}
}

func TestAnyListIsRewrittenRightInParts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		object := doc.NewObject().With("apiVersion", doc.NewString("v1")).With("kind", doc.NewString("Pod"))
		list := object.With("items", doc.NewList(object.With("spec", someValue(t, 2)), object.With("spec", someValue(t, 2))))
		list = list.With("kind", doc.NewString("List"))
		text := yamldoc.Style{MapIndent: 2, ListIndent: rapid.IntRange(0, 2).Draw(t, "indent")}.Marshal(list, 0)
		spec := someValue(t, 2)
		got, documents := readText(t, string(text), true, func(v *doc.Value) *doc.Value { return v.With("spec", spec) })
		require.Equal(t, 4, documents)
		want := list.With("items", doc.NewList(object.With("spec", spec), object.With("spec", spec)))
		require.True(t, ReadsAs(got.rewritten, want), "%s", got.rewritten)
	})
}

func TestAListOfJSONStaysReadableInAStreamOfYAML(t *testing.T) {
	const text = `{"apiVersion":"v1","kind":"List","items":` +
		`[{"apiVersion":"v1","kind":"Pod","a":"\ud83d\ude00"}, {"apiVersion":"v1","kind":"Pod"}]}`
	files, err := Read([]string{Stdin}, strings.NewReader(text))
	require.NoError(t, err)
	var stream []byte
	for _, d := range files[0].Documents {
		p, err := d.Parse()
		require.NoError(t, err)
		part, err := p.RewriteForStream(p.Value)
		require.NoError(t, err)
		stream = append(stream, part...)
	}
	want, err := doc.Parse([]byte(text))
	require.NoError(t, err)
	assert.True(t, ReadsAs(stream, want), "%s", stream)
}
