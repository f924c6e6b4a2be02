package manifest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\n"

// objectsIn lists the objects of a file with their places.
func objectsIn(name, text string) ([]string, error) {
	file, err := Split(name, []byte(text))
	if err != nil {
		return nil, err
	}
	var found []string
	for _, document := range file.Documents {
		parsed, err := document.Parse()
		if err != nil {
			return nil, err
		}
		for _, object := range parsed.Objects {
			found = append(found, fmt.Sprint(object.Place("").Line, " ", object))
		}
	}
	return found, nil
}

func TestObjectsAreFoundHoweverTheyAreSaved(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(pod)
	require.NoError(t, err)
	const asJSON = `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "web"}}`

	for text, want := range map[string][]string{
		"":             nil,
		"\ufeff" + pod: {"1 Pod web"},
		utf16:          {"1 Pod web"},
		"---\n# only a comment\n--- # why\r\n\n" + pod + "...\n---\nnull\n---": {"5 Pod web"},
		asJSON + asJSON + "\n\n" + asJSON + "\n":                               {"1 Pod web", "1 Pod web", "3 Pod web"},
		asJSON + "\n---\n" + pod:                                               {"1 Pod web", "3 Pod web"},
		"{apiVersion: v1, kind: Pod}":                                          {"1 Pod"},
		"apiVersion: v1\nkind: List\n":                                         nil,
		"apiVersion: x.io/v1\nkind: AllowList\nspec: {}\n":                     {"1 AllowList"},
		"apiVersion: v1\nkind: List\nitems:\n- " + asJSON + "\n- apiVersion: v1\n  kind: NodeList\n  items:\n  - metadata: {name: a}\n": {
			"4 Pod web", "8 Node a",
		},
	} {
		found, err := objectsIn("f", text)
		require.NoError(t, err, text)
		assert.Equal(t, want, found, text)
	}
}

func TestBadInputIsRefusedWithItsPlace(t *testing.T) {
	bomb := []byte("a0: &a0 [x, x]\n")
	for i := 1; i < 40; i++ {
		bomb = fmt.Appendf(bomb, "a%d: &a%d [*a%d, *a%d]\n", i, i, i-1, i-1)
	}
	for _, c := range []struct{ name, text, want string }{
		{"f", pod + "---\na: 1\n\tb: 2\n", "f:6: invalid YAML: found a tab"},
		{"f", pod + "---\na: 1\nb: [1, 2\nc: 3\n", "f:6: invalid YAML: a bracket on this line is not closed"},
		{"f", "a:\n  b:\n    c: 1\n    d: 2\n   e: 3\nf: 4\n", "f:5: invalid YAML: did not find expected key"},
		{"f", "a: 1\nb: {\n  c: 1,\n  d: [2]\n  e: 3,\n  f: 4}\n", "f:5: invalid YAML: did not find expected ',' or '}'"},
		{"f", pod + "---\na: *b\n", "f:5: invalid YAML: unknown anchor 'b'"},
		{"f", pod + "---\na: 'b\nc: 1\nd: 'e'\n", "f:5: invalid YAML: a quote on this line is not closed"},
		{"f", pod + "spec:\r\n  type Reject\r\n  match: []\r\n", "f:5: invalid YAML: a key needs a colon"},
		{"f", pod + "--- {}\n", "f:4: only a comment may follow ---"},
		{"f", pod + "...\n" + pod, "f:5: invalid YAML: did not find expected <document start>"},
		{"f", pod + pod, "f:5: kind is given twice: is a --- line missing"},
		{"f", pod + "a: caf\xe9\n", "f:4: the byte 0xe9 is not UTF-8"},
		{"f", "a\x00:\x00", "f:1: the control character U+0000"},
		{"f", "\nreplicas: 3\n", "f:2: kind: a Kubernetes object needs this field"},
		{"f", "apiVersion: v1\nkind: pod\n", `f:2: kind: "pod" is not a kind`},
		{"f", "apiVersion: x.io/v1\nkind: Thing.\n", `f:2: kind: "Thing." is not a kind`},
		{"f", "a:\n\tb: 1\n", "; indent with spaces, not tabs"},
		{"f", "a:\u00a01\nb: 1\n", "no-break space"},
		{"f", "// note\n{\n\"a\": 1}", "// does not begin a comment"},
		{"f", pod + "spec: {{ .Values.spec }}\n", "render the template first"},
		{"f", "- a\n", "f:1: expected an object, not a list"},
		{"f", "apiVersion: v1\nkind: List\nitems:\n- kind: Pod\n", "f:4: items[0].apiVersion: a Kubernetes object needs"},
		{"f", "apiVersion: v1\nkind: Pod\nmetadata:\n  namespace: 2024\n", "f:4: metadata.namespace: expected a string"},
		{"f.json", "{\n\"a\": 1,\n}", "f.json:3: invalid JSON: invalid character '}'"},
		{"f.json", "{\"a\": 1,\n}", "; remove the comma after the last entry"},
		{"f.json", "{\"a\": [1, 2,\n]}", "; remove the comma after the last entry"},
		{"f", "{}\n{\n\"a\"", "f:3: invalid JSON: unexpected EOF"},
		{"f", "a: " + strings.Repeat("[", 2000) + strings.Repeat("]", 2000), "nested deeper than 1000 levels"},
		{"f", "a: &a [*a]", "nested deeper than 1000 levels"},
		{"f", string(bomb), "aliases expand to more than 16384 KiB"},
		{"f", strings.Repeat("#", maxDocumentSize+1), "f:1: the document is larger than the limit of 64 MiB"},
	} {
		_, err := objectsIn(c.name, c.text)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestPlaceFindsAFieldOrItsNearestParent(t *testing.T) {
	object := parseOne(t, "---\n"+pod+"spec:\n  match:\n  - select: a\n  - {negate: true, select: b}\n").Objects[0]
	assert.Equal(t, Place{"test.yaml", 8, 20}, object.Place("spec.match[1].select"))
	assert.Equal(t, Place{"test.yaml", 7, 5}, object.Place("spec.match[0].matchFor"))
	assert.Equal(t, Place{"test.yaml", 5, 1}, object.Place("spec.type"))
}

func TestReadWalksFoldersInOrder(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"b.yml", "a/z.JSON", "c.yaml", "notes.md", ".hidden.yaml", "..data/linked/x.yaml"} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o644))
	}
	require.NoError(t, os.Symlink("..data/linked", filepath.Join(dir, "linked")))
	require.NoError(t, os.Symlink("..", filepath.Join(dir, "a", "loop")))
	t.Chdir(dir)

	files, err := Read([]string{"notes.md", Stdin, "."}, strings.NewReader(pod))
	require.NoError(t, err)
	var names []string
	for _, file := range files {
		names = append(names, file.Name)
	}
	assert.Equal(t, []string{"notes.md", "stdin", "a/z.JSON", "b.yml", "c.yaml", "linked/x.yaml"}, names)
}
