package pattern

import "regexp/syntax"

// MayMatchBetween reports whether the pattern may match some text that begins with first and ends with last.
// If it says no, that is certain.
func (p *Pattern) MayMatchBetween(first, last rune) bool {
	// The pattern has been compiled, so neither step fails.
	tree, _ := syntax.Parse(p.String(), syntax.Perl)
	program, _ := syntax.Compile(tree.Simplify())

	// The search runs the program on every such text at once. A state is an instruction, and where in the text it runs.
	const atStart, inside, atEnd = 0, 1, 2
	type state struct{ instruction, place uint32 }
	start := uint32(program.Start)
	pending := []state{{start, atStart}, {start, inside}, {start, atEnd}}
	seen := map[state]bool{}
	for len(pending) > 0 {
		s := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if seen[s] {
			continue
		}
		seen[s] = true
		switch in := &program.Inst[s.instruction]; in.Op {
		case syntax.InstMatch:
			return true
		case syntax.InstFail:
		case syntax.InstAlt, syntax.InstAltMatch:
			pending = append(pending, state{in.Out, s.place}, state{in.Arg, s.place})
		case syntax.InstEmptyWidth:
			anchor := syntax.EmptyOp(in.Arg)
			if (anchor&syntax.EmptyBeginText == 0 || s.place == atStart) && (anchor&syntax.EmptyEndText == 0 || s.place == atEnd) {
				pending = append(pending, state{in.Out, s.place})
			}
		case syntax.InstCapture, syntax.InstNop:
			pending = append(pending, state{in.Out, s.place})
		default:
			if s.place == inside || s.place == atStart && in.MatchRune(first) {
				pending = append(pending, state{in.Out, inside})
			}
			if s.place == inside && in.MatchRune(last) {
				pending = append(pending, state{in.Out, atEnd})
			}
		}
	}
	return false
}
