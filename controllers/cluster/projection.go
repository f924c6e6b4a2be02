package cluster

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/rule"
)

// projection is what a cache keeps for its lookups: some fields of each object, and an index for each where.
// It is immutable.
type projection struct {
	fields  doc.Fields
	indexes map[rule.IndexID]*rule.Where
}

// indexKey is a key of an object in one index.
type indexKey struct {
	index rule.IndexID
	key   string
}

func newProjection(lookups sets.Set[*rule.Lookup]) *projection {
	p := &projection{indexes: map[rule.IndexID]*rule.Where{}}
	for lookup := range lookups {
		for _, path := range lookup.Reads {
			p.fields.Add(path)
		}
		if lookup.Where != nil {
			p.indexes[lookup.Where.IndexID] = lookup.Where
		}
	}
	return p
}

// answers reports whether all that a lookup needs is kept. Without a lookup, nothing is needed.
func (p *projection) answers(lookup *rule.Lookup) bool {
	if lookup == nil {
		return true
	}
	lacks := func(path []string) bool { return !p.fields.Has(path) }
	return !slices.ContainsFunc(lookup.Reads, lacks) && (lookup.Where == nil || p.indexes[lookup.Where.IndexID] != nil)
}

// parsers leave all but the metadata as text, so that what no rule reads is never parsed.
var parsers = sync.Pool{New: func() any {
	return &doc.Parser{Defer: func(parent, key string) bool { return key == "managedFields" || parent == "" && key != "metadata" }}
}}

// decode keeps no part of data. With a nil projection it keeps the whole object.
func (p *projection) decode(data []byte, itemType metav1.TypeMeta) (*Object, error) {
	if p == nil {
		return decodeItem(data, itemType)
	}
	parser := parsers.Get().(*doc.Parser)
	defer parsers.Put(parser)
	whole, err := parser.Parse(data)
	if err != nil {
		return nil, err
	}
	whole = WithType(whole, itemType)
	text := func(path ...string) string { return strings.Clone(whole.Get(path...).Text()) }
	o := &Object{}
	o.Namespace, o.Name, o.ResourceVersion = text("metadata", "namespace"), text("metadata", "name"), text("metadata", "resourceVersion")
	for _, path := range kube.IdentityPaths {
		o.Value = o.Value.WithPath(path, doc.NewString(text(path...)))
	}
	kept := kube.WithoutBookkeeping(p.fields.Pick(whole))
	for id, where := range p.indexes {
		for _, key := range where.KeysOf(kept) {
			o.keys = append(o.keys, indexKey{id, key})
		}
	}
	// As text an object takes a sixth of the memory, and a lookup by name reads few of them.
	sorted := bytes.Clone(kept.AppendSortedJSON(nil))
	o.reference = sync.OnceValues(func() (*doc.Value, error) {
		value, err := doc.Parse(sorted)
		if err != nil {
			return nil, fmt.Errorf("an object that it finds is %w", err)
		}
		return value, nil
	})
	return o, nil
}
