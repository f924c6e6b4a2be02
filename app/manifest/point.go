package manifest

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// excerptReach is how many bytes of a line are shown on either side of a point. A file of JSON may be one line.
const excerptReach = 100

// Point is a character in a file, with the text of its line before it and from it on.
type Point struct {
	Place
	Before, After string
}

// Point finds the first text, from a byte offset on, in the value of a field or in the keys and values
// below it. If there is none, or onKey is set, it finds what Place does.
func (o *Object) Point(field string, offset int, text string, onKey bool) Point {
	p := o.parsed
	if p.lines == nil {
		p.lines = newSource(terminated(p.Text))
	}
	name, value, found := p.find(o.path + field)
	if !found || !onKey {
		if scalar, at := search(value, offset, text, found); scalar != nil {
			return p.point(scalar, p.lines.within(scalar, at))
		}
	}
	return p.point(name, p.lines.start(name))
}

// search returns the scalar in n that holds text, and the offset in its value. whole says that n is
// the field itself, whose value is better than nothing.
func search(n *yaml.Node, offset int, text string, whole bool) (*yaml.Node, int) {
	if n.Kind == yaml.AliasNode && whole {
		n = n.Alias
	}
	if n.Kind == yaml.ScalarNode && !isEmpty(n) {
		offset = min(offset, len(n.Value))
		if at := indexWord(n.Value[offset:], text); at >= 0 && (whole || text != "") {
			return n, offset + at
		} else if whole {
			return n, offset
		}
	}
	for i := 0; i < len(n.Content) && text != ""; i++ {
		if scalar, at := search(n.Content[i], 0, text, false); scalar != nil {
			return scalar, at
		}
	}
	return nil, 0
}

// indexWord is strings.Index, but does not find "now" in "known".
func indexWord(s, word string) int {
	isLetter := func(at int) bool { return 0 <= at && at < len(s) && 'a' <= s[at]|0x20 && s[at]|0x20 <= 'z' }
	for from := 0; word != ""; from++ {
		at := strings.Index(s[from:], word)
		if from += at; at < 0 {
			return -1
		}
		if end := from + len(word); (!isLetter(from-1) || !isLetter(from)) && (!isLetter(end-1) || !isLetter(end)) {
			return from
		}
	}
	return 0
}

// within returns where a byte of a scalar's value stands in the text. The two differ only in their
// space and their escapes, so it counts the other characters.
func (s *source) within(n *yaml.Node, offset int) int {
	visible := 0
	for _, r := range n.Value[:offset] {
		if r >= utf8.RuneSelf || !isSpace(byte(r)) {
			visible++
		}
	}
	at := s.content(n)
	if isBlockScalar(n) {
		at = s.lineEnd(at)
	} else if n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		at++
	}
	atEnd := strings.TrimSpace(n.Value[offset:]) == ""
	for at < len(s.text) && (visible > 0 || !atEnd) {
		size, isVisible := s.character(n.Style, at)
		if isVisible {
			if visible--; visible < 0 {
				break
			}
		}
		at += size
	}
	return min(at, len(s.text)-1)
}

// character returns the size of what stands for one character at an offset, and whether that is more than space.
func (s *source) character(style yaml.Style, at int) (size int, visible bool) {
	switch c, next := s.at(at), s.at(at+1); {
	case style&yaml.SingleQuotedStyle != 0 && c == '\'':
		return 2, true
	case style&yaml.DoubleQuotedStyle != 0 && c == '\\':
		size = 2 + map[byte]int{'x': 2, 'u': 4, 'U': 8}[next]
		r, _, _, _ := strconv.UnquoteChar(string(s.text[at:min(at+size, len(s.text))]), '"')
		return size, !isSpace(next) && (r >= utf8.RuneSelf || !isSpace(byte(r)))
	default:
		_, size = utf8.DecodeRune(s.text[at:])
		return size, !isSpace(c)
	}
}

// point describes an offset in the text of n.
func (p *Parsed) point(n *yaml.Node, at int) Point {
	s := p.lines
	line, _ := slices.BinarySearch(s.lines, at+1)
	start, end := s.lines[line-1], at
	from, column := start, 1
	if line == n.Line {
		from, column = s.start(n), n.Column
	}
	for end < at+excerptReach && s.lineBreak(end) == 0 {
		end++
	}
	point := Point{
		Place:  Place{p.File.Name, p.Line + line - 1, column + utf8.RuneCount(s.text[from:at])},
		Before: strings.ToValidUTF8(string(s.text[max(start, at-excerptReach):at]), ""),
		After:  strings.ToValidUTF8(string(s.text[at:end]), ""),
	}
	if start < at-excerptReach {
		point.Before = "…" + point.Before
	}
	if s.lineBreak(end) == 0 {
		point.After += "…"
	}
	return point
}
