package lint

import (
	"fmt"
	"maps"
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"

	"dragnet/core/kube/schema"
	"dragnet/core/lang/celexpr"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/selector"
)

// celWalker follows the paths of a CEL expression through the schemas of a rule's kinds. Where it returns no
// places, nothing is known of a value.
type celWalker struct {
	*subject
	field  string
	source *ast.SourceInfo
	text   []rune
	// locals holds item and the variables of macros.
	locals map[string][]place
}

// addCEL returns the places of what an expression gives. e may be nil.
func (s *subject) addCEL(field string, e *celexpr.Expression, item []place) []place {
	if e == nil || !s.affords(len(e.String())/10) {
		return nil
	}
	tree := e.Parse()
	w := celWalker{s, field, tree.SourceInfo(), []rune(e.String()), map[string][]place{celexpr.Item: item}}
	return w.walk(tree.Expr())
}

func (w celWalker) site(e ast.Expr, text string) site {
	offsets, _ := w.source.GetOffsetRange(e.ID())
	start := min(max(int(offsets.Start), 0), len(w.text))
	return site{w.field, Mark{Offset: len(string(w.text[:start])), Text: text}}
}

func (w celWalker) walk(e ast.Expr) []place {
	switch e.Kind() {
	case ast.IdentKind:
		return w.ident(e.AsIdent())
	case ast.SelectKind:
		places := w.member(e, e.AsSelect().Operand(), e.AsSelect().FieldName())
		if !e.AsSelect().IsTestOnly() {
			return places
		}
	case ast.CallKind:
		return w.call(e)
	case ast.ComprehensionKind:
		return w.loop(e.AsComprehension())
	case ast.ListKind:
		for _, element := range e.AsList().Elements() {
			w.walk(element)
		}
	case ast.MapKind:
		for _, entry := range e.AsMap().Entries() {
			w.walk(entry.AsMapEntry().Key())
			w.walk(entry.AsMapEntry().Value())
		}
	case ast.StructKind:
		for _, field := range e.AsStruct().Fields() {
			w.walk(field.AsStructField().Value())
		}
	}
	return nil
}

func (w celWalker) ident(name string) []place {
	if places, isLocal := w.locals[name]; isLocal {
		return places
	}
	if name == celexpr.Object {
		return w.top("")
	}
	if ref, isRef := celexpr.RefOf[name]; isRef {
		return w.ref(ref)
	}
	return nil
}

// member follows a key of operand, which e selects.
func (w celWalker) member(e, operand ast.Expr, key string) []place {
	if _, isLocal := w.locals[operand.AsIdent()]; !isLocal {
		switch operand.AsIdent() {
		case celexpr.Variables:
			return w.variables[key]
		case celexpr.Refs:
			if key == celexpr.Object {
				return w.top("")
			}
			return w.ref(key)
		case celexpr.Object, celexpr.OldObject:
			if key == eval.RefsKey {
				w.celFlaws = append(w.celFlaws, celFlaw{w.site(e, key), Error, "in CEL, the object has no syntheticRefs",
					"write refs.NAME for a lookup or a view, as in refs.containers"})
				return nil
			}
		}
	}
	places, misses := w.follow(w.walk(operand), []selector.Step{{Keys: []selector.Name{{Text: key}}}}, 0)
	for _, m := range misses {
		w.misses = append(w.misses, siteMiss{site: w.site(e, key), miss: m})
	}
	return places
}

func (w celWalker) call(e ast.Expr) []place {
	function, args := e.AsCall().FunctionName(), e.AsCall().Args()
	if e.AsCall().IsMemberFunction() {
		args = slices.Concat([]ast.Expr{e.AsCall().Target()}, args)
	}
	selects := function == operators.OptSelect || function == operators.Index || function == operators.OptIndex
	if selects && args[1].Kind() == ast.LiteralKind && args[1].AsLiteral().Type() == types.StringType {
		return w.member(e, args[0], fmt.Sprint(args[1].AsLiteral().Value()))
	}
	operands := make([][]place, len(args))
	for i, arg := range args {
		operands[i] = w.walk(arg)
	}
	w.checkTypes(e, function, args, operands)
	switch {
	case selects:
		return membersOf(operands[0])
	case function == "dyn" && len(args) == 1:
		return operands[0]
	case function == operators.Conditional:
		return eitherOf(args[1:], operands[1:])
	case function == "orValue", function == operators.Add && allAre(operands[0], schema.List):
		return eitherOf(args, operands)
	}
	return nil
}

func membersOf(containers []place) (members []place) {
	for _, p := range containers {
		members = append(members, p.each())
	}
	return members
}

// eitherOf joins the places of alternatives. A constant, such as the [] of orValue([]), adds none.
func eitherOf(alternatives []ast.Expr, places [][]place) (all []place) {
	for i, e := range alternatives {
		isEmpty := e.Kind() == ast.ListKind && e.AsList().Size() == 0 || e.Kind() == ast.MapKind && e.AsMap().Size() == 0
		if places[i] == nil && !isEmpty && e.Kind() != ast.LiteralKind || len(all) > maxPlaces {
			return nil
		}
		all = append(all, places[i]...)
	}
	return all
}

func allAre(places []place, forms ...schema.Form) bool {
	return len(places) > 0 && !slices.ContainsFunc(places, func(p place) bool { return !slices.Contains(forms, p.form()) })
}

// loop walks an expanded macro. Its one variable is an item of a list or a key of a map; a second is the member.
func (w celWalker) loop(loop ast.ComprehensionExpr) []place {
	over := w.walk(loop.IterRange())
	w.walk(loop.AccuInit())
	w.locals = maps.Clone(w.locals)
	w.locals[loop.AccuVar()], w.locals[loop.IterVar()] = nil, nil
	if loop.HasIterVar2() {
		w.locals[loop.IterVar2()] = membersOf(over)
	} else if allAre(over, schema.List) {
		w.locals[loop.IterVar()] = membersOf(over)
	}
	w.walk(loop.LoopStep())
	w.walk(loop.Result())
	if isFilter(loop) && allAre(over, schema.List) {
		return over
	}
	return nil
}

// isFilter recognises the step of filter: test ? result + [item] : result.
func isFilter(loop ast.ComprehensionExpr) bool {
	step := loop.LoopStep().AsCall()
	if step.FunctionName() != operators.Conditional || loop.HasIterVar2() {
		return false
	}
	sum := step.Args()[1].AsCall()
	if sum.FunctionName() != operators.Add {
		return false
	}
	added := sum.Args()[1].AsList().Elements()
	return len(added) == 1 && added[0].AsIdent() == loop.IterVar()
}
