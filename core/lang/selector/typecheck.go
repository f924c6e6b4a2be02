package selector

import (
	"cmp"
	"fmt"
)

// Flaw is a part of a select whose answer is the same for every object, though it reads like a test.
type Flaw struct {
	// Offset is where the part's first path begins in the source, in bytes.
	Offset        int
	Message, Hint string
	// Certain says that the part is wrong, whatever surrounds it. Any other may be a harmless precaution,
	// as in @.x == true || @.x == "true".
	Certain bool
}

const (
	listHint = `test each item with a filter, as in $.spec.containers[? @.name == "app"], or write "app" in LIST`
	mapHint  = `name one of its keys, as in $.metadata.labels["app"]`
)

// Check works out what the select can yield, and finds its flaws. known returns the shape of one result of
// the path that begins at an offset; see Outline.
func (s *Select) Check(known func(offset int) Shape) (Shape, []Flaw) {
	c := typeChecker{known: known}
	return c.shape(s.tree), c.flaws
}

// IsLiteral reports whether the select is one token, such as false.
func (s *Select) IsLiteral() bool { return s.tokens <= 2 && !isVariable(s.tree) }

// typeChecker evaluates a tree on shapes instead of values. A shape may hold too many types, never too few.
type typeChecker struct {
	known func(offset int) Shape
	flaws []Flaw
}

func (c *typeChecker) report(in expr, certain bool, hint, format string, args ...any) {
	offset, _ := firstOffset(in)
	c.flaws = append(c.flaws, Flaw{offset, fmt.Sprintf(format, args...), hint, certain})
}

// misapplied reports an operator or function that cannot work on these types.
func (c *typeChecker) misapplied(in expr, name string, operands ...Types) {
	types := operands[0].String()
	if len(operands) > 1 {
		types += " and " + operands[1].String()
	}
	c.report(in, true, hintFor(operands[0], operands[len(operands)-1]), "%s does not apply to %s", name, types)
}

// unequal reports a test for equality between types that have no value in common.
func (c *typeChecker) unequal(in expr, a, b Types, format string) {
	const quoteHint = `write both sides in one type; labels, annotations and the values of env are strings, such as "true"`
	c.report(in, !a.Has(Scalar) || !b.Has(Scalar), cmp.Or(hintFor(a, b), quoteHint), format, a, b)
}

func hintFor(a, b Types) string {
	either := func(t Types) bool { return a&^Undefined == t || b&^Undefined == t }
	switch {
	case either(List):
		return listHint
	case either(Map):
		return mapHint
	case either(0):
		return "a function yields undefined for text that it cannot read; quantities are written as 500m, 1Gi or 1G"
	case either(OtherText) && (a | b).Has(Numeric):
		return "the string is no number, and no quantity such as 500m, 1Gi or 1G"
	}
	return ""
}

func firstOffset(x expr) (offset int, found bool) {
	if p, ok := x.(*path); ok {
		return int(p.offset), true
	}
	for _, operand := range operandsOf(x) {
		if offset, found := firstOffset(operand); found {
			return offset, true
		}
	}
	return 0, false
}

func (c *typeChecker) shape(x expr) Shape {
	switch x := x.(type) {
	case *path:
		return c.path(x)
	case *call:
		return c.call(x)
	case *chain:
		return c.chain(x)
	case *choice:
		c.shape(x[0])
		return c.shape(x[1]).or(c.shape(x[2]))
	}
	return shapeOf(constantOf(x))
}

func (c *typeChecker) path(p *path) Shape {
	result := c.known(int(p.offset))
	for _, s := range p.steps {
		for _, arg := range s.args {
			if test := c.shape(arg); s.kind == filterStep && !test.Types.mayHold() {
				result = Shape{}
			}
		}
	}
	switch {
	case p.tested:
		return Shape{Types: answers(result.Types != 0, true)}
	case p.branches:
		return Shape{List, result.Types}
	}
	return result.or(Shape{Types: Undefined})
}

