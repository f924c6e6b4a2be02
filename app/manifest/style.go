package manifest

import (
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"dragnet/core/doc"
	"dragnet/core/yamldoc"
)

// maxSimpleKey is safely below the 1024 characters that YAML allows a key without "? " before it.
const maxSimpleKey = 1000

// style writes new values the way that a document writes its own. An encoder cannot: it has one
// indentation for maps and lists, and does not write a part of a document.
type style struct {
	mapIndent    int // from a key to the keys below it
	listIndent   int // from a key to the dashes below it
	blockScalars bool
}

// styleOf goes by the first nested map and the first nested list, and else by kubectl.
func styleOf(root *yaml.Node, blockScalars bool) style {
	st := style{mapIndent: 2, blockScalars: blockScalars}
	if indent, ok := firstIndent(root, yaml.MappingNode); ok && indent > 0 {
		st.mapIndent = indent
	}
	st.listIndent, _ = firstIndent(root, yaml.SequenceNode)
	return st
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

func newline(indent int) string { return "\n" + strings.Repeat(" ", indent) }

// entry writes a member, or an item, that is to stand beside neighbour.
func (st style) entry(m doc.Member, neighbour entry) string {
	var text strings.Builder
	switch {
	case neighbour.inFlow && neighbour.key == nil:
		return st.flow(m.Value, neighbour.value)
	case neighbour.inFlow:
		writeFlowMember(&text, m, neighbour.key.Style&yaml.DoubleQuotedStyle != 0)
	case neighbour.key == nil:
		text.WriteString("-" + st.block(m.Value, neighbour))
	default:
		st.writeMember(&text, m, neighbour.indent)
	}
	return text.String()
}

// block writes what follows the colon or dash of an entry, in the manner of the value that it has.
func (st style) block(v *doc.Value, e entry) string {
	like := e.value
	if isFlow(like) && len(like.Content) > 0 && v.IsContainer() {
		return " " + st.flow(v, like)
	}
	var text strings.Builder
	st.writeBlock(&text, v, e.indent, e.key == nil, like.Style)
	return text.String()
}

func (st style) writeBlock(text *strings.Builder, v *doc.Value, indent int, isItem bool, like yaml.Style) {
	if !v.IsContainer() || v.Len() == 0 {
		text.WriteByte(' ')
		wantsBlock := strings.Contains(v.Text(), "\n") || like&(yaml.LiteralStyle|yaml.FoldedStyle) != 0
		if st.blockScalars && v.Kind() == doc.String && wantsBlock && fitsLiteral(v.Text()) {
			writeLiteral(text, v.Text(), indent+st.mapIndent)
		} else {
			text.WriteString(scalar(v, like, false))
		}
		return
	}
	switch {
	case isItem:
		indent += len("- ")
	case v.Kind() == doc.List:
		indent += st.listIndent
	default:
		indent += st.mapIndent
	}
	for i := range v.Len() {
		if i == 0 && isItem {
			text.WriteByte(' ')
		} else {
			text.WriteString(newline(indent))
		}
		if v.Kind() == doc.List {
			text.WriteByte('-')
			st.writeBlock(text, v.At(i), indent, true, 0)
		} else {
			st.writeMember(text, v.Members()[i], indent)
		}
	}
}

func (st style) writeMember(text *strings.Builder, m doc.Member, indent int) {
	key := scalar(doc.NewString(m.Key), 0, false)
	if len(key) > maxSimpleKey {
		key = "? " + key + newline(indent)
	}
	text.WriteString(key + ":")
	st.writeBlock(text, m.Value, indent, false, 0)
}

// flow writes a value on one line, quoted like the node that it replaces or joins.
func (st style) flow(v *doc.Value, like *yaml.Node) string {
	if !v.IsContainer() {
		return scalar(v, like.Style, true)
	}
	var text strings.Builder
	writeFlow(&text, v, len(like.Content) > 0 && like.Content[0].Style&yaml.DoubleQuotedStyle != 0)
	return text.String()
}

func writeFlow(text *strings.Builder, v *doc.Value, quoteAll bool) {
	if !v.IsContainer() {
		var like yaml.Style
		if quoteAll {
			like = yaml.DoubleQuotedStyle
		}
		text.WriteString(scalar(v, like, true))
		return
	}
	brackets := "{}"
	if v.Kind() == doc.List {
		brackets = "[]"
	}
	text.WriteByte(brackets[0])
	for i := range v.Len() {
		if i > 0 {
			text.WriteString(", ")
		}
		if v.Kind() == doc.List {
			writeFlow(text, v.At(i), quoteAll)
		} else {
			writeFlowMember(text, v.Members()[i], quoteAll)
		}
	}
	text.WriteByte(brackets[1])
}

func writeFlowMember(text *strings.Builder, m doc.Member, quoteAll bool) {
	if len(strconv.Quote(m.Key)) > maxSimpleKey {
		text.WriteString("? ")
	}
	writeFlow(text, doc.NewString(m.Key), quoteAll)
	text.WriteString(": ")
	writeFlow(text, m.Value, quoteAll)
}

// scalar writes a scalar, or an empty map or list, on one line.
func scalar(v *doc.Value, like yaml.Style, inFlow bool) string {
	if v.Kind() != doc.String {
		return string(v.JSON())
	}
	text := v.Text()
	switch {
	case like&yaml.DoubleQuotedStyle != 0 || strings.ContainsFunc(text, needsEscape):
	case like&yaml.SingleQuotedStyle != 0, strings.Contains(text, `"`) && (inFlow || yamldoc.Scalar(text) != text):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	case !inFlow || !strings.ContainsAny(text, ":,?[]{}"):
		return yamldoc.Scalar(text)
	}
	return strconv.Quote(text) // YAML has all of Go's escapes
}

func needsEscape(r rune) bool { return !unicode.IsPrint(r) }

// fitsLiteral reports whether text can be a | scalar that needs no indentation indicator.
func fitsLiteral(text string) bool {
	return text != "" && !isSpace(text[0]) && !strings.HasSuffix(text, "\n\n") &&
		!strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && r != '\t' && needsEscape(r) })
}

func writeLiteral(text *strings.Builder, value string, indent int) {
	value, endsLine := strings.CutSuffix(value, "\n")
	if text.WriteByte('|'); !endsLine {
		text.WriteByte('-')
	}
	for line := range strings.SplitSeq(value, "\n") {
		if line == "" {
			text.WriteByte('\n')
		} else {
			text.WriteString(newline(indent) + line)
		}
	}
}
