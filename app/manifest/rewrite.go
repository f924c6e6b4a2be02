package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"dragnet/core/doc"
	"dragnet/core/yamldoc"
)

// Rewrite returns text that reads as value, and differs from the document's Text only where value
// differs from its Value.
func (p *Parsed) Rewrite(value *doc.Value) ([]byte, error) {
	text, err := p.Edit(value)
	if errors.Is(err, errUneditable) {
		return yamldoc.Marshal(value), nil
	}
	return text, err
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
		text := editText(p.Text, p.tree(), p.Value, value, blockScalars)
		p.root = nil // two trees of a large List at once would double the memory
		if ReadsAs(text, value) {
			return text, nil
		}
	}
	return nil, errUneditable
}

// ReadsAs reports whether text, read as a YAML document, is value.
func ReadsAs(text []byte, value *doc.Value) bool {
	_, read, err := decode(text)
	return err == nil && doc.Equal(read, value)
}

// rewriteJSON indents every level as the document's second line is.
func (p *Parsed) rewriteJSON(value *doc.Value) ([]byte, error) {
	_, rest, multiline := bytes.Cut(p.Text, []byte("\n"))
	if !multiline {
		return value.JSON(), nil
	}
	indent := rest[:len(rest)-len(bytes.TrimLeft(rest, " \t"))]
	var text bytes.Buffer
	if err := json.Indent(&text, value.JSON(), "", string(indent)); err != nil {
		return nil, p.errorAt(0, fmt.Errorf("cannot write the patched document: %w", err))
	}
	if usesCRLF(p.Text) {
		return bytes.ReplaceAll(text.Bytes(), []byte("\n"), []byte("\r\n")), nil
	}
	return text.Bytes(), nil
}

// usesCRLF goes by the first line.
func usesCRLF(text []byte) bool {
	at := bytes.IndexByte(text, '\n')
	return at > 0 && text[at-1] == '\r'
}
