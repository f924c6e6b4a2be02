package convert

import (
	"slices"
	"strings"

	"github.com/jmespath-community/go-jmespath/pkg/parsing"

	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
)

// jmesFunction translates a call. Its arguments are taken to be present, so that CEL fails where JMESPath has a type error.
type jmesFunction struct {
	arity     int
	translate func(t translator, args []value) value
}

// method makes a function that is a method of its first argument in CEL.
func method(name string, arity int, gives doc.Kind) jmesFunction {
	return jmesFunction{arity, func(_ translator, args []value) value {
		return typed(args[0].get.Method(name, mapped(args[1:], value.code)...), gives)
	}}
}

func giving(kind doc.Kind, arity int, code func(args []value) cel.Expr) jmesFunction {
	return jmesFunction{arity, func(_ translator, args []value) value { return typed(code(args), kind) }}
}

func arithmetic(op string) jmesFunction {
	return jmesFunction{2, func(t translator, a []value) value {
		if a[0].kind != doc.Number || a[1].kind != doc.Number {
			t.at.refuse("arithmetic is converted only for values that are known to be numbers, not for quantities or durations")
		}
		return typed(cel.Call("dyn", cel.Arithmetic(cel.Call("double", a[0].get), op, cel.Call("double", a[1].get))), doc.Number)
	}}
}

func textList(get cel.Expr) value {
	return value{get: get, kind: doc.List, item: func(get cel.Expr) value { return typed(get, doc.String) }}
}

var jmesFunctions = map[string]jmesFunction{
	"length":            giving(doc.Number, 1, func(a []value) cel.Expr { return cel.Call("size", a[0].get) }),
	"starts_with":       method("startsWith", 2, doc.Bool),
	"ends_with":         method("endsWith", 2, doc.Bool),
	"to_upper":          method("upperAscii", 1, doc.String),
	"to_lower":          method("lowerAscii", 1, doc.String),
	"replace_all":       method("replace", 3, doc.String),
	"replace":           method("replace", 4, doc.String),
	"max":               method("max", 1, doc.Absent),
	"min":               method("min", 1, doc.Absent),
	"join":              giving(doc.String, 2, func(a []value) cel.Expr { return a[1].get.Method("join", a[0].get) }),
	"regex_match":       giving(doc.Bool, 2, func(a []value) cel.Expr { return a[1].asText().Method("matches", a[0].get) }),
	"pattern_match":     giving(doc.Bool, 2, func(a []value) cel.Expr { return cel.Call("matchesGlob", a[1].get, a[0].get) }),
	"label_match":       giving(doc.Bool, 2, func(a []value) cel.Expr { return cel.Call("selectorMatches", a[0].get, a[1].get) }),
	"regex_replace_all": giving(doc.String, 3, func(a []value) cel.Expr { return cel.Call("regexReplace", a[1].get, a[0].get, a[2].get) }),
	"regex_replace_all_literal": giving(doc.String, 3, func(a []value) cel.Expr {
		replacement := a[2].get.Method("replace", cel.Text("$"), cel.Text("$$"))
		if a[2].constant != nil {
			replacement = cel.Text(strings.ReplaceAll(a[2].constant.Text(), "$", "$$"))
		}
		return cel.Call("regexReplace", a[1].get, a[0].get, replacement)
	}),
	"equal_fold": giving(doc.Bool, 2, func(a []value) cel.Expr {
		return cel.Compare(a[0].get.Method("lowerAscii"), "==", a[1].get.Method("lowerAscii"))
	}),
	"trim_prefix": giving(doc.String, 2, func(a []value) cel.Expr {
		return cel.If(a[0].get.Method("startsWith", a[1].get), a[0].get.Method("substring", cel.Call("size", a[1].get)), a[0].get)
	}),
	"truncate": giving(doc.String, 2, func(a []value) cel.Expr {
		return cel.If(cel.Compare(cel.Call("size", a[0].get), ">", a[1].get), a[0].get.Method("substring", cel.Name("0"), a[1].get), a[0].get)
	}),
	"add": arithmetic("+"), "subtract": arithmetic("-"), "multiply": arithmetic("*"), "divide": arithmetic("/"),

	"split": {2, func(_ translator, a []value) value { return textList(a[0].get.Method("split", a[1].get)) }},
	"sort": {1, func(_ translator, a []value) value {
		return value{get: a[0].get.Method("sort"), kind: doc.List, item: a[0].itemAt, plain: a[0].plain}
	}},
	"parse_json": {1, func(_ translator, a []value) value { return value{get: cel.Call("fromJson", a[0].get), nullable: true} }},
	"keys":       {1, translator.keys},
	"contains":   {2, translator.contains},
	"to_string":  {1, translator.toString},
	"to_number":  {1, translator.toNumber},
}

