package render

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"dragnet/core/doc"
	"dragnet/core/kube/schema"
)

// In a manifest that is written as YAML, a template has to stand in a string. Where that string is one action, and its field
// takes no text, it stands for the value of the action. So a selector or a number can be copied whole.

var (
	oneAction = regexp.MustCompile(`(?s)^\s*\{\{-?\s*(.*?)\s*-?\}\}\s*$`)
	// encodingCall is how people say that they mean the value. It is left out, as the value is encoded in any case.
	encodingCall = regexp.MustCompile(`(?s)^to(?:Json|Yaml)\s+([^|]*)$|^(.*?)\s*\|\s*to(?:Json|Yaml)$`)

	errNothingToCopy = errors.New("the value to copy is missing or null; give it a default")
)

// CompileManifest is CompileJSON for the manifest of an object, into which values can be copied whole.
func CompileManifest(data []byte) (*Value, error) {
	source, err := doc.Parse(data)
	if err != nil || source.Kind() != doc.Object {
		return CompileJSON(data)
	}
	v := &Value{}
	v.root, err = v.compileField(source, schema.Of(source.Get("apiVersion").Text(), source.Get("kind").Text()))
	return v, err
}

func (v *Value) compileField(source *doc.Value, t *schema.Type) (*node, error) {
	if source.IsContainer() {
		return containerNode(source, func(i int, m doc.Member) (entry, error) {
			key, keyErr := v.compileStrings(doc.NewString(m.Key))
			value, err := v.compileField(m.Value, t.Child(m.Key))
			if err := cmp.Or(keyErr, err); err != nil {
				return entry{}, fmt.Errorf("%s: %w", cmp.Or(m.Key, fmt.Sprint("item ", i)), err)
			}
			return entry{key: key, value: value}, nil
		})
	}
	n, err := v.compileStrings(source)
	if err != nil || n.template == nil {
		return n, err
	}
	switch form := t.Form(); form {
	case schema.String, schema.Bytes, schema.Time, schema.Quantity:
	case schema.Unknown:
		// The field may take text, so only a map or list that would otherwise be printed as map[a:b] is copied.
		if pipeline := pipelineOf(source.Text()); !n.template.outline.MayVary() && !encodingCall.MatchString(pipeline) {
			n.asJSON = compileAsJSON(pipeline)
		}
	default:
		n.asJSON = compileAsJSON(encodingCall.ReplaceAllString(pipelineOf(source.Text()), "$1$2"))
		n.neverFits = n.asJSON == nil && form != schema.IntOrString
		if n.asJSON != nil {
			n.template = nil
		}
	}
	return n, nil
}

// pipelineOf returns what is inside a template of one action, or "".
func pipelineOf(template string) string {
	if found := oneAction.FindStringSubmatch(template); found != nil && strings.Count(template, "{{") == 1 {
		return found[1]
	}
	return ""
}

// compileAsJSON returns nil unless pipeline is one that has a value.
func compileAsJSON(pipeline string) *Text {
	text, err := CompileText("{{ toJson (" + pipeline + ") }}")
	if err != nil {
		return nil
	}
	return text
}

// copyValue fills a node that has asJSON.
func (n *node) copyValue(in *Input) (*doc.Value, error) {
	text, err := n.asJSON.Render(in)
	var value *doc.Value
	if err == nil && in.Context.Budget.Spend(len(text)/2) {
		value, err = doc.Parse([]byte(text))
	}
	switch {
	case n.template != nil && !value.IsContainer():
		text, err = n.template.Render(in)
		return doc.NewString(text), err
	case err == nil && !value.IsSet():
		return nil, cmp.Or(in.Context.Budget.Err(), errNothingToCopy)
	}
	return value, err
}
