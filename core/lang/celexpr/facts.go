package celexpr

import (
	"regexp"
	"slices"
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"

	"dragnet/core/lang/eval"
)

// Reads returns, for each mention of a variable, its name and the constant fields that are selected from it.
// The caller must not change the result.
func (e *Expression) Reads() [][]string { return e.reads }

// Paths returns what the expression reads, as the paths from $ that a select would follow to the same values.
func (e *Expression) Paths() (paths [][]string) {
	for _, keys := range e.reads {
		switch ref, isRef := RefOf[keys[0]]; {
		case isRef:
			paths = append(paths, slices.Concat([]string{eval.RefsKey, ref}, keys[1:]))
		case keys[0] == Refs && keys[1] == Object:
			paths = append(paths, keys[2:])
		case keys[0] == Refs:
			paths = append(paths, slices.Concat([]string{eval.RefsKey}, keys[1:]))
		case keys[0] == Object:
			paths = append(paths, keys[1:])
		}
	}
	return paths
}

// ItemReads returns the fields that are selected from each mention of Item.
func (e *Expression) ItemReads() (reads [][]string) {
	for _, keys := range e.reads {
		if keys[0] == Item {
			reads = append(reads, keys[1:])
		}
	}
	return reads
}

// NeedsItem reports whether the expression mentions Item, and no macro gives that name to a variable of its own.
func (e *Expression) NeedsItem() bool { return e.ItemReads() != nil && !e.bindsItem }

func readsOf(root ast.NavigableExpr) (reads [][]string) {
	for _, mention := range ast.MatchDescendants(root, ast.KindMatcher(ast.IdentKind)) {
		if !slices.Contains(variables, mention.AsIdent()) || isLocal(mention) {
			continue
		}
		keys := []string{mention.AsIdent()}
		for parent, ok := mention.Parent(); ok; parent, ok = parent.Parent() {
			_, key, isField := asField(parent)
			if !isField {
				break
			}
			keys = append(keys, key)
		}
		reads = append(reads, keys)
	}
	return reads
}

// isLocal reports whether a name is that of a macro's own variable.
func isLocal(mention ast.NavigableExpr) bool {
	child := mention
	for parent, ok := child.Parent(); ok; parent, ok = child.Parent() {
		if parent.Kind() == ast.ComprehensionKind {
			loop := parent.AsComprehension()
			inBody := child.ID() != loop.IterRange().ID() && child.ID() != loop.AccuInit().ID()
			if inBody && slices.Contains([]string{loop.IterVar(), loop.IterVar2(), loop.AccuVar()}, mention.AsIdent()) {
				return true
			}
		}
		child = parent
	}
	return false
}

func bindsItem(root ast.NavigableExpr) bool {
	return slices.ContainsFunc(ast.MatchDescendants(root, ast.KindMatcher(ast.ComprehensionKind)), func(e ast.NavigableExpr) bool {
		return e.AsComprehension().IterVar() == Item || e.AsComprehension().IterVar2() == Item
	})
}

// asField recognises a.b, a.?b, a["b"] and a[?"b"].
func asField(e ast.Expr) (operand ast.Expr, key string, ok bool) {
	if e.Kind() == ast.SelectKind {
		return e.AsSelect().Operand(), e.AsSelect().FieldName(), true
	}
	switch function, args := asCall(e); function {
	case operators.OptSelect, operators.Index, operators.OptIndex:
		key, ok = asString(args[1])
		return args[0], key, ok
	}
	return nil, "", false
}

// asCall returns the function of a call, or "". The target of a method is its first argument.
func asCall(e ast.Expr) (function string, args []ast.Expr) {
	if e.Kind() != ast.CallKind {
		return "", nil
	}
	call := e.AsCall()
	if call.IsMemberFunction() {
		return call.FunctionName(), append([]ast.Expr{call.Target()}, call.Args()...)
	}
	return call.FunctionName(), call.Args()
}

func asString(e ast.Expr) (string, bool) {
	literal, ok := e.AsLiteral().(types.String)
	return string(literal), ok
}

// pathOf returns a chain of fields from a variable, such as "object.kind", or "".
func pathOf(e ast.Expr) string {
	if operand, key, ok := asField(e); ok {
		return pathOf(operand) + "." + key
	}
	return e.AsIdent()
}

