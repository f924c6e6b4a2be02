package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"dragnet/core/doc"
)

// Rewrite returns text that reads as value, and differs from the document's Text only where value
// differs from its Value.
func (p *Parsed) Rewrite(value *doc.Value) ([]byte, error) {
	text, err := p.Edit(value)
	if errors.Is(err, errUneditable) {
		return p.AsYAML(value), nil
	}
	return text, err
}

// RewriteForStream is Rewrite for a stream of YAML. JSON stays as it is, unless YAML would misread it, as it does a surrogate pair.
func (p *Parsed) RewriteForStream(value *doc.Value) ([]byte, error) {
	text, err := p.Rewrite(value)
	switch {
	case err != nil || !p.File.JSON || p.Value == nil || ReadsAs(bytes.TrimRight(text, ", \t\r\n"), value):
		return text, err
	case p.isItem():
		return p.withContent(flowItem(value))
	}
	return p.AsYAML(value), nil
}

var errUneditable = errors.New("the YAML cannot be edited without losing its comments and layout")

// Edit is Rewrite, but fails where that would write the whole document anew.
func (p *Parsed) Edit(value *doc.Value) ([]byte, error) {
	if doc.Equal(p.Value, value) {
		return p.Text, nil
	}
	if p.File.JSON {
		return p.rewriteJSON(value)
	}
	// YAML has too many corners to trust an edit of its text unread. The usual one is a block
	// scalar that takes in the comment or the blank line below it, so the second try has none.
	for _, blockScalars := range []bool{true, false} {
		text := editText(p.text, p.tree(), p.Value, value, blockScalars)
		p.root = nil // two trees of a large document at once would double the memory
		if ReadsAs(text, value) {
			return p.withContent(text)
		}
	}
	return nil, errUneditable
}

// ReadsAs reports whether text, read as a YAML document, is value.
func ReadsAs(text []byte, value *doc.Value) bool {
	_, read, err := decode(text)
	return err == nil && doc.Equal(read, value)
}

// rewriteJSON indents every level as the document's second line is. An item of a List stays as far in as its last line.
func (p *Parsed) rewriteJSON(value *doc.Value) ([]byte, error) {
	_, rest, multiline := bytes.Cut(p.text, []byte("\n"))
	if !multiline {
		return p.withContent(value.JSON())
	}
	indent, margin := leadingSpace(rest), ""
	if p.isItem() {
		margin = leadingSpace(p.text[bytes.LastIndexByte(p.text, '\n')+1:])
	}
	var text bytes.Buffer
	if err := json.Indent(&text, value.JSON(), margin, strings.TrimPrefix(indent, margin)); err != nil {
		return nil, p.errorAt(0, fmt.Errorf("cannot write the patched document: %w", err))
	}
	if usesCRLF(p.text) {
		return p.withContent(bytes.ReplaceAll(text.Bytes(), []byte("\n"), []byte("\r\n")))
	}
	return p.withContent(text.Bytes())
}

func leadingSpace(text []byte) string {
	return string(text[:len(text)-len(bytes.TrimLeft(text, " \t"))])
}

// usesCRLF goes by the first line.
func usesCRLF(text []byte) bool {
	at := bytes.IndexByte(text, '\n')
	return at > 0 && text[at-1] == '\r'
}
