package manifest

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// maxExcerpt is how many bytes of a line are shown on either side of a point. A file of JSON may be one line.
const maxExcerpt = 100

// Place finds a field of the document, as Object.Place does.
func (p *Parsed) Place(field string) Place {
	at, _, _ := p.find(field)
	return p.place(at.Line, at.Column)
}

// find returns the nodes that name and hold a field or, with false, the nearest of its parents.
func (p *Parsed) find(field string) (at, node *yaml.Node, found bool) {
	at, node = p.tree(), p.tree()
	for step := range strings.FieldsFuncSeq(field, func(r rune) bool { return r == '.' || r == '[' || r == ']' }) {
		name, value := child(node, step)
		if value == nil {
			return at, node, false
		}
		at, node = name, value
	}
	return at, node, true
}

// child returns the node that names a key or index of parent, and the node of its value.
func child(parent *yaml.Node, step string) (name, value *yaml.Node) {
	if parent.Kind == yaml.AliasNode {
		parent = parent.Alias
	}
	if parent.Kind == yaml.SequenceNode {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(parent.Content) {
			return parent.Content[i], parent.Content[i]
		}
		return nil, nil
	}
	for i := 0; i+1 < len(parent.Content); i += 2 {
		if parent.Content[i].Value == step {
			return parent.Content[i], parent.Content[i+1]
		}
	}
	return nil, nil
}

// Point is a character in a file, with the text of its line before it and from it on.
type Point struct {
	Place
	Before, After string `json:"-"`
}

// Point finds the first text, from a byte offset on, in the value of a field or in the keys and values
// below it. If there is none, or onKey is set, it finds what Place does.
func (o *Object) Point(field string, offset int, text string, onKey bool) Point {
	p := o.parsed
	if p.source == nil {
		p.source = newSource(terminated(p.Text)) // with its dash, an item has the same offsets
	}
	name, value, found := p.find(o.path + field)
	if !found || !onKey {
		if scalar, at := search(value, offset, text, found); scalar != nil {
			return p.point(scalar, p.source.offsetInScalar(scalar, at))
		}
	}
	return p.point(name, p.source.start(name))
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
		if at < 0 {
			return -1
		}
		from += at
		if end := from + len(word); (!isLetter(from-1) || !isLetter(from)) && (!isLetter(end-1) || !isLetter(end)) {
			return from
		}
	}
	return 0
}

// point describes an offset in the text of n.
func (p *Parsed) point(n *yaml.Node, at int) Point {
	s := p.source
	line, _ := slices.BinarySearch(s.lines, at+1)
	start, end := s.lines[line-1], at
	from, column := start, 1
	if line == n.Line {
		from, column = s.start(n), n.Column
	}
	for end < at+maxExcerpt && s.lineBreak(end) == 0 {
		end++
	}
	point := Point{
		Place:  p.place(line, column+utf8.RuneCount(s.text[from:at])),
		Before: strings.ToValidUTF8(string(s.text[max(start, at-maxExcerpt):at]), ""),
		After:  strings.ToValidUTF8(string(s.text[at:end]), ""),
	}
	if start < at-maxExcerpt {
		point.Before = "…" + point.Before
	}
	if s.lineBreak(end) == 0 {
		point.After += "…"
	}
	return point
}