// Condition says that a field is one of Values or matches one of Patterns.
type Condition struct {
	// Field is "kind" or "apiVersion".
	Field            string
	Values, Patterns []string
}

// typePaths holds the ways to write each field that gives the type of a request's object.
var typePaths = map[string][]string{
	"kind":       {"object.kind", "oldObject.kind", "request.kind.kind"},
	"apiVersion": {"object.apiVersion", "oldObject.apiVersion"},
}

// TypeConditions returns what must hold of the object's kind and apiVersion for the expression to give result.
func (e *Expression) TypeConditions(result bool) []Condition {
	if result {
		return e.whenTrue
	}
	return e.whenFalse
}

func typeConditions(root ast.Expr, result bool) (conditions []Condition) {
	for _, field := range []string{"kind", "apiVersion"} {
		if c := implied(root, result, typePaths[field]); c != nil && len(c.Values)+len(c.Patterns) > 0 {
			conditions = append(conditions, Condition{field, c.Values, c.Patterns})
		}
	}
	return conditions
}

// implied returns what must hold of a field for e to give result. It returns nil if the field may be anything.
func implied(e ast.Expr, result bool, paths []string) *Condition {
	if e.AsLiteral() == types.Bool(!result) {
		return &Condition{}
	}
	switch function, args := asCall(e); function {
	case operators.LogicalNot:
		return implied(args[0], !result, paths)
	case operators.LogicalAnd, operators.LogicalOr:
		left, right := implied(args[0], result, paths), implied(args[1], result, paths)
		if (function == operators.LogicalAnd) == result {
			return both(left, right)
		}
		return either(left, right)
	case operators.Conditional:
		return either(
			both(implied(args[0], true, paths), implied(args[1], result, paths)),
			both(implied(args[0], false, paths), implied(args[2], result, paths)),
		)
	case operators.NotEquals:
		if !result {
			return compared(operators.Equals, args, paths)
		}
	default:
		if result && len(args) == 2 {
			return compared(function, args, paths)
		}
	}
	return nil
}

// both may give more than both conditions allow, but never less.
func both(a, b *Condition) *Condition {
	if a == nil || b != nil && b.Patterns == nil && (a.Patterns != nil || len(b.Values) < len(a.Values)) {
		return b
	}
	return a
}

func either(a, b *Condition) *Condition {
	if a == nil || b == nil {
		return nil
	}
	return &Condition{Values: slices.Concat(a.Values, b.Values), Patterns: slices.Concat(a.Patterns, b.Patterns)}
}

// compared returns what a true test of the field against constants says of it.
func compared(function string, args []ast.Expr, paths []string) *Condition {
	subject, other := args[0], args[1]
	if function == operators.Equals && subject.Kind() == ast.LiteralKind {
		subject, other = other, subject
	}
	if !slices.Contains(paths, pathOf(subject)) {
		return nil
	}
	if function == operators.In && other.Kind() == ast.ListKind {
		c := &Condition{}
		for _, element := range other.AsList().Elements() {
			value, isString := asString(element)
			if !isString {
				return nil
			}
			c.Values = append(c.Values, value)
		}
		return c
	}
	constant, isString := asString(other)
	switch {
	case !isString:
		return nil
	case function == operators.Equals:
		return &Condition{Values: []string{constant}}
	case function == "matches":
		return &Condition{Patterns: []string{constant}}
	case function == "startsWith":
		return &Condition{Patterns: []string{"^" + regexp.QuoteMeta(constant)}}
	case function == "endsWith":
		return &Condition{Patterns: []string{regexp.QuoteMeta(constant) + "$"}}
	case function == "contains":
		return &Condition{Patterns: []string{regexp.QuoteMeta(constant)}}
	}
	return nil
}

// Pattern returns one pattern for the values and the patterns together.
func (c Condition) Pattern() string {
	var alternatives []string
	for _, value := range c.Values {
		alternatives = append(alternatives, "^"+regexp.QuoteMeta(value)+"$")
	}
	for _, source := range c.Patterns {
		alternatives = append(alternatives, "(?:"+source+")")
	}
	return strings.Join(alternatives, "|")
}