func (c *typeChecker) call(x *call) Shape {
	var first Types
	for i, arg := range x.args {
		if shape := c.shape(arg); i == 0 {
			first = shape.Types
		}
	}
	switch f := x.function; {
	case f.test == IsFalse:
		return Shape{Types: first.truth().negated()}
	case (f.test == IsDefined || f.test == IsUndefined) && first == List:
		c.report(x, false, "test it with isEmpty or isNotEmpty, or select the items that lack the field with a filter",
			"a list of results is always defined, even if it is empty")
		return Shape{Types: answers(f.test == IsDefined, f.test == IsUndefined)}
	case f.takes != 0 && first != Undefined && !first.Has(f.takes):
		c.misapplied(x, f.name, first)
		return AnyShape
	}
	return Shape{x.function.gives, AnyType}
}

func (c *typeChecker) chain(x *chain) Shape {
	left := c.shape(x.operands[0])
	for i, op := range x.operators {
		right := c.shape(x.operands[i+1])
		// part places a flaw at this operator's operands, rather than at the start of the chain.
		part := &chain{operands: x.operands[i : i+2]}
		switch a, b := left.Types.truth(), right.Types.truth(); op.precedence {
		case coalescing:
			left = left.or(right)
		case logicalOr:
			left = Shape{Types: answers((a | b).Has(True), (a & b).Has(False))}
		case logicalAnd:
			left = Shape{Types: answers((a & b).Has(True), (a | b).Has(False))}
		case comparison:
			left = Shape{Types: c.comparison(part, op, left, right)}
		default:
			left = Shape{Types: c.calculation(part, op, left.Types, right.Types)}
		}
	}
	if x.operators[0].precedence == logicalAnd && (c.asksForTwoValues(x) || c.asksForEmptyRange(x)) {
		return Shape{Types: False}
	}
	return left
}

func (c *typeChecker) calculation(part expr, op *operator, a, b Types) Types {
	takes, gives := Numeric, Number
	if op.symbol == "+" {
		takes, gives = Scalar, Number|String
	}
	if !a.Has(takes) || !b.Has(takes) {
		c.misapplied(part, op.symbol, a, b)
	}
	return gives
}

func (c *typeChecker) comparison(part expr, op *operator, left, right Shape) Types {
	a, b := left.Types, right.Types
	bothNumeric := a.Has(Numeric) && b.Has(Numeric)
	switch op.symbol {
	case "==", "!=":
		// Whether two booleans are equal is left open.
		if (a & b).Has(^Undefined) || a.Has(Bool) && b.Has(Bool) || bothNumeric {
			return Bool
		}
		c.unequal(part, a, b, "%s never equals %s")
	case "in":
		switch {
		case !b.Has(List):
			c.report(part, true, "test for a key with isDefined, and search a string with =~", "in takes a list on its right, not %s", b)
		case right.Items == 0: // a filter that never holds
		case (a & right.Items).Has(^Undefined):
			return Bool
		default:
			c.unequal(part, a, right.Items, "%s is never in a list of which each item is %s")
		}
	case "=~", "!~":
		if op.pattern == nil || a&^Undefined != List || op.pattern.MayMatchBetween('[', ']') || a.Has(Undefined) && op.pattern.MatchString("") {
			return Bool
		}
		c.report(part, true, listHint, "a list is the text [a b] to a pattern, which this one never matches")
	default:
		if bothNumeric || a.Has(OtherText|Bool) && b.Has(OtherText|Bool) {
			return Bool
		}
		c.misapplied(part, op.symbol, a, b)
		if a.Has(String|Bool) && b.Has(String|Bool) {
			return Bool // a quantity and other text are ordered by their bytes, which nobody means
		}
	}
	negated := op.symbol == "!=" || op.symbol == "!~"
	return answers(negated, !negated)
}
