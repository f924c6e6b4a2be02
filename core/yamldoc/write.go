package yamldoc

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"dragnet/core/doc"
)

// maxKey is well below the length at which YAML demands "? " before a key.
const maxKey = 256

// Marshal writes v as YAML in the layout of kubectl, with its keys in order.
func Marshal(v *doc.Value) []byte {
	out := make([]byte, 0, v.Size())
	WriteLines(v, func(indent int, parts ...string) {
		for range indent {
			out = append(out, ' ')
		}
		for _, part := range parts {
			out = append(out, part...)
		}
		out = append(out, '\n')
	})
	return out
}

// WriteLines gives each line of Marshal to line: its indentation, and its text in parts.
//
// The encoder of the YAML library keeps every event of a document, and took nine tenths of a dry run.
func WriteLines(v *doc.Value, line func(indent int, parts ...string)) {
	(&writer{line: line}).value(v, 0)
}

type writer struct {
	line func(indent int, parts ...string)
	// head is what the next line begins with, at the indentation headAt: dashes and a key.
	head   []string
	headAt int
}

func (w *writer) add(indent int, parts ...string) {
	if len(w.head) == 0 {
		w.headAt = indent
	}
	w.head = append(w.head, parts...)
}

func (w *writer) end(indent int, parts ...string) {
	w.add(indent, parts...)
	w.line(w.headAt, w.head...)
	w.head = w.head[:0]
}

func (w *writer) value(v *doc.Value, indent int) {
	switch kind := v.Kind(); {
	case kind == doc.String:
		w.text(v.Text(), indent)
	case v.Len() == 0:
		w.end(indent, string(v.JSON()))
	case kind == doc.List:
		for _, m := range v.Members() {
			w.add(indent, "- ")
			w.value(m.Value, indent+2)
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
		w.end(indent, "? ", key)
		key = ""
	}
	switch {
	case m.Value.Len() == 0:
		w.add(indent, key, ": ")
		w.value(m.Value, indent+2)
	case m.Value.Kind() == doc.List && key != "":
		w.end(indent, key, ":")
		w.value(m.Value, indent)
	default:
		w.end(indent, key, ":")
		w.value(m.Value, indent+2)
	}
}

func (w *writer) text(s string, indent int) {
	body, ends := strings.CutSuffix(s, "\n")
	if !strings.Contains(s, "\n") || strings.TrimSpace(body) != body || body == "" ||
		strings.ContainsFunc(body, func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsPrint(r) }) {
		w.end(indent, Scalar(s))
		return
	}
	if ends {
		w.end(indent, "|")
	} else {
		w.end(indent, "|-")
	}
	for line := range strings.SplitSeq(body, "\n") {
		w.end(min(len(line), 1)*max(indent, 2), line)
	}
}

// lookalike matches what other readers of YAML 1.1 take for a date, or a number in base 60 such as 80:80.
var lookalike = regexp.MustCompile(`^[0-9]{4}-[0-9]{1,2}-[0-9]|^[-+]?[0-9][0-9_]*(:[0-5]?[0-9])+(\.[0-9_]*)?$|^[-+]?\.(?i:inf|nan)$`)

// Scalar returns s on one line for a block of YAML, quoted if kubectl would otherwise read something else.
func Scalar(s string) string {
	if typed(s) != nil || s == "<<" || s == "-" || s == "=" || strings.HasPrefix(s, "- ") || strings.HasPrefix(s, "---") || strings.HasPrefix(s, "...") ||
		strings.IndexByte(" ?:,[]{}#&*!|>'\"%@`", s[0]) >= 0 || strings.IndexByte(" :", s[len(s)-1]) >= 0 ||
		strings.Contains(s, ": ") || strings.Contains(s, " #") || s[0] <= '9' && lookalike.MatchString(s) ||
		strings.ContainsFunc(s, func(r rune) bool { return !unicode.IsPrint(r) }) {
		// Go's escapes are all YAML's too.
		return strconv.Quote(s)
	}
	return s
}
