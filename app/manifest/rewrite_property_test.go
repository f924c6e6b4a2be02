package manifest

import (
	"bufio"
	"bytes"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"
	kubeyaml "k8s.io/apimachinery/pkg/util/yaml"
	"pgregory.net/rapid"
	sigsyaml "sigs.k8s.io/yaml"

	"dragnet/core/doc"
	"dragnet/core/yamldoc"
)

func TestMain(m *testing.M) {
	// The command line is parsed later, and overrides these.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "3000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

var (
	someKeys  = []string{"name", "a", "b", "c", "on", "1", "x.io/y", "a b", "é", "k: v", "", strings.Repeat("long", 40)}
	someTexts = []string{
		"web", "nginx:1.2", "", " ", "yes", "0644", "1e3", "null", "~", "2024-05-01", "a: b", "a #b", "- x", "-", "--flag", "---",
		"it's", `say "x"`, `a\b`, "é日本😀", "[x]", "a,b", "*x", "&x", "!x", "<<", "tab\there", "\x1b[0m", "\u2028", "\u00a0x", ".inf",
		"one\ntwo", "one\ntwo\n", "one\n\n", "\nlead", "  indented\nline\n", "a\n  b\n\n# c\n---\n", "a \nb ", "x\n \n", "cr\r\nlf",
	}
)

func chance(t *rapid.T, oneIn int) bool { return rapid.IntRange(1, oneIn).Draw(t, "chance") == oneIn }

func someValue(t *rapid.T, depth int) *doc.Value {
	switch kind := rapid.IntRange(0, 3+3*min(depth, 1)).Draw(t, "kind"); kind {
	case 0, 1, 2:
		return doc.NewString(rapid.SampledFrom(someTexts).Draw(t, "text"))
	case 3:
		scalars := []*doc.Value{doc.NewNull(), doc.NewBool(true), doc.NewInt(9007199254740993), doc.NewFloat(-0.25)}
		return rapid.SampledFrom(scalars).Draw(t, "scalar")
	default:
		members := make([]doc.Member, rapid.IntRange(0, 4).Draw(t, "size"))
		for i := range members {
			members[i].Value = someValue(t, depth-1)
			if kind != 4 {
				members[i].Key = rapid.SampledFrom(someKeys).Draw(t, "key")
			}
		}
		if kind == 4 {
			return doc.ListOf(members)
		}
		return doc.NewObject(members...)
	}
}

// changed returns v with some values replaced, added and removed.
func changed(t *rapid.T, v *doc.Value) *doc.Value {
	if chance(t, 8) {
		return someValue(t, 2)
	}
	if !v.IsContainer() {
		return v
	}
	var members []doc.Member
	for _, m := range v.Members() {
		if !chance(t, 8) {
			members = append(members, doc.Member{Key: m.Key, Value: changed(t, m.Value)})
		}
	}
	for chance(t, 4) {
		m := doc.Member{Value: someValue(t, 2)}
		if v.Kind() == doc.Object {
			m.Key = rapid.SampledFrom(someKeys).Draw(t, "key")
		}
		members = slices.Insert(members, rapid.IntRange(0, len(members)).Draw(t, "at"), m)
	}
	if v.Kind() == doc.List {
		return doc.ListOf(members)
	}
	return doc.NewObject(members...)
}

// author gives nodes the styles, comments, anchors, aliases and merges of a written file.
type author struct {
	t        *rapid.T
	anchored []*yaml.Node
}

func (a *author) alias() *yaml.Node {
	target := rapid.SampledFrom(a.anchored).Draw(a.t, "anchor")
	return &yaml.Node{Kind: yaml.AliasNode, Alias: target, Value: target.Anchor}
}

func (a *author) decorate(n *yaml.Node, inFlow bool) *yaml.Node {
	if len(a.anchored) > 0 && chance(a.t, 6) {
		return a.alias()
	}
	switch {
	case n.Tag == "!!str" && n.Style == 0:
		styles := []yaml.Style{0, 0, yaml.SingleQuotedStyle, yaml.DoubleQuotedStyle, yaml.LiteralStyle, yaml.FoldedStyle, yaml.TaggedStyle}
		n.Style = rapid.SampledFrom(styles).Draw(a.t, "style")
	case n.Value == "null" && n.Tag == "" && !inFlow:
		n.Value = ""
	case n.Kind != yaml.ScalarNode && chance(a.t, 4):
		n.Style, inFlow = yaml.FlowStyle, true
	}
	var content []*yaml.Node
	for i, child := range n.Content {
		if isKey := n.Kind == yaml.MappingNode && i%2 == 0; !isKey {
			child = a.decorate(child, inFlow)
		} else if len(a.anchored) > 0 && chance(a.t, 3) {
			if alias := a.alias(); alias.Alias.Kind == yaml.MappingNode {
				content = append(content, &yaml.Node{Kind: yaml.ScalarNode, Value: "<<"}, alias)
			}
		}
		if !inFlow && (n.Kind == yaml.SequenceNode || i%2 == 0) && chance(a.t, 5) {
			child.HeadComment = "above"
		}
		content = append(content, child)
	}
	n.Content = content
	if n.Kind == yaml.ScalarNode && !inFlow && chance(a.t, 5) {
		n.LineComment = "beside"
	}
	if chance(a.t, 5) {
		n.Anchor = fmt.Sprint("a", len(a.anchored))
		a.anchored = append(a.anchored, n)
	}
	return n
}

var beforeComment = regexp.MustCompile(`(?m)^ *# above`)

// nodeOf leaves each string plain only where the encoder writes it so that kubectl reads it back.
func nodeOf(v *doc.Value) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Value: string(v.JSON())}
	switch text := v.Text(); v.Kind() {
	case doc.String:
		n.Tag, n.Value = "!!str", text
		if yamldoc.Plain(text).Kind() != doc.String || text == "<<" || strings.ContainsAny(text, "\u0085\u2028\u2029") ||
			strings.Contains(text, "\n") && strings.TrimLeft(text, " \t\r\n") != text {
			n.Style = yaml.DoubleQuotedStyle
		}
	case doc.List, doc.Object:
		n.Kind, n.Value = yaml.SequenceNode, ""
		if v.Kind() == doc.Object {
			n.Kind = yaml.MappingNode
		}
		for _, m := range v.Members() {
			if v.Kind() == doc.Object {
				n.Content = append(n.Content, nodeOf(doc.NewString(m.Key)))
			}
			n.Content = append(n.Content, nodeOf(m.Value))
		}
	}
	return n
}

