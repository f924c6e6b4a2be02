package manifest

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"regexp"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// File is a file cut into documents. Their separators and texts, one after another, are the file.
type File struct {
	Name      string
	JSON      bool // a stream of JSON values, not of YAML documents
	Documents []*Document
}

// Document is the text of one YAML document or JSON value. It may be empty, or only comments. Read and
// ReadRules give a List as several: see Continues.
type Document struct {
	File      *File
	Separator []byte // the --- line before a YAML document, if it has one; the space before a JSON value
	Text      []byte
	Line      int // where Text begins in the file

	part *listPart // nil unless it is a part of a List
}

// Place is a position in a file. Lines and columns count from 1.
type Place struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Error is a fault at a place in a file.
type Error struct {
	Place Place
	Err   error
}

func (e *Error) Error() string { return e.Place.String() + ": " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// UTF8 drops a byte order mark, and converts the UTF-16 that one announces.
func UTF8(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}

// EncodeLike undoes UTF8: it gives text the byte order mark and the encoding of data.
func EncodeLike(data, text []byte) ([]byte, error) {
	switch {
	case bytes.HasPrefix(data, []byte("\ufeff")):
		return unicode.UTF8BOM.NewEncoder().Bytes(text)
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(text)
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().Bytes(text)
	}
	return text, nil
}

// Split cuts the content of a file into documents. They refer to text, which must not change afterwards.
func Split(name string, text []byte) (*File, error) {
	// UTF8 makes a copy, which only a file that may begin with a byte order mark needs.
	if len(text) > 0 && text[0] >= utf8.RuneSelf {
		var err error
		text, err = UTF8(text)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	if bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) {
		if file, err := splitJSON(name, text); file != nil || err != nil {
			return file, err
		}
	}
	return splitYAML(name, text)
}

var trailingComma = regexp.MustCompile(`^,\s*[]}]`)

// splitJSON returns nil and no error for text that may be YAML, which can begin with a brace too.
func splitJSON(name string, text []byte) (*File, error) {
	file := &File{Name: name, JSON: true}
	// Document.Parse reports repeated keys and invalid UTF-8.
	decoder := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for done, line := 0, 1; done < len(text); {
		start := len(text) - len(bytes.TrimLeft(text[done:], " \t\r\n"))
		line += countLines(text[done:start])
		// Space after the last value gives io.EOF, and is kept by an empty document.
		value, err := decoder.ReadValue()
		if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			if extension(name) != ".json" && (done == 0 || text[start] != '{') {
				return nil, nil
			}
			before, hint := text[:syntax.ByteOffset], ""
			if trailingComma.Match(text[max(bytes.LastIndexByte(before, ','), 0):]) {
				hint = "; remove the comma after the last entry"
			}
			return nil, &Error{Place{name, 1 + countLines(before), 1}, fmt.Errorf("invalid JSON: %w%s", syntax.Err, hint)}
		}
		end := start + len(value)
		file.Documents = append(file.Documents, &Document{File: file, Separator: text[done:start], Text: text[start:end], Line: line})
		done = end
		line += countLines(value)
	}
	return file, nil
}

// splitYAML cuts at every line that begins with ---, as kubectl does.
func splitYAML(name string, text []byte) (*File, error) {
	file := &File{Name: name}
	current := &Document{File: file, Line: 1}
	start, at, number := 0, 0, 0
	finish := func() {
		if at > 0 {
			current.Text = text[start:at]
			file.Documents = append(file.Documents, current)
		}
	}
	for line := range bytes.Lines(text) {
		number++
		if rest, ok := bytes.CutPrefix(line, []byte("---")); ok {
			if comment := bytes.TrimSpace(rest); len(comment) > 0 && comment[0] != '#' {
				return nil, &Error{Place{name, number, 1}, errors.New("only a comment may follow --- on its line")}
			}
			finish()
			current = &Document{File: file, Separator: line, Line: number + 1}
			start = at + len(line)
		}
		at += len(line)
	}
	finish()
	return file, nil
}

// checkText finds the line of what the parsers would refuse without naming one.
func (d *Document) checkText() error {
	for at := 0; at < len(d.Text); at++ {
		if c := d.Text[at]; c >= utf8.RuneSelf {
			r, size := utf8.DecodeRune(d.Text[at:])
			if r == utf8.RuneError && size == 1 {
				return d.errorAt(countLines(d.Text[:at]), fmt.Errorf("the byte %#x is not UTF-8: save the file as UTF-8", c))
			}
			at += size - 1
		} else if c < ' ' && c != '\n' && c != '\r' && c != '\t' {
			return d.errorAt(countLines(d.Text[:at]), fmt.Errorf("the control character %U is not allowed: is the file UTF-8 text?", c))
		}
	}
	return nil
}

// errorAt places err the given number of lines into the document.
func (d *Document) errorAt(offset int, err error) error {
	return &Error{Place{d.File.Name, d.Line + offset, 1}, err}
}

func countLines(text []byte) int { return bytes.Count(text, []byte("\n")) }
