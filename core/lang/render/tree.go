package render

import (
	"cmp"
	"fmt"
	"strings"

	"dragnet/core/doc"
)

// tree is a value that was written as YAML rather than as a string. Its strings are templates, and
// stay strings.
type tree struct {
	// constant is set if there is no template below.
	constant *doc.Value
	text     *Text

	kind         doc.Kind
	keys, values []*tree
}

// CompileJSON compiles the JSON of a rule's value: a string as by CompileValue, and anything else as
// a value in which each string is a template. No JSON at all is an empty string.
func CompileJSON(data []byte) (*Value, error) {
	if len(data) == 0 {
		return CompileValue("")
	}
	source, err := doc.Parse(data)
	if err != nil {
		return nil, err
	}
	if source.Kind() == doc.String {
		return CompileValue(source.Text())
	}
	v := &Value{sameForItems: true}
	if v.tree, err = v.compileTree(source); err != nil {
		return nil, err
	}
	v.constant = v.tree.constant
	return v, nil
}

func (v *Value) compileTree(source *doc.Value) (*tree, error) {
	t := &tree{constant: source, kind: source.Kind()}
	if strings.Contains(source.Text(), "{{") {
		text, err := CompileText(source.Text())
		if err != nil {
			return nil, err
		}
		v.texts, v.sameForItems = append(v.texts, text), v.sameForItems && text.sameForItems
		return &tree{text: text}, nil
	}
	for i, m := range source.Members() {
		key, keyErr := v.compileTree(doc.NewString(m.Key))
		value, err := v.compileTree(m.Value)
		if err = cmp.Or(keyErr, err); err != nil {
			return nil, fmt.Errorf("%s: %w", cmp.Or(m.Key, fmt.Sprint("item ", i)), err)
		}
		if t.keys, t.values = append(t.keys, key), append(t.values, value); key.constant == nil || value.constant == nil {
			t.constant = nil
		}
	}
	if t.constant != nil {
		t.keys, t.values = nil, nil
	}
	return t, nil
}

func (t *tree) render(in *Input) (*doc.Value, error) {
	if t.constant != nil {
		return t.constant, nil
	}
	if t.text != nil {
		text, err := t.text.Render(in)
		return doc.NewString(text), err
	}
	members := make([]doc.Member, len(t.values))
	for i := range members {
		key, keyErr := t.keys[i].render(in)
		value, err := t.values[i].render(in)
		if err = cmp.Or(keyErr, err); err != nil {
			return nil, err
		}
		members[i] = doc.Member{Key: key.Text(), Value: value}
	}
	if t.kind == doc.List {
		return doc.ListOf(members), nil
	}
	return doc.NewObject(members...), nil
}
