package complete

import (
	"cmp"
	"maps"

	"dragnet/core/doc"
	"dragnet/core/kube/schema"
	"dragnet/core/lang/eval"
	"dragnet/core/lint"
)

// scope is what the expression at the cursor can read.
type scope struct {
	// object is without the synthetic references, and root with them.
	object, root, refs node
	// item is the result of the operation's select, or else the item of forEach.
	item node
	// quote is for keys in brackets. It is not the one of the YAML around them.
	quote string
}

func newScope(c cursor, object *doc.Value) *scope {
	s := &scope{object: nodeOf(object, typeOf(object)), quote: `"`}
	if c.quote == `"` {
		s.quote = "'"
	}
	spec := c.rule.Get("spec")
	s.refs.named = map[string]node{
		eval.Namespace: {typ: schema.Of("v1", "Namespace")}, eval.Node: {typ: schema.Of("v1", "Node")},
		eval.Request: {typ: lint.RequestType()}, eval.OldObject: s.object, eval.Authored: s.object,
		eval.Params: nodeOf(spec.Get("params"), nil),
	}
	maps.Copy(s.refs.named, views(object))
	maps.Copy(s.refs.named, declared(spec))
	s.root = s.object
	s.root.named = map[string]node{eval.RefsKey: s.refs}

	forEach := spec.Get("forEach").Text()
	s.item = s.resultsOf(cmp.Or(c.operation().Get("select").Text(), forEach))
	if forEach != "" && s.item.isList() {
		s.item = s.item.child(anyItem)
	}
	return s
}

func typeOf(object *doc.Value) *schema.Type {
	return schema.Of(object.Get("apiVersion").Text(), object.Get("kind").Text())
}

func views(object *doc.Value) map[string]node {
	context, pod := eval.Context{Object: object}, schema.Of("v1", "Pod")
	return map[string]node{
		eval.PodMetadata: nodeOf(context.Ref(eval.PodMetadata), pod.Child("metadata")),
		eval.PodSpec:     nodeOf(context.Ref(eval.PodSpec), pod.Child("spec")),
		eval.Containers:  nodeOf(context.Ref(eval.Containers), pod.Child("spec").Child("containers")),
	}
}

// declared returns the rule's own lookups and variables.
func declared(spec *doc.Value) map[string]node {
	refs, variables := map[string]node{}, map[string]node{}
	for _, lookup := range spec.Get("refs").Members() {
		found := node{typ: typeOf(lookup.Value)}
		if lookup.Value.Get("name") == nil {
			found = node{named: map[string]node{anyItem: found}}
		}
		refs[lookup.Value.Get("as").Text()] = found
	}
	for _, variable := range spec.Get("variables").Members() {
		variables[variable.Value.Get("name").Text()] = node{}
		refs[eval.Variables] = node{named: variables}
	}
	return refs
}
