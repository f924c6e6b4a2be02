package yamldoc

import (
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"

	"dragnet/core/doc"
)

// maxKey is well below the 1024 characters at which YAML demands "? " before a key.
const maxKey = 256

// Style is a way to write YAML. This is the only YAML writer: the library's encoder takes five times as long
// and 37 times the memory, has one indentation for maps and lists, and cannot write a part of a document.
type Style struct {
	// MapIndent is from a key to the keys below it, and ListIndent from a key to the dashes below it.
	MapIndent, ListIndent int
	// Strings is the style of the values that are strings, where their content allows it. With 0, they are plain.
	Strings yaml.Style
	// NoBlockScalars writes text of several lines in quotes.
	NoBlockScalars bool
	// SingleQuotes puts a string that needs quotes, and has double ones in it, in single ones.
	SingleQuotes bool
}

var kubectlStyle = Style{MapIndent: 2}

// Marshal writes v as YAML in the layout of kubectl, with its keys in order.
func Marshal(v *doc.Value) []byte { return kubectlStyle.Marshal(v, 0) }

// WriteLines gives each line of Marshal to line: its indentation, and its text in parts.
func WriteLines(v *doc.Value, line func(indent int, parts ...string)) {
	(&writer{Style: kubectlStyle, line: line}).value(v, 0)
}

// Marshal writes v on lines of its own, which begin at the column indent.
func (s Style) Marshal(v *doc.Value, indent int) []byte {
	out := make([]byte, 0, v.Size())
	appendLine := func(indent int, parts ...string) {
		for range indent {
			out = append(out, ' ')
		}
		for _, part := range parts {
			out = append(out, part...)
		}
		out = append(out, '\n')
	}
	(&writer{Style: s, line: appendLine}).value(v, indent)
	return out
}

// Flow writes v on one line, to stand between brackets or braces. Of the styles of Strings, only double
// quotes carry over to the strings inside a map or list.
func (s Style) Flow(v *doc.Value) string {
	if v.Kind() == doc.String {
		return s.scalar(v.Text(), true)
	}
	if v.Len() == 0 {
		return string(v.JSON())
	}
	s.Strings &= yaml.DoubleQuotedStyle
	entries := make([]string, v.Len())
	for i, m := range v.Members() {
		if v.Kind() == doc.Object {
			entries[i] = s.scalar(m.Key, true) + ": "
		}
		if len(entries[i]) > maxKey {
			entries[i] = "? " + entries[i]
		}
		entries[i] += s.Flow(m.Value)
	}
	if v.Kind() == doc.Object {
		return "{" + strings.Join(entries, ", ") + "}"
	}
	return "[" + strings.Join(entries, ", ") + "]"
}

type writer struct {
	Style
	line func(indent int, parts ...string)
	// prefix is what the next line begins with, at prefixIndent: dashes and a key.
	prefix       []string
	prefixIndent int
}

func (w *writer) add(indent int, parts ...string) {
	if len(w.prefix) == 0 {
		w.prefixIndent = indent
	}
	w.prefix = append(w.prefix, parts...)
}

func (w *writer) endLine(indent int, parts ...string) {
	w.add(indent, parts...)
	w.line(w.prefixIndent, w.prefix...)
	w.prefix = w.prefix[:0]
}

func (w *writer) value(v *doc.Value, indent int) {
	switch {
	case v.Kind() == doc.String:
		w.text(v.Text(), indent)
	case v.Len() == 0:
		w.endLine(indent, string(v.JSON()))
	case v.Kind() == doc.List:
		for _, m := range v.Members() {
			w.add(indent, "- ")
			w.value(m.Value, indent+len("- "))
		}
	default:
		for _, m := range v.Members() {
			w.member(m, indent)
		}
	}
}

func (w *writer) member(m doc.Member, indent int) {
	key := Scalar(m.Key)
	if len(key) > maxKey {
		w.endLine(indent, "? ", key)
		key = ""
	}
	if m.Value.Len() == 0 {
		w.add(indent, key, ": ")
	} else {
		w.endLine(indent, key, ":")
	}
	if m.Value.Kind() == doc.List && key != "" {
		w.value(m.Value, indent+w.ListIndent)
	} else {
		w.value(m.Value, indent+w.MapIndent)
	}
}

func (w *writer) text(s string, indent int) {
	body, endsInNewline := strings.CutSuffix(s, "\n")
	isBlock := strings.Contains(s, "\n") && fitsBlock(body)
	if w.Strings&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		isBlock = fitsBlock(strings.TrimRight(body, " \t"))
	}
	switch {
	case !isBlock || w.NoBlockScalars:
		w.endLine(indent, w.scalar(s, false))
		return
	case endsInNewline:
		w.endLine(indent, "|")
	default:
		w.endLine(indent, "|-")
	}
	for line := range strings.SplitSeq(body, "\n") {
		if line == "" {
			w.endLine(0, line)
		} else {
			w.endLine(max(indent, w.MapIndent), line)
		}
	}
}

// fitsBlock reports whether text can be a | scalar with no indicators, and no space at its end for an editor to strip.
func fitsBlock(text string) bool {
	needsEscape := func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsPrint(r) }
	return text != "" && strings.TrimSpace(text) == text && !strings.ContainsFunc(text, needsEscape)
}
