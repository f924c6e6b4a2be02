package manifest

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// source finds the byte offsets of YAML nodes in their text, which ends with a line break. The
// parser gives only the line and column where a node begins.
type source struct {
	text  []byte
	lines []int // the offset of each line

	last position // the latest result of start, which continues from it so that a long line takes linear time
}

type position struct{ line, column, offset int }

func newSource(text []byte) *source {
	s := &source{text: text, lines: []int{len(text) - len(bytes.TrimPrefix(text, []byte("\ufeff")))}}
	for at := 0; at < len(text); {
		if size := s.lineBreak(at); size > 0 {
			at += size
			s.lines = append(s.lines, at)
		} else {
			at++
		}
	}
	return s
}

// at returns a byte of the text, which is taken to have line breaks all around it.
func (s *source) at(offset int) byte {
	if offset < 0 || offset >= len(s.text) {
		return '\n'
	}
	return s.text[offset]
}

// lineBreak returns the size of the line break at an offset, or 0. YAML 1.1 knows five.
func (s *source) lineBreak(at int) int {
	switch s.at(at) {
	case '\n':
		return 1
	case '\r':
		if s.at(at+1) == '\n' {
			return 2
		}
		return 1
	case 0xc2, 0xe2:
		if r, size := utf8.DecodeRune(s.text[at:]); r == '\u0085' || r == '\u2028' || r == '\u2029' {
			return size
		}
	}
	return 0
}

// lineEnd returns the offset of the next line break.
func (s *source) lineEnd(at int) int {
	for s.lineBreak(at) == 0 {
		at++
	}
	return at
}

// breakBefore returns the offset of the line break before an offset, if only indentation lies between.
func (s *source) breakBefore(at int) (int, bool) {
	for at--; s.at(at) == ' '; at-- {
	}
	if s.at(at) == '\n' && s.at(at-1) == '\r' {
		at--
	}
	return at, at >= 0 && s.lineBreak(at) > 0
}

// column returns the number of bytes before an offset on its line.
func (s *source) column(at int) int {
	return at - max(s.lines[0], bytes.LastIndexAny(s.text[:min(at, len(s.text))], "\r\n")+1)
}

func isSpace[T byte | rune](c T) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }

func (s *source) skipSpace(at int) int {
	for at < len(s.text) && isSpace(s.text[at]) {
		at++
	}
	return at
}

// nextToken skips space and comments.
func (s *source) nextToken(at int) int {
	for at = s.skipSpace(at); s.at(at) == '#'; {
		at = s.skipSpace(s.lineEnd(at))
	}
	return at
}

// start returns where a node begins, with its anchor and tag. Columns count characters.
func (s *source) start(n *yaml.Node) int {
	if n.Line > len(s.lines) {
		return len(s.text)
	}
	at := &s.last
	if at.line != n.Line || at.column > 2*n.Column {
		*at = position{line: n.Line, column: 1, offset: s.lines[n.Line-1]}
	}
	for ; at.column < n.Column; at.column++ {
		_, size := utf8.DecodeRune(s.text[at.offset:])
		at.offset += size
	}
	for ; at.column > n.Column; at.column-- {
		_, size := utf8.DecodeLastRune(s.text[:at.offset])
		at.offset -= size
	}
	return at.offset
}

// afterProperties returns where a node's anchor and tag end.
func (s *source) afterProperties(n *yaml.Node) int {
	at := s.start(n)
	for _, has := range []bool{n.Anchor != "", n.Style&yaml.TaggedStyle != 0} { // they come in either order
		if !has {
			continue
		}
		at = s.nextToken(at)
		if s.at(at) == '&' {
			at += len("&") + len(n.Anchor)
		} else {
			at += bytes.IndexAny(s.text[at:], " \t\r\n")
		}
	}
	return at
}

// content returns where a node begins after its anchor and tag.
func (s *source) content(n *yaml.Node) int { return s.nextToken(s.afterProperties(n)) }

