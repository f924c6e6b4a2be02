package selector

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/scanner"
	"unicode/utf8"
)

// SyntaxError is a mistake in a select.
type SyntaxError struct {
	// Column counts characters from 1.
	Column  int
	Message string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("column %d: %s", e.Column, e.Message) }

func syntaxError(source string, at token, format string, args ...any) *SyntaxError {
	return &SyntaxError{1 + utf8.RuneCountInString(source[:at.offset]), fmt.Sprintf(format, args...)}
}

// token is one of text/scanner's. Every kind of string is a scanner.String
// with its content as text, and operators of two characters are one token.
type token struct {
	kind   rune
	offset int32
	text   string
}

func (t token) is(symbol string) bool { return t.kind > 0 && t.text == symbol }

func (t token) precedence() precedence {
	if op := operators[t.text]; op != nil && t.kind != scanner.String {
		return op.precedence
	}
	return noOperator
}

func (t token) String() string {
	if t.kind == scanner.EOF {
		return "the end"
	}
	return strconv.Quote(t.text)
}

var (
	pairs       = []string{"??", "||", "&&", "==", "!=", "<=", ">=", "=~", "!~", "**", "<<", ">>", ".."}
	quoteInside = regexp.MustCompile(`\\.|"`)
)

func tokenize(source string) ([]token, error) {
	var s scanner.Scanner
	s.Init(strings.NewReader(source))
	s.Error = func(*scanner.Scanner, string) {}
	var tokens []token
	for {
		t := token{kind: s.Scan(), text: s.TokenText(), offset: int32(s.Offset)}
		if t.kind > 0 && s.Offset+2 <= len(source) && slices.Contains(pairs, source[s.Offset:s.Offset+2]) {
			t.text += string(s.Next())
		}
		switch t.kind {
		case scanner.EOF:
			t.offset = int32(len(source))
			return append(tokens, t), nil
		case scanner.String, scanner.RawString, scanner.Char:
			content, err := unquote(t.text)
			if err != nil {
				return nil, syntaxError(source, t,
					"the string is not closed, or has an unknown escape: double a backslash, or use `backquotes`")
			}
			t = token{scanner.String, t.offset, content}
		}
		tokens = append(tokens, t)
	}
}

func unquote(literal string) (string, error) {
	if len(literal) >= 2 && literal[0] == '\'' && strings.HasSuffix(literal, "'") {
		literal = `"` + quoteInside.ReplaceAllStringFunc(literal[1:len(literal)-1], func(s string) string {
			switch s {
			case `\'`:
				return `'`
			case `"`:
				return `\"`
			}
			return s
		}) + `"`
	}
	return strconv.Unquote(literal)
}
