// Package celcode writes CEL as a person would: with no needless parentheses, constants or double negations.
package celcode

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"dragnet/core/doc"
)

// The levels of precedence, from the loosest.
const (
	conditional = iota
	or
	and
	relation
	sum
	unary
	primary
)

// Expr is an expression. The zero value stands for none.
type Expr struct {
	text  string
	level int
	// op and args are set for the forms that can be simplified or broken into lines.
	op   string
	args []Expr
}

// The constants.
var (
	True  = Name("true")
	False = Name("false")
	Null  = Name("null")
)

// Name returns a name, or other text that needs no parentheses.
func Name(text string) Expr { return Expr{text: text, level: primary} }

// Source returns an expression that someone else wrote.
func Source(text string) Expr {
	if strings.Contains(text, "//") {
		text += "\n" // it may end in a comment
	}
	return Expr{text: text}
}

// String returns the expression on one line.
func (e Expr) String() string { return e.text }

// Is reports whether two expressions have the same text.
func (e Expr) Is(other Expr) bool { return e.text == other.text }

// IsZero reports whether there is no expression.
func (e Expr) IsZero() bool { return e.text == "" }

func (e Expr) within(level int) string {
	if e.level < level {
		return "(" + e.text + ")"
	}
	return e.text
}

// Bool returns True or False.
func Bool(b bool) Expr { return Name(strconv.FormatBool(b)) }

// Text returns a string.
func Text(s string) Expr {
	if strings.Contains(s, `\`) && strconv.CanBackquote(s) && !strings.Contains(s, `"`) && !strings.HasSuffix(s, `\`) {
		return Name(`r"` + s + `"`)
	}
	return Name(strconv.Quote(strings.ToValidUTF8(s, "\uFFFD")))
}

// Texts returns a list of strings.
func Texts(texts ...string) Expr { return Literal(doc.Strings(texts...)) }

// Literal returns a JSON value.
func Literal(v *doc.Value) Expr {
	var keys, members []Expr
	for _, m := range v.Members() {
		keys, members = append(keys, Text(m.Key)), append(members, Literal(m.Value))
	}
	switch v.Kind() {
	case doc.Absent:
		return Null
	case doc.String:
		return Text(v.Text())
	case doc.List:
		return List(members...)
	case doc.Object:
		return Map(keys, members)
	}
	return Name(string(v.JSON()))
}

func joined(args []Expr, level int, separator string) string {
	texts := make([]string, len(args))
	for i, arg := range args {
		texts[i] = arg.within(level)
	}
	return strings.Join(texts, separator)
}

// bracketed is a list of arguments between an opening text and a closing one.
func bracketed(open string, args []Expr, end string) Expr {
	return Expr{open + joined(args, conditional, ", ") + end, primary, "brackets", slices.Concat([]Expr{Name(open), Name(end)}, args)}
}

// List returns a list.
func List(items ...Expr) Expr { return bracketed("[", items, "]") }

// Map returns a map.
func Map(keys, values []Expr) Expr {
	entries := make([]Expr, len(keys))
	for i, key := range keys {
		prefix := key.within(or) + ": "
		entries[i] = Name(prefix + values[i].text)
		if v := values[i]; v.op == "brackets" {
			entries[i] = bracketed(prefix+v.args[0].text, v.args[2:], v.args[1].text)
		}
	}
	return bracketed("{", entries, "}")
}

// Call returns a call of a function.
func Call(function string, args ...Expr) Expr { return bracketed(function+"(", args, ")") }

// Method returns a call of a method of e.
func (e Expr) Method(name string, args ...Expr) Expr {
	return Call(e.within(primary)+"."+name, args...)
}

// Macro returns a call such as e.map(name, body).
func (e Expr) Macro(macro, name string, body ...Expr) Expr {
	return bracketed(e.within(primary)+"."+macro+"("+name+", ", body, ")")
}

// Exists returns e.exists(name, test).
func (e Expr) Exists(name string, test Expr) Expr {
	if test.Is(False) {
		return False
	}
	return e.Macro("exists", name, test)
}

// All returns e.all(name, test).
func (e Expr) All(name string, test Expr) Expr {
	if test.Is(True) {
		return True
	}
	return e.Macro("all", name, test)
}

var identifier = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_]*$`)

// IsField reports whether a key can follow a dot.
func IsField(key string) bool {
	return identifier.MatchString(key) && !slices.Contains([]string{"in", "true", "false", "null"}, key)
}

// Field returns e.key, or e["key"].
func (e Expr) Field(key string) Expr {
	if !IsField(key) {
		return e.Index(Text(key))
	}
	return Name(e.within(primary) + "." + key)
}

// OptionalField returns e.?key, or e[?"key"].
func (e Expr) OptionalField(key string) Expr {
	if !IsField(key) {
		return e.OptionalIndex(Text(key))
	}
	return Name(e.within(primary) + ".?" + key)
}

// Index returns e[key].
func (e Expr) Index(key Expr) Expr { return Name(e.within(primary) + "[" + key.text + "]") }

// OptionalIndex returns e[?key].
func (e Expr) OptionalIndex(key Expr) Expr { return Name(e.within(primary) + "[?" + key.text + "]") }

// Sum joins strings or lists.
func Sum(terms ...Expr) Expr {
	if len(terms) == 1 {
		return terms[0]
	}
	return Expr{joined(terms, sum, " + "), sum, "+", terms}
}

// Arithmetic returns a op b.
func Arithmetic(a Expr, op string, b Expr) Expr {
	return Expr{text: a.within(unary) + " " + op + " " + b.within(unary), level: sum}
}
