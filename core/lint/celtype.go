package lint

import (
	"fmt"
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"

	"dragnet/core/kube/schema"
)

var celType = Check{
	ID:       "cel-type",
	Summary:  "CEL uses a field in a way that its type does not allow, or reads object.syntheticRefs.",
	Hint:     "kubectl explain gives the type of a field; string(), int() and quantity() convert",
	Severity: Error,
	run: func(p *pass) {
		for _, f := range p.celFlaws {
			p.report(f.severity, f.site, f.hint, f.message)
		}
	},
}

// celFlaw is an error if the expression fails whenever it gets there, and a warning if only its answer is always the same.
type celFlaw struct {
	site
	severity      Severity
	message, hint string
}

// The forms that are one type to CEL.
var (
	textForms   = []schema.Form{schema.String, schema.Bytes, schema.Time, schema.Quantity, schema.IntOrString}
	numberForms = []schema.Form{schema.Int32, schema.Int64, schema.Float, schema.Quantity, schema.IntOrString}
	boolForms   = []schema.Form{schema.Bool}
	sizedForms  = slices.Concat(textForms, []schema.Form{schema.List, schema.Map, schema.Struct})
)

func formsOf(literal ast.Expr) (forms []schema.Form, name string) {
	switch literal.AsLiteral().(type) {
	case types.String:
		return textForms, "a string"
	case types.Int, types.Uint, types.Double:
		return numberForms, "a number"
	case types.Bool:
		return boolForms, "a bool"
	}
	return nil, ""
}

// checkTypes reports the operands of a call that fit it in none of the rule's kinds.
func (w celWalker) checkTypes(e ast.Expr, function string, args []ast.Expr, operands [][]place) {
	want := func(i int, forms []schema.Form, severity Severity, problem string) {
		fits := func(p place) bool { return p.form() == schema.Unknown || slices.Contains(forms, p.form()) }
		// What orValue or ?: gives may be its constant, of another type.
		mayDiffer := slices.Contains([]string{"orValue", operators.Conditional}, args[i].AsCall().FunctionName())
		if mayDiffer || args[i].AsSelect().Operand() != nil && args[i].AsSelect().Operand().AsIdent() == "variables" {
			severity = Warning
		}
		if forms != nil && len(operands[i]) > 0 && !slices.ContainsFunc(operands[i], fits) {
			at := operands[i][0]
			w.celFlaws = append(w.celFlaws, celFlaw{w.site(e, ""), severity, fmt.Sprintf("%s is %s, %s", at, at.form(), problem), ""})
		}
	}
	switch function {
	case operators.Equals, operators.NotEquals:
		for i := range args {
			forms, name := formsOf(args[1-i])
			want(i, forms, Warning, "and never equals "+name)
		}
	case operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals, operators.Add:
		for i := range args {
			forms, name := formsOf(args[1-i])
			want(i, forms, Error, "and does not go with "+name)
		}
	case operators.Subtract, operators.Multiply, operators.Divide, operators.Modulo, operators.Negate:
		for i := range args {
			want(i, numberForms, Error, "not a number")
		}
	case operators.LogicalAnd, operators.LogicalOr, operators.LogicalNot:
		for i := range args {
			want(i, boolForms, Error, "not a bool")
		}
	case operators.Conditional:
		want(0, boolForms, Error, "not a bool")
	case operators.In:
		want(1, []schema.Form{schema.List, schema.Map, schema.Struct}, Error, "and in takes a list or a map")
	case "size":
		want(0, sizedForms, Error, "and has no size")
	case "startsWith", "endsWith", "contains", "matches", "split", "lowerAscii", "upperAscii", "replace", "trim", "quantity":
		want(0, textForms, Error, "and "+function+" takes a string")
	}
}
