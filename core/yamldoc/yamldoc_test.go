package yamldoc_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	kubectlyaml "sigs.k8s.io/yaml"

	"dragnet/core/doc"
	"dragnet/core/yamldoc"
)

var scalars = []string{
	"yes", "No", "y", "oN", "~", "null", "0644", "0o17", "0x1F", "0b11", "1_000", "+5", "-0", "1.10", "1e3", ".5", "1.", "089", "1e400",
	"9007199254740993", "2024-05-01", "80:80", "500m", "1.2.3", "-", "+", ".", "0x", "_1", "1__", "e5",
}

func TestReadsAsKubectl(t *testing.T) {
	texts := []string{
		"", "# nothing", "a: !!str 1\nb: !!int '2'\nc: !!binary aGk=", "1: a\nyes: b", "a: |\n  x\n",
		"base: &b {x: 1, z: 1}\nmore: {z: 0, <<: [*b, {x: 2, w: 2}], w: 3}",
		// Version 4 of the YAML library refuses these, or reads them differently.
		"command: [kubectl, apply, -f, -]", "a: 'x'# comment", "a: [b:, c]",
	}
	for _, s := range scalars {
		texts = append(texts, "a: ["+s+" ]", "a: '"+s+"'")
	}
	for _, text := range texts {
		want, err := kubectlyaml.YAMLToJSON([]byte(text))
		if err != nil {
			continue
		}
		got, err := yamldoc.Parse(text)
		require.NoError(t, err, text)
		assert.Equal(t, string(want), string(got.AppendSortedJSON(nil)), text)
	}
}

func FuzzKubectlReadsBackWhatIsWritten(f *testing.F) {
	texts := []string{"", "<<", " a\nb", "\ta\n", "a\n\n", "a\n\n  b\n", "a: b", "#", "a\u0085b", "\n", "-.INF", `"it's"`, "a,b", "a \n"}
	for _, s := range slices.Concat(scalars, texts, []string{strings.Repeat("k", 2000)}) {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		s = strings.ToValidUTF8(s, "")
		text := doc.NewString(s)
		nested := doc.NewObject().With(s, doc.NewList(text, doc.NewList(text, doc.NewObject().With(s, text).With("z", doc.NewList()))))
		for _, v := range []*doc.Value{text, nested} {
			written := [][]byte{yamldoc.Marshal(v)}
			for _, like := range []yaml.Style{0, yaml.SingleQuotedStyle, yaml.DoubleQuotedStyle, yaml.LiteralStyle} {
				style := yamldoc.Style{MapIndent: 4, ListIndent: 2, Strings: like, SingleQuotes: true}
				written = append(written, style.Marshal(v, 0), []byte(style.Flow(v)))
			}
			for _, text := range written {
				got, err := kubectlyaml.YAMLToJSON(text)
				require.NoError(t, err, "%s", text)
				assert.JSONEq(t, string(v.JSON()), string(got), "%s", text)
			}
		}
	})
}

func TestErrors(t *testing.T) {
	bomb := []string{"a: &a [x, x, x, x, x, x, x, x]"}
	for c := 'b'; c < 'm'; c++ {
		bomb = append(bomb, string(c)+": &"+string(c)+" ["+strings.Repeat("*"+string(c-1)+", ", 8)+"]")
	}
	for text, want := range map[string]string{
		strings.Join(bomb, "\n"):                "aliases expand to more than",
		"&a [*a] #" + strings.Repeat(" ", 9000): "nested deeper than 1000 levels",
		"a: 1\n[b]: 2":                          "line 2: a key must be text, not a list",
		"a: 1\n<<: text":                        "line 2: << takes a map or a list of maps",
	} {
		_, err := yamldoc.Parse(text)
		assert.ErrorContains(t, err, want)
	}
}
