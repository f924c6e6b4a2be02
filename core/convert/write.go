package convert

import (
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"dragnet/core/doc"
	"dragnet/core/yamldoc"
)

// lineWidth is that of the rule library.
const lineWidth = 120

var (
	specOrder = strings.Fields(`type rules action reason failurePolicy targetNamespaceRegex namespaceSelector resources admissionOperations
		executionTier allowExisting params refs variables forEach match exceptions messageExpression rejectMessage patch generateOptions`)
	operationOrder = strings.Fields("op prepend select when path")
)

// inReadingOrder puts the fields of a spec in the order in which they take effect.
func inReadingOrder(spec *doc.Value) *doc.Value {
	if patch := spec.Get("patch"); patch != nil {
		operations := mapped(patch.Members(), func(m doc.Member) *doc.Value { return sortedBy(operationOrder, m.Value) })
		spec = spec.With("patch", doc.NewList(operations...))
	}
	return sortedBy(specOrder, spec)
}

func sortedBy(order []string, v *doc.Value) *doc.Value {
	rank := func(m doc.Member) int { return (slices.Index(order, m.Key) + len(order) + 1) % (len(order) + 1) } // others come last
	return doc.NewObject(slices.SortedStableFunc(slices.Values(v.Members()), func(a, b doc.Member) int { return rank(a) - rank(b) })...)
}

// YAML returns the objects of a converted policy, below its comment.
func (p *Policy) YAML() []byte {
	var out strings.Builder
	for _, paragraph := range p.Comment {
		writeComment(&out, paragraph)
	}
	for _, note := range p.Notes {
		writeComment(&out, "Note: "+note+".")
	}
	for i, object := range p.Objects {
		if i > 0 {
			out.WriteString("---\n")
		}
		out.Write(Marshal(object))
	}
	return []byte(out.String())
}

// writeComment keeps the text within its comment, whatever characters it has.
func writeComment(out *strings.Builder, text string) {
	line := "#"
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsPrint(r) }) {
		if len(line)+1+len(word) > lineWidth && line != "#" {
			out.WriteString(line + "\n")
			line = "#"
		}
		line += " " + word
	}
	out.WriteString(line + "\n")
}

var style = yamldoc.Style{MapIndent: 2, ListIndent: 2, SingleQuotes: true}

// Marshal writes a map as the rule library is written: what fits on a line stays on one.
func Marshal(v *doc.Value) []byte {
	var out strings.Builder
	for _, m := range v.Members() {
		writeMember(&out, "", m, m.Key == "spec")
	}
	return []byte(out.String())
}

// oneLine returns v in flow style, if that fits after so many columns and is easy to read.
func oneLine(v *doc.Value, used int) (line string, fits bool) {
	line = style.Flow(v)
	return line, v.Len() == 0 || used+len(line) <= lineWidth && !strings.Contains(line, `\n`) && !strings.Contains(line, "''")
}

// writeMember begins its first line with prefix, and the others with as many spaces.
func writeMember(out *strings.Builder, prefix string, m doc.Member, block bool) {
	indent := strings.Repeat(" ", len(prefix))
	head := prefix + yamldoc.Scalar(m.Key) + ":"
	line, fits := oneLine(m.Value, len(head)+1)
	listOfMaps := m.Value.Kind() == doc.List && m.Value.At(0).Kind() == doc.Object
	switch {
	case !m.Value.IsContainer() || len(m.Key) > lineWidth:
		s := style
		if text := m.Value.Text(); strings.Contains(text, "'") && strings.Contains(text, `"`) {
			s.Strings = yaml.LiteralStyle
		}
		out.WriteString(prefix + string(s.Marshal(doc.NewObject(m), len(prefix))[len(prefix):]))
	case fits && !block && !listOfMaps:
		out.WriteString(head + " " + line + "\n")
	default:
		out.WriteString(head + "\n")
		writeContainer(out, indent+"  ", m.Value)
	}
}

func writeContainer(out *strings.Builder, prefix string, v *doc.Value) {
	for _, m := range v.Members() {
		line, fits := oneLine(m.Value, len(prefix)+len("- "))
		switch {
		case v.Kind() == doc.Object:
			writeMember(out, prefix, m, false)
		case fits:
			out.WriteString(prefix + "- " + line + "\n")
		default:
			writeContainer(out, prefix+"- ", m.Value)
		}
		prefix = strings.Repeat(" ", len(prefix))
	}
}