func (t translator) call(name string, arguments []parsing.ASTNode, current value) value {
	f, known := jmesFunctions[name]
	if !known && !slices.Contains([]string{"values", "to_array", "not_null"}, name) {
		t.at.refuse("the JMESPath function %s is not converted", name)
	}
	args := mapped(arguments, func(argument parsing.ASTNode) value { return t.translate(argument, current) })
	switch {
	case name == "values" && len(args) == 1:
		return t.valuesOf(args[0]).assumed()
	case name == "to_array" && len(args) == 1:
		return t.toArray(t.concrete(args[0]))
	case name == "not_null" && len(args) > 0:
		result := t.concrete(args[len(args)-1]).orNull()
		for _, arg := range slices.Backward(args[:len(args)-1]) {
			result = t.concrete(arg).or(cel.Call("dyn", result))
		}
		return value{get: result, nullable: true}
	case len(args) != f.arity || !known:
		t.at.refuse("the JMESPath function %s is not converted with %d arguments", name, len(args))
	}
	for i, arg := range args {
		if name != "length" || arg.kind != doc.List {
			t.concrete(arg)
		}
		args[i] = arg.assumed()
		if name == "contains" && i == 1 || name == "to_string" && !arg.mustExist {
			args[i] = arg // null is a value to these
		}
	}
	return f.translate(t, args)
}

func (t translator) keys(args []value) value {
	_, name := t.bind(value{key: "keys"})
	v := value{get: args[0].get.Macro("map", name, cel.Name(name)), kind: doc.List, plain: true, keysOf: args[0].get, key: "keys"}
	v.item = func(get cel.Expr) value { return value{get: get, kind: doc.String, plain: true} }
	return v
}

func (t translator) contains(args []value) value {
	subject, wanted := args[0], args[1]
	inText, inList := subject.get.Method("contains", wanted.get), cel.Compare(wanted.orNull(), "in", subject.get)
	switch {
	case !subject.keysOf.IsZero():
		return typed(cel.Compare(wanted.orNull(), "in", subject.keysOf), doc.Bool)
	case subject.kind == doc.List || !subject.isScalar() && wanted.kind != doc.String && wanted.kind != doc.Absent:
		return typed(inList, doc.Bool)
	case subject.isScalar():
		return typed(inText, doc.Bool)
	}
	return typed(cel.If(hasType(subject.get, "string"), inText, inList), doc.Bool)
}

func hasType(e cel.Expr, name string) cel.Expr {
	return cel.Compare(cel.Call("type", e), "==", cel.Name(name))
}

func (t translator) toString(args []value) value {
	v := args[0]
	if v.kind == doc.String && v.present().Is(cel.True) {
		return v
	}
	text := value{get: v.asText(), kind: doc.String, plain: v.plain}
	if v.isScalar() {
		text.template = v.asTemplate()
	}
	return text
}

func (t translator) toNumber(args []value) value {
	v := args[0]
	if v.kind == doc.Number {
		return v
	}
	number := typed(cel.Call("double", v.get), doc.Number)
	number.get = cel.Call("dyn", number.get) // so that it compares with an int
	number.guard = folded(v.asText().Method("matches", cel.Text(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)))
	return number
}

func (t translator) toArray(v value) value {
	switch {
	case v.kind == doc.List && v.present().Is(cel.True):
		return v
	case v.kind == doc.List:
		return value{get: cel.If(v.present(), cel.Call("dyn", v.get), cel.List(cel.Null)), kind: doc.List}
	case v.kind != doc.Absent || v.scalar:
		return listOf([]value{v}, cel.True)
	}
	return value{get: cel.Call("dyn", cel.List(v.orNull())).Method("flatten"), kind: doc.List}
}
