package manifest

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"dragnet/core/doc"
	"dragnet/core/yamldoc"
)

// defaultStyle is for new values in a document that shows no indentation of its own.
var defaultStyle = yamldoc.Style{MapIndent: 2, SingleQuotes: true}

// styleOf returns the indentation of a document's first nested map and first nested list.
func styleOf(root *yaml.Node) yamldoc.Style {
	style := defaultStyle
	if indent, _ := firstIndent(root, yaml.MappingNode); indent > 0 {
		style.MapIndent = indent
	}
	style.ListIndent, _ = firstIndent(root, yaml.SequenceNode)
	return style
}

func firstIndent(n *yaml.Node, kind yaml.Kind) (int, bool) {
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 1 && child.Kind == kind && isBlock(child) {
			// A node with an anchor or a tag begins on the line of its key.
			if key := n.Content[i-1]; child.Line > key.Line && child.Column >= key.Column {
				return child.Column - key.Column, true
			}
		}
		if indent, ok := firstIndent(child, kind); ok {
			return indent, true
		}
	}
	return 0, false
}

// flowText writes v on one line, quoted as the node like is, or as its first entry is.
func (ed *editor) flowText(v *doc.Value, like *yaml.Node) string {
	style := ed.style
	if !v.IsContainer() {
		style.Strings = like.Style
	} else if len(like.Content) > 0 {
		style.Strings = like.Content[0].Style
	}
	return style.Flow(v)
}

// entryText writes a new entry that is to stand beside neighbour.
func (ed *editor) entryText(c doc.Pair, neighbour entry) string {
	switch {
	case !neighbour.inFlow && neighbour.key == nil:
		return "-" + ed.valueText(c.Now, neighbour)
	case !neighbour.inFlow:
		return blockEntry(ed.style, c.Key, c.Now, neighbour)
	case neighbour.key == nil:
		return ed.flowText(c.Now, neighbour.value)
	}
	inBraces := ed.flowText(wrap(doc.Object, c.Key, c.Now), &yaml.Node{Content: []*yaml.Node{neighbour.key}})
	return inBraces[1 : len(inBraces)-1]
}

// valueText writes what follows the colon or dash of a block entry, in the manner of the value that it has.
func (ed *editor) valueText(v *doc.Value, e entry) string {
	style := ed.style
	if v.IsContainer() && isFlow(e.value) && len(e.value.Content) > 0 {
		return " " + ed.flowText(v, e.value)
	}
	if !v.IsContainer() {
		style.Strings = e.value.Style
	}
	const anyKey = "k"
	return strings.TrimPrefix(blockEntry(style, anyKey, v, e), anyKey)[1:]
}

// blockEntry writes an entry of the same kind and at the same column as like, from its key or dash to its last character.
func blockEntry(style yamldoc.Style, key string, v *doc.Value, like entry) string {
	kind := doc.Object
	if like.key == nil {
		kind = doc.List
	}
	text := style.Marshal(wrap(kind, key, v), like.indent)
	return string(text[like.indent : len(text)-1])
}

// wrap returns a map or a list that holds only v, or nil if v is nil.
func wrap(kind doc.Kind, key string, v *doc.Value) *doc.Value {
	switch {
	case v == nil:
		return nil
	case kind == doc.List:
		return doc.NewList(v)
	}
	return doc.NewObject(doc.Member{Key: key, Value: v})
}
