package manifest

import (
	"errors"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"dragnet/core/doc"
	"dragnet/core/yamldoc"
)

// ParseData reads a document that is no manifest, but may hold some: see ObjectsIn. A key that a
// map of YAML has twice is an error, as the first value would be lost.
func (d *Document) ParseData() (*Parsed, error) {
	p, err := d.parseValue()
	if err == nil && p.root != nil {
		err = p.checkUnique(p.root)
	}
	return p, err
}

func (p *Parsed) checkUnique(n *yaml.Node) error {
	if n.Kind == yaml.MappingNode {
		seen := make(map[string]bool, len(n.Content)/2)
		for pair := range slices.Chunk(n.Content, 2) {
			key := pair[0]
			if seen[key.Value] && !yamldoc.IsMerge(key) {
				return p.errorAt(key.Line-1, fmt.Errorf("%s is given twice", key.Value))
			}
			seen[key.Value] = true
		}
	}
	var errs []error
	for _, child := range n.Content {
		errs = append(errs, p.checkUnique(child))
	}
	return errors.Join(errs...)
}

// Place finds a field of the document, as Object.Place does.
func (p *Parsed) Place(field string) Place { return p.place(field) }

// ObjectsIn reads v, which is the value of a field, as a manifest: an object or a List.
func (p *Parsed) ObjectsIn(v *doc.Value, field string) ([]*Object, error) {
	before := len(p.Objects)
	err := p.collect(v, field+".", nil)
	return slices.Clip(p.Objects[before:]), err
}
