package complete

import (
	"regexp"
	"slices"
	"strings"

	"dragnet/core/lang/celexpr"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/render"
)

// The methods in this file take an expression up to the word at the cursor.

// stringLiteral matches those that are closed.
var stringLiteral = regexp.MustCompile(`"(\\.|[^"\\])*"|'(\\.|[^'\\])*'`)

func inString(text string) bool {
	return strings.ContainsAny(stringLiteral.ReplaceAllString(text, ""), `"'`)
}

func (s *scope) inSelect(text string) []Option {
	if inString(text) {
		return nil
	}
	if parent, found := strings.CutSuffix(text, "."); found {
		return s.resultsOf(parent).keyOptions(s.dotOrBrackets)
	}
	if strings.HasSuffix(text, "$") || strings.HasSuffix(text, "@") {
		return nil
	}
	return append([]Option{{Label: "$", Insert: "$.", Detail: "the object", Likely: true}}, selectFunctions()...)
}

// resultsOf returns where the path at the end of a select leads.
func (s *scope) resultsOf(text string) node {
	p := pathAtEnd(text)
	switch filter := openBracket(p.before); {
	case p.root == "":
		return node{}
	case p.root == "$":
		return s.root.follow(p.keys)
	case p.root != "@":
		return s.object.child(p.root).follow(p.keys)
	case filter >= 0:
		return s.resultsOf(p.before[:filter]).child(anyItem).follow(p.keys)
	}
	return s.item.follow(p.keys)
}

func (s *scope) inTemplate(text string) []Option {
	action := text[strings.LastIndex(text, "{{"):]
	if inString(action) {
		return nil
	}
	parent, found := strings.CutSuffix(action, ".")
	if !found {
		return templateFunctions()
	}
	input := node{named: map[string]node{}}
	for _, name := range render.InputNames() {
		input.named[name] = node{}
	}
	input.named["Target"], input.named["SelectedItem"] = s.root, s.item
	if p := pathAtEnd(parent); p.root == "$" || p.root == "" && !strings.HasSuffix(p.before, ")") {
		return input.follow(p.keys).keyOptions(afterDot)
	}
	return nil
}

func (s *scope) inCEL(text string) []Option {
	if inString(text) {
		return nil
	}
	parent, found := strings.CutSuffix(text, ".")
	if !found {
		return append(s.celNames().keyOptions(afterDot), celFunctions()...)
	}
	if keys := s.celValue(parent).keyOptions(s.dotOrBrackets); keys != nil {
		return keys
	}
	return celMethods()
}

func (s *scope) celNames() node {
	refs := s.refs.named
	return node{named: map[string]node{
		celexpr.Object: s.object, celexpr.OldObject: s.object, celexpr.Item: s.item, celexpr.Refs: s.refs,
		celexpr.Request: refs[eval.Request], celexpr.NamespaceObject: refs[eval.Namespace],
		celexpr.Params: refs[eval.Params], celexpr.Variables: refs[eval.Variables],
	}}
}

// celValue returns where the path at the end of an expression leads. It may begin with the variable of a macro, as in all(c, c.name).
func (s *scope) celValue(text string) node {
	p := pathAtEnd(text)
	macro := strings.LastIndex(p.before, "("+p.root+",")
	if macro < 0 {
		return s.celNames().child(p.root).follow(p.keys)
	}
	list := strings.TrimSuffix(strings.TrimRightFunc(p.before[:macro], isInName), ".")
	return s.celValue(list).child(anyItem).follow(p.keys)
}

// inPointer takes the whole path of an operation.
func (s *scope) inPointer(text string) (typed string, options []Option) {
	keys := strings.Split(text, "/")
	if len(keys) == 1 {
		return text, []Option{{Label: "/", Insert: "/", Detail: "the object"}, {Label: "./", Insert: "./", Detail: "the selected item"}}
	}
	from := map[string]node{"": s.object, ".": s.item}[keys[0]]
	typed, keys = keys[len(keys)-1], slices.Clone(keys[1:len(keys)-1])
	for i, key := range keys {
		keys[i] = strings.NewReplacer("~1", "/", "~0", "~").Replace(key)
	}
	parent := from.follow(keys)
	if parent.isList() {
		return typed, []Option{
			{Label: "0", Insert: "0", Detail: "the first item"}, {Label: "-", Insert: "-", Detail: "a new last item"},
			{Label: "#0", Insert: "#0", Detail: "the index that the select has taken"},
		}
	}
	return typed, parent.keyOptions(func(key string) string { return strings.ReplaceAll(plainText.FindString(key), "/", "~1") })
}
