package render

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"text/template/parse"

	"dragnet/core/doc"
	"dragnet/core/lang/eval"
)

// Most templates are text and actions that print a field or the result of a function. Those run as closures, without the
// reflection of text/template and without a copy of .Target. A closure panics on whatever is unusual, and on every error of a
// function. text/template then runs the whole template. A property test holds the two to one answer.

// operand gives a value as text/template would pass it to a function. A missing one is nil.
type operand func(x *executor, in *Input) any

var errDeclined = errors.New("left to text/template")

// directParts returns the output of a template in parts, or nil if it has more than text and simple actions.
func directParts(tree *parse.Tree) (parts []operand) {
	for _, node := range tree.Root.Nodes {
		var part operand
		switch n := node.(type) {
		case *parse.TextNode:
			part = literal(string(n.Text))
		case *parse.ActionNode:
			part = operandOf(n.Pipe)
		}
		if part == nil {
			return nil
		}
		parts = append(parts, part)
	}
	return parts
}

// runDirectly reports false if text/template has to run the template after all.
func (x *executor) runDirectly(in *Input) (done bool) {
	defer func() {
		if recover() != nil && x.failure == nil {
			x.out, x.placeholders = x.out[:0], x.placeholders[:0]
		}
		done = done || x.failure != nil
	}()
	for _, part := range x.program.direct {
		text := part(x, in).(string)
		if x.makeRoom(len(text)) {
			x.out = append(x.out, text...)
		}
	}
	return x.program.direct != nil
}

func literal(v any) operand {
	return func(*executor, *Input) any { return v }
}

// operandOf returns nil for what only text/template can evaluate.
func operandOf(node parse.Node) operand {
	switch n := node.(type) {
	case *parse.StringNode:
		return literal(n.Text)
	case *parse.NumberNode:
		if number, err := strconv.Atoi(n.Text); err == nil && int64(number) == n.Int64 {
			return literal(number)
		}
	case *parse.FieldNode:
		return field(n.Ident)
	case *parse.VariableNode:
		if n.Ident[0] == "$" && len(n.Ident) > 1 {
			return field(n.Ident[1:])
		}
	case *parse.PipeNode:
		if len(n.Decl) == 0 {
			return pipeline(n.Cmds)
		}
	}
	return nil
}

// field reads a path from the dot.
func field(path []string) operand {
	switch root, keys := path[0], path[1:]; {
	case root == "Namespace" && len(keys) == 0:
		return func(_ *executor, in *Input) any { return in.Context.Namespace }
	case root == "SelectKeyParts" && len(keys) == 0:
		return func(_ *executor, in *Input) any { return keyParts(in.Item) }
	case root == "SelectedItem":
		return func(x *executor, in *Input) any { return x.below(cmp.Or(in.Item.Value, doc.NewNull()), keys) }
	case root != "Target" || len(keys) == 0:
	case keys[0] != eval.RefsKey:
		return func(x *executor, in *Input) any { return x.below(cmp.Or(in.Context.Object, doc.NewNull()), keys) }
	case len(keys) > 1 && keys[1] != eval.Variables: // those are built anew at each read
		return func(x *executor, in *Input) any { return x.below(in.Context.Ref(keys[1]), keys[2:]) }
	}
	return nil
}

// maxDirectCopy bounds the values in a map or list that a closure copies, as it does so at each use. text/template gets one
// copy for all uses, and for all items.
const maxDirectCopy = 32

// below returns a copy of what keys lead to from v.
func (x *executor) below(v *doc.Value, keys []string) any {
	for _, key := range keys {
		if v != nil && v.Kind() != doc.Object {
			panic(errDeclined)
		}
		v = v.Get(key)
	}
	if v.Count() > maxDirectCopy {
		panic(errDeclined)
	}
	return x.copy(v, &usage{all: true})
}

// pipeline compiles the last command, whose final argument is the result of those before it.
func pipeline(commands []*parse.CommandNode) operand {
	earlier, words := commands[:len(commands)-1], commands[len(commands)-1].Args
	name, isCall := words[0].(*parse.IdentifierNode)
	if !isCall && len(earlier) == 0 && len(words) == 1 {
		return operandOf(words[0])
	}
	var args []operand
	for _, word := range words[1:] {
		args = append(args, operandOf(word))
	}
	if len(earlier) > 0 {
		args = append(args, pipeline(earlier))
	}
	if !isCall || slices.ContainsFunc(args, func(arg operand) bool { return arg == nil }) {
		return nil
	}
	return callOf(name.Ident, args)
}

func callOf(name string, args []operand) operand {
	switch name {
	case fnPrint:
		return func(x *executor, in *Input) any { return x.print(args[0](x, in).(string), args[1](x, in)) }
	case fnSyntax:
		return func(x *executor, in *Input) any {
			return x.printSyntax(format(args[0](x, in).(int)), args[1](x, in).(string), args[2](x, in))
		}
	}
	f := funcMap()[name]
	call := withoutReflection(f.plain, len(args))
	if call == nil {
		return nil
	}
	return func(x *executor, in *Input) any {
		values := make([]any, len(args))
		for i, arg := range args {
			values[i] = arg(x, in)
		}
		f.charge(x, values...)
		if f.prints {
			withoutExponents(values)
		}
		result, err := call(values)
		if err != nil {
			panic(err)
		}
		return result
	}
}

// withoutReflection adapts a function of one of the common signatures that takes so many arguments. Else it returns nil.
func withoutReflection(function any, count int) (call func(args []any) (any, error)) {
	least, most := 1, 1
	switch f := function.(type) {
	case func(string) string:
		call = func(a []any) (any, error) { return f(a[0].(string)), nil }
	case func(any) string:
		call = func(a []any) (any, error) { return f(a[0]), nil }
	case func(any) (any, error):
		call = func(a []any) (any, error) { return f(a[0]) }
	case func(string, string) string:
		least, most = 2, 2
		call = func(a []any) (any, error) { return f(a[0].(string), a[1].(string)), nil }
	case func(string, any) string:
		least, most = 2, 2
		call = func(a []any) (any, error) { return f(a[0].(string), a[1]), nil }
	case func(any, any) (any, error):
		least, most = 2, 2
		call = func(a []any) (any, error) { return f(a[0], a[1]) }
	case func(...any) string:
		most = count
		call = func(a []any) (any, error) { return f(a...), nil }
	case func(any, ...any) any:
		most = count
		call = func(a []any) (any, error) { return f(a[0], a[1:]...), nil }
	case func(any, ...any) (any, error):
		most = count
		call = func(a []any) (any, error) { return f(a[0], a[1:]...) }
	}
	if count < least || count > most {
		return nil
	}
	return call
}
