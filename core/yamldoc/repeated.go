package yamldoc

import (
	"slices"

	"go.yaml.in/yaml/v3"
)

// RepeatedKeys returns the keys of a map that an earlier entry has too, however each is spelt. n may be any node, or nil.
// A key may override one that << brings.
func RepeatedKeys(n *yaml.Node) (repeated []*yaml.Node) {
	if n == nil || n.Kind != yaml.MappingNode {
		return nil
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(n.Content, 2) {
		key := pair[0]
		if key.Kind == yaml.AliasNode {
			key = key.Alias
		}
		v, err := scalar(key)
		if err != nil || key.Kind != yaml.ScalarNode || IsMerge(key) {
			continue
		}
		if seen[v.Text()] {
			repeated = append(repeated, pair[0])
		}
		seen[v.Text()] = true
	}
	return repeated
}

// AllRepeatedKeys is RepeatedKeys for every map in n, in the order of the text.
func AllRepeatedKeys(n *yaml.Node) (repeated []*yaml.Node) {
	var visit func(n *yaml.Node)
	visit = func(n *yaml.Node) {
		repeated = append(repeated, RepeatedKeys(n)...)
		for _, child := range n.Content {
			visit(child)
		}
	}
	if n != nil {
		visit(n)
	}
	slices.SortStableFunc(repeated, func(a, b *yaml.Node) int { return a.Line - b.Line })
	return repeated
}