func someDocument(t *rapid.T) []byte {
	root, a := nodeOf(doc.NewObject(
		doc.Member{Key: "first", Value: someValue(t, 2)},
		doc.Member{Key: "spec", Value: doc.NewObject().With("a", someValue(t, 3)).With("b", someValue(t, 3))},
	)), author{t: t}
	root.Content[1], root.Content[3] = a.decorate(root.Content[1], false), a.decorate(root.Content[3], false)

	text := bytes.NewBufferString("# keep me\napiVersion: v1\nkind: Thing\n")
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(rapid.IntRange(2, 4).Draw(t, "indent"))
	if chance(t, 2) {
		encoder.CompactSeqIndent()
	}
	require.NoError(t, encoder.Encode(root))
	require.NoError(t, encoder.Close())

	data := text.Bytes()
	if chance(t, 3) {
		data = beforeComment.ReplaceAll(data, []byte("\n$0"))
	}
	if chance(t, 4) {
		data = bytes.TrimSuffix(data, []byte("\n"))
	}
	if chance(t, 4) {
		data = bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))
	}
	return data
}

// asKubectlReads reads the first document with the libraries that kubectl uses.
func asKubectlReads(text []byte) (*doc.Value, error) {
	first, err := kubeyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text))).Read()
	if err != nil {
		return nil, err
	}
	data, err := sigsyaml.YAMLToJSON(first)
	if err != nil {
		return nil, err
	}
	return doc.Parse(data)
}

func TestRewriteReadsBackAsKubectlReadsIt(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := someDocument(t)
		original, err := asKubectlReads(text)
		if err != nil {
			t.Skip("the encoder wrote invalid YAML")
		}
		parsed := parseOne(t, string(text))
		require.Truef(t, doc.Equal(original, parsed.Value), "%s\nreads as\n%s", text, parsed.Value.JSON())

		want := parsed.Value.With("first", changed(t, parsed.Value.Get("first"))).With("spec", changed(t, parsed.Value.Get("spec")))
		rewritten, err := parsed.Rewrite(want)
		require.NoError(t, err)

		got, err := asKubectlReads(rewritten)
		require.NoError(t, err)
		report := fmt.Sprintf("from\n%s\nto\n%s\ngave\n%s", text, want.JSON(), rewritten)
		require.True(t, doc.Equal(want, got), report)
		// The last resort would lose this comment.
		require.True(t, bytes.HasPrefix(rewritten, []byte("# keep me")), report)
	})
}
