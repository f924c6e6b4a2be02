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

func syntaxError(source string, offset int, format string, args ...any) *SyntaxError {
	return &SyntaxError{1 + utf8.RuneCountInString(source[:offset]), fmt.Sprintf(format, args...)}
}

// token is one of text/scanner's, which gval reads too. Every kind of string is a scanner.String
// with its content as text, and operators of two characters are one token.
type token struct {
	kind       rune
	text       string
	start, end int
	// once says that it is part of something that is evaluated once for all items.
	once bool
}

func (t token) is(symbol string) bool { return t.kind > 0 && t.text == symbol }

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
		t := token{kind: s.Scan(), text: s.TokenText(), start: s.Offset}
		if t.kind == scanner.EOF {
			t.start = len(source)
		} else if t.kind > 0 && t.start+2 <= len(source) && slices.Contains(pairs, source[t.start:t.start+2]) {
			t.text += string(s.Next())
		}
		t.end = t.start + len(t.text)
		switch t.kind {
		case scanner.EOF:
			return append(tokens, t), nil
		case scanner.String, scanner.RawString, scanner.Char:
			content, err := unquote(t.text)
			if err != nil {
				return nil, syntaxError(source, t.start, "the string is not closed, or has an unknown escape: double a backslash, or use `backquotes`")
			}
			t.kind, t.text = scanner.String, content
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
