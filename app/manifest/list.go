package manifest

import (
	"bytes"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"dragnet/core/doc"
	"dragnet/core/yamldoc"
)

// listPart describes a Document that is one part of a List: the text before the items, an item, or the text after them.
// Each part is parsed and rewritten alone, so that a List costs no more memory than its items would as documents.
type listPart struct {
	role partRole
	// list is the List without its items.
	list  *doc.Value
	index int

	// dash is the offset of the dash that an item of YAML begins with.
	dash int
	// size is the length of an item of JSON. The comma and the space after it are the rest of the part.
	size int
	// column counts the characters that stand before an item of JSON on its first line.
	column int
}

type partRole uint8

const (
	listHead partRole = iota
	listItem
	listTail
)

// Continues reports whether the document is a further part of the List that the one before it belongs to.
// No separator may come between the two.
func (d *Document) Continues() bool { return d.part != nil && d.part.role != listHead }

func (d *Document) isItem() bool { return d.part != nil && d.part.role == listItem }

// MayHold reports, without parsing, whether the document could have an object of that kind.
func (d *Document) MayHold(kind string) bool {
	// A kind that the text does not spell out takes an escape or a tag, or comes from a typed List.
	return bytes.Contains(d.Text, []byte(kind)) || bytes.ContainsAny(d.Text, `\!`) || d.list().Get("kind").Text() == kind+"List"
}

// list returns the List that the document is a part of, or nil.
func (d *Document) list() *doc.Value {
	if d.part == nil {
		return nil
	}
	return d.part.list
}

// fieldPrefix names an item within its List, for messages.
func (d *Document) fieldPrefix() string {
	if !d.isItem() {
		return ""
	}
	return fmt.Sprintf("items[%d].", d.part.index)
}

// place turns a line and column of the document into those of the file.
func (d *Document) place(line, column int) Place {
	if line == 1 && d.part != nil {
		column += d.part.column
	}
	return Place{d.File.Name, d.Line + line - 1, column}
}

// content returns the text to parse. With a space in place of its dash, an item is a document of its own.
func (d *Document) content() []byte {
	switch {
	case d.part == nil:
		return d.Text
	case !d.isItem():
		return nil
	case d.File.JSON:
		return d.Text[:d.part.size]
	}
	text := slices.Clone(d.Text)
	text[d.part.dash] = ' '
	return text
}

// withContent undoes content: it returns the document's text with other content in it.
func (d *Document) withContent(text []byte) ([]byte, error) {
	switch {
	case !d.isItem():
		return text, nil
	case d.File.JSON:
		return slices.Concat(text, d.Text[d.part.size:]), nil
	case indentOf(text) <= d.part.dash:
		return nil, errUneditable
	}
	return slices.Concat(d.Text[:d.part.dash+1], text[d.part.dash+1:]), nil
}

func indentOf(text []byte) int { return len(text) - len(bytes.TrimLeft(text, " ")) }

// AsYAML writes the document afresh, with value in place of its own.
func (d *Document) AsYAML(value *doc.Value) []byte {
	if d.part == nil {
		return yamldoc.Marshal(value)
	}
	members, items := d.part.list.Members(), d.part.list.Find("items")
	switch d.part.role {
	case listHead:
		return append(marshalMembers(members[:items]), "items:\n"...)
	case listTail:
		return marshalMembers(members[items+1:])
	}
	return yamldoc.Style{MapIndent: 2}.Marshal(doc.NewList(value), d.part.dash)
}

func marshalMembers(members []doc.Member) []byte {
	if len(members) == 0 {
		return nil
	}
	return yamldoc.Marshal(doc.NewObject(members...))
}

// flowItem writes an item for a List of JSON that is going to be read as YAML.
func flowItem(value *doc.Value) []byte {
	return []byte(yamldoc.Style{Strings: yaml.DoubleQuotedStyle}.Flow(value))
}
