package selector

import (
	"math"
	"slices"
	"text/scanner"

	"dragnet/core/doc"
)

// wholeSlice holds the bounds that a slice has by default.
var wholeSlice = []expr{constant{value: doc.NewInt(0)}, constant{value: doc.NewInt(math.MaxInt32)}, constant{value: doc.NewInt(1)}}

// path reads the steps after first, which is $, @, or a bare name whose step is given.
func (p *parser) path(first token, steps ...step) expr {
	x := &path{offset: first.offset, fromItem: first.is("@")}
	// leading says that every step so far is a constant key or a key from the item.
	leading, captures := true, 0
	for {
		var s step
		switch t := p.peek(); {
		case t.kind == scanner.Float && t.text[0] == '.':
			p.fail(t, "write an index, or a key that begins with a digit, in brackets")
		case p.accept("["):
			s = p.bracket(leading, false)
		case p.accept("."):
			s = p.afterDot("expected a key or * after the dot, found %s")
		case p.accept(".."):
			steps = append(steps, step{kind: descentStep})
			leading, x.branches = false, true
			if p.accept("[") {
				s = p.bracket(false, true)
			} else {
				s = p.afterDot("expected a key, * or [ after the dots, found %s")
			}
		default:
			x.steps = slices.Clone(steps) // without the spare capacity
			return x
		}
		steps = append(steps, s)
		leading = leading && s.kind <= itemKeyStep
		if s.kind.captures() {
			x.branches = true
			captures++
		}
		if captures > maxNesting {
			p.fail(first, "the path branches more than %d times", maxNesting)
		}
	}
}

func (p *parser) afterDot(expected string) step {
	t := p.next()
	if t.is("*") {
		return step{kind: wildcardStep}
	}
	if t.kind != scanner.Ident {
		p.fail(t, expected, t)
	}
	return step{key: t.text, offset: t.offset}
}

// bracket reads what follows "[". After a descent, one key is a union too.
func (p *parser) bracket(leading, afterDescent bool) step {
	defer p.expect("]")
	offset := p.peek().offset
	key := wholeSlice[0]
	switch {
	case leading && p.keyReadsItem():
		return step{kind: itemKeyStep, args: []expr{p.expression()}}
	case p.accept("*"):
		return step{kind: wildcardStep}
	case p.accept("?"):
		return step{kind: filterStep, args: []expr{p.expression()}}
	case !p.peek().is(":"):
		key = p.expression()
	}
	switch {
	case p.peek().is(":"):
		bounds := []expr{key, wholeSlice[1], wholeSlice[2]}
		for i := 1; i < len(bounds) && p.accept(":"); i++ {
			if !p.peek().is(":") && !p.peek().is("]") {
				bounds[i] = p.expression()
			}
		}
		return step{kind: sliceStep, args: bounds}
	case p.peek().is(",") || afterDescent:
		keys := []expr{key}
		for p.accept(",") {
			keys = append(keys, p.expression())
		}
		return step{kind: unionStep, args: keys, offset: offset}
	}
	return stepTo(key, offset)
}

// keyReadsItem reports whether the bracket that begins here holds one key with an @ of its own, as in
// params[@.name]. That @ is the item of the enclosing filter or forEach. In length(@) it is the container.
func (p *parser) keyReadsItem() (reads bool) {
	tokens := p.tokens[p.at:]
	var parentheses, brackets int
	for i, t := range tokens {
		switch {
		case i == 0 && (t.is("@") || t.is("?")):
			return t.is("@")
		case t.is("]") && brackets == 0:
			return reads
		case (t.is(",") || t.is(":")) && parentheses+brackets == 0:
			return false
		case t.is("["):
			brackets++
		case t.is("]"):
			brackets--
		case t.is("("):
			parentheses++
		case t.is(")"):
			parentheses--
		case t.is("@") && brackets == 0:
			reads = reads || i < 2 || tokens[i-2].text != "length" || !tokens[i+1].is(")")
		}
	}
	return false
}