// end returns the offset after a node's last character.
func (s *source) end(n *yaml.Node) int {
	switch {
	case n.Kind == yaml.AliasNode:
		return s.start(n) + 1 + len(n.Value)
	case n.Kind == yaml.ScalarNode:
		return s.scalarEnd(n)
	case len(n.Content) == 0:
		return s.nextToken(s.content(n)+1) + 1
	}
	at := s.end(n.Content[len(n.Content)-1])
	if !isFlow(n) || isBarePair(n) {
		return at
	}
	for at = s.nextToken(at); s.at(at) == ',' || s.at(at) == ':'; {
		at = s.nextToken(at + 1)
	}
	return at + 1
}

func (s *source) scalarEnd(n *yaml.Node) int {
	if isEmpty(n) {
		return s.afterProperties(n)
	}
	at := s.offsetInScalar(n, len(n.Value))
	if isQuoted(n) {
		return at + bytes.IndexByte(s.text[at:], s.at(s.content(n))) + 1
	}
	if !isBlockScalar(n) {
		return at
	}
	visible := strings.TrimRight(n.Value, " \t\n")
	blankLines := strings.Count(n.Value[len(visible):], "\n")
	if visible != "" {
		blankLines--
	}
	for at = s.lineEnd(at); blankLines > 0; blankLines-- {
		at = s.lineEnd(at + s.lineBreak(at))
	}
	return at
}

// offsetInScalar returns where a byte of a scalar's value stands in the text or, if only space follows it, where
// the last visible character ends. Value and text differ only in space and escapes, so it counts the other characters.
func (s *source) offsetInScalar(n *yaml.Node, offset int) int {
	at := s.content(n)
	if isBlockScalar(n) {
		at = s.lineEnd(at)
	} else if isQuoted(n) {
		at++
	}
	skipSpace := func() (nextSize int) {
		for {
			size, r := s.character(n.Style, at)
			if !isSpace(r) || at >= len(s.text) {
				return size
			}
			at += size
		}
	}
	for _, r := range n.Value[:offset] {
		if !isSpace(r) {
			size := skipSpace()
			at += size
		}
	}
	if strings.TrimSpace(n.Value[offset:]) != "" {
		skipSpace()
	}
	return min(at, len(s.text)-1)
}

// character returns the size of the character or escape at an offset, and a rune that is space if it stands for space.
func (s *source) character(style yaml.Style, at int) (size int, r rune) {
	rest := s.text[min(at, len(s.text)):]
	switch c, next := s.at(at), s.at(at+1); {
	case style&yaml.SingleQuotedStyle != 0 && c == '\'':
		return 2, '\''
	case style&yaml.DoubleQuotedStyle != 0 && c == '\\' && isSpace(next):
		return 2, ' '
	case style&yaml.DoubleQuotedStyle != 0 && c == '\\':
		size = 2 + map[byte]int{'x': 2, 'u': 4, 'U': 8}[next]
		r, _, _, _ = strconv.UnquoteChar(string(rest[:min(size, len(rest))]), '"')
	default:
		r, size = utf8.DecodeRune(rest)
	}
	return size, r
}

func isQuoted(n *yaml.Node) bool { return n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 }

func isFlow(n *yaml.Node) bool { return n.Style&yaml.FlowStyle != 0 }

// isBarePair is true of the map in [key: value], which has no braces.
func isBarePair(n *yaml.Node) bool {
	return n.Kind == yaml.MappingNode && isFlow(n) && len(n.Content) > 0 &&
		n.Line == n.Content[0].Line && n.Column == n.Content[0].Column
}

func isBlockScalar(n *yaml.Node) bool { return n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }

// isBlock is true of what takes whole lines.
func isBlock(n *yaml.Node) bool { return isBlockScalar(n) || len(n.Content) > 0 && !isFlow(n) }

// isEmpty is true of a value that is left out, as in "key:".
func isEmpty(n *yaml.Node) bool {
	return n.Kind == yaml.ScalarNode && n.Value == "" && n.Style&^yaml.TaggedStyle == 0
}
