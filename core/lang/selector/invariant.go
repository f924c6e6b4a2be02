package selector

// tokenSteps is what evaluating costs for each token.
const tokenSteps = 3

// position is where a part stands in a select.
type position struct {
	// repeated says that the part is evaluated for each item of a filter or of forEach.
	repeated  bool
	inBracket bool
	// searched says that the part is the right side of in.
	searched bool
}

// markInvariants marks the paths and function calls in x that are the same for each item, and sets the cost of
// each filter. It returns how many tokens of x are left to evaluate for each item, and whether x has an @ anywhere.
func markInvariants(x expr, at position) (tokens int, hasItem bool) {
	visit := func(operand expr, at position) int {
		operandTokens, operandHasItem := markInvariants(operand, at)
		tokens += operandTokens
		hasItem = hasItem || operandHasItem
		return operandTokens
	}
	operands := operandsOf(x)
	c, isChain := x.(*chain)
	for i, operand := range operands {
		visit(operand, position{at.repeated, at.inBracket, isChain && i > 0 && c.operators[i-1].symbol == "in"})
	}
	// Operators and commas stand between the operands.
	tokens += max(len(operands)-1, 1)

	invariant := false
	switch x := x.(type) {
	case *call:
		x.invariant = at.repeated && !hasItem && x.function.arity > 0
		invariant = x.invariant
	case *path:
		hasItem = x.fromItem
		x.markPlain()
		for i, s := range x.steps {
			tokens += 2
			for _, arg := range s.args {
				inside := position{repeated: at.repeated || s.kind == filterStep, inBracket: at.inBracket || s.kind != itemKeyStep}
				x.steps[i].cost = int32(tokenSteps * (1 + visit(arg, inside)))
			}
		}
		// Of the paths that branch, a filter keeps only the lists that it searches.
		x.invariant = at.repeated && !x.fromItem && !x.has(itemKeyStep) && (!at.inBracket || !x.branches || at.searched)
		invariant = x.invariant
	}
	if invariant {
		// Any @ inside belongs to a filter of its own, so a call on this part is invariant too.
		return 1, false
	}
	return tokens, hasItem
}
