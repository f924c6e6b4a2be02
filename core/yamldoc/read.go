// Package yamldoc converts between YAML and documents, reading scalars as kubectl does.
//
// It needs version 3 of the YAML library, which has the grammar of kubectl's parser. Version 4 refuses
// [kubectl, apply, -f, -], and reads [a:, b] as a map and a string.
package yamldoc

import (
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"dragnet/core/doc"
)

// maxAliased bounds the bytes that aliases may add to a document, as a few lines of them can
// describe gigabytes. It is several times the largest object that the API server accepts.
const maxAliased = 16 << 20

// Parse reads the first document of a YAML text. An empty text is null.
func Parse(text string) (*doc.Value, error) {
	var node yaml.Node
	if err := yaml.Unmarshal([]byte(text), &node); err != nil {
		return nil, err
	}
	return FromSnippet(&node, len(text))
}

// FromSnippet is FromNode for a short text, of which there may be thousands in a request.
// What its aliases may add is in proportion to its size in bytes.
func FromSnippet(n *yaml.Node, size int) (*doc.Value, error) {
	r := reader{limit: min(4<<10+50*size, maxAliased)}
	return r.value(n, doc.MaxDepth)
}

// FromNode converts a parsed document, resolving aliases and << merges.
func FromNode(n *yaml.Node) (*doc.Value, error) {
	r := reader{limit: maxAliased}
	return r.value(n, doc.MaxDepth)
}

type reader struct {
	inAlias        int // the number of aliases that are being expanded
	aliased, limit int // the bytes that aliases have added, and may add
}

func errorAt(n *yaml.Node, err error) error { return fmt.Errorf("line %d: %w", n.Line, err) }

func (r *reader) value(n *yaml.Node, levels int) (*doc.Value, error) {
	if levels < 0 {
		return nil, errorAt(n, doc.ErrTooDeep)
	}
	if r.inAlias > 0 {
		const overhead = 64 // about the memory of a value
		r.aliased += overhead + len(n.Value)
		if r.aliased > r.limit {
			return nil, errorAt(n, fmt.Errorf("aliases expand to more than %d KiB", r.limit>>10))
		}
	}
	switch n.Kind {
	case yaml.DocumentNode:
		return r.value(n.Content[0], levels)
	case yaml.AliasNode:
		r.inAlias++
		defer func() { r.inAlias-- }()
		return r.value(n.Alias, levels)
	case yaml.SequenceNode:
		items := make([]doc.Member, len(n.Content))
		for i, item := range n.Content {
			v, err := r.value(item, levels-1)
			if err != nil {
				return nil, err
			}
			items[i].Value = v
		}
		return doc.ListOf(items), nil
	case yaml.MappingNode:
		return r.mapping(n, levels)
	default:
		return scalar(n)
	}
}

func scalar(n *yaml.Node) (*doc.Value, error) {
	if n.Style == 0 {
		return Plain(n.Value), nil
	}
	switch n.Tag {
	case "!!int", "!!float", "!!bool", "!!null":
		return Plain(n.Value), nil
	case "!!binary":
		data, err := base64.StdEncoding.DecodeString(n.Value)
		if err != nil {
			return nil, errorAt(n, errors.New("!!binary holds invalid base64"))
		}
		return doc.NewString(strings.ToValidUTF8(string(data), "\uFFFD")), nil
	default:
		return doc.NewString(n.Value), nil
	}
}

// IsMerge reports whether key is the << of a merge.
func IsMerge(key *yaml.Node) bool { return key.Kind == yaml.ScalarNode && key.Tag == "!!merge" }

// mapping lets later entries override earlier ones, merged or not, as kubectl does.
func (r *reader) mapping(n *yaml.Node, levels int) (*doc.Value, error) {
	members := make([]doc.Member, 0, len(n.Content)/2)
	for i := 0; i < len(n.Content); i += 2 {
		v, err := r.value(n.Content[i+1], levels-1)
		if err != nil {
			return nil, err
		}
		if IsMerge(n.Content[i]) {
			members, err = merge(members, v)
			if err != nil {
				return nil, errorAt(n.Content[i], err)
			}
			continue
		}
		key, err := r.value(n.Content[i], levels-1)
		if err != nil {
			return nil, err
		}
		if !key.IsSet() || key.IsContainer() {
			return nil, errorAt(n.Content[i], fmt.Errorf("a key must be text, not %s", key.Kind()))
		}
		members = append(members, doc.Member{Key: key.Text(), Value: v})
	}
	return doc.NewObject(members...), nil
}

func merge(members []doc.Member, source *doc.Value) ([]doc.Member, error) {
	if source.Kind() != doc.List {
		source = doc.NewList(source)
	}
	// Of several maps, the first takes precedence.
	for i := source.Len() - 1; i >= 0; i-- {
		if source.At(i).Kind() != doc.Object {
			return nil, errors.New("<< takes a map or a list of maps")
		}
		members = append(members, source.At(i).Members()...)
	}
	return members, nil
}
