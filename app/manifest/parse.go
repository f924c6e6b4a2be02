package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"go.yaml.in/yaml/v3"

	"dragnet/core/doc"
	"dragnet/core/yamldoc"
)

// maxDocumentSize bounds the memory that one parse takes, which is some 40 times the text. An
// object cannot exceed 3 MiB, but a List that cannot be split may hold a whole cluster's.
const maxDocumentSize = 64 << 20

// Parsed is a document with its content. It is not safe for concurrent use.
type Parsed struct {
	*Document
	Value   *doc.Value // nil if the document is empty
	Objects []*Object  // the document's one object, or the items of its List

	text   []byte     // see content
	root   *yaml.Node // may be nil: see tree
	source *source    // nil until Point needs it
}

// Parse reads the document. An error is an *Error, or joins several. Of a repeated key of YAML the last value
// counts, as it does for kubectl, but in a document with a rule it is an error.
func (d *Document) Parse() (*Parsed, error) {
	p, err := d.parseValue()
	if err == nil && p.Value != nil {
		err = p.collect(p.Value, "", d.list())
	}
	if err == nil && p.holdsRule() {
		err = p.checkUnique()
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

// ParseData reads a document that is no manifest, but may hold some: see ObjectsIn. A repeated key is an error.
func (d *Document) ParseData() (*Parsed, error) {
	p, err := d.parseValue()
	if err == nil {
		err = p.checkUnique()
	}
	return p, err
}

func (d *Document) parseValue() (*Parsed, error) {
	if len(d.Text) > maxDocumentSize {
		return nil, d.errorAt(0, fmt.Errorf("the document is larger than the limit of %d MiB", maxDocumentSize>>20))
	}
	if err := d.checkText(); err != nil {
		return nil, err
	}
	p := &Parsed{Document: d, text: d.content()}
	var err error
	if !d.File.JSON {
		p.root, p.Value, err = decode(p.text)
	} else if len(p.text) > 0 {
		p.Value, err = doc.Parse(p.text)
	}
	if err != nil {
		return nil, d.syntaxError(p.text, err)
	}
	if err := p.checkSeparated(); err != nil {
		return nil, err
	}
	if p.Value.Kind() == doc.Null {
		p.Value = nil
	}
	return p, nil
}

// tree returns the document's nodes, and parses it if they are not at hand. Nearly all JSON is YAML
// too; the rest gets one node, at its start.
func (p *Parsed) tree() *yaml.Node {
	if p.root == nil {
		root, _ := parseYAML(p.text)
		p.root = cmp.Or(root, &yaml.Node{Line: 1, Column: 1})
	}
	return p.root
}

// checkSeparated refuses two objects that were joined without ---. kubectl would lose the first.
func (p *Parsed) checkSeparated() error {
	for _, key := range yamldoc.RepeatedKeys(p.root) {
		if key.Value == "kind" {
			return p.errorAt(key.Line-1, errors.New("kind is given twice: is a --- line missing between two objects?"))
		}
	}
	return nil
}

// maxRepeated keeps the report on a file that is full of repeated keys readable.
const maxRepeated = 100

// checkUnique refuses a key that a map of YAML has twice, as the first value would be lost. Reading JSON has done that.
func (p *Parsed) checkUnique() error {
	keys := yamldoc.AllRepeatedKeys(p.root)
	errs := make([]error, min(len(keys), maxRepeated))
	for i := range errs {
		errs[i] = &Error{p.place(keys[i].Line, keys[i].Column), fmt.Errorf("%s is given twice", keys[i].Value)}
	}
	return errors.Join(errs...)
}

// holdsRule reports whether a rule is among the objects, or is the configuration of a kustomize function.
func (p *Parsed) holdsRule() bool {
	return IsModRule(p.Value.Get("functionConfig")) || slices.ContainsFunc(p.Objects, func(o *Object) bool { return IsModRule(o.Value) })
}

// decode reads one YAML document. Both results are nil if there is none.
func decode(text []byte) (*yaml.Node, *doc.Value, error) {
	root, err := parseYAML(text)
	if root == nil {
		return nil, nil, err
	}
	value, err := yamldoc.FromNode(root)
	return root, value, err
}

func parseYAML(text []byte) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(terminated(text)))
	var first, second yaml.Node
	if err := decoder.Decode(&first); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	// kubectl would drop whatever follows without a word.
	if err := decoder.Decode(&second); err == nil {
		return nil, fmt.Errorf("line %d: a second document needs a --- line that ends in LF or CRLF", second.Line)
	} else if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return first.Content[0], nil
}

// terminated ends the last line, as kubectl does before it parses. That matters to a block scalar.
func terminated(text []byte) []byte {
	if len(text) == 0 || text[len(text)-1] == '\n' {
		return text
	}
	return append(slices.Clip(text), '\n')
}
