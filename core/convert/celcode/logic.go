package celcode

import (
	"slices"
	"strings"
)

// And returns the conjunction of tests, which is True for none.
func And(tests ...Expr) Expr { return junction("&&", and, True, False, tests) }

// Or returns the disjunction of tests, which is False for none.
func Or(tests ...Expr) Expr { return junction("||", or, False, True, tests) }

func junction(op string, level int, neutral, decisive Expr, tests []Expr) Expr {
	var args []Expr
	for _, test := range tests {
		for _, part := range shortened(test, op, args) {
			if part.Is(decisive) {
				return decisive
			}
			if !part.Is(neutral) && !slices.ContainsFunc(args, part.Is) {
				args = append(args, part)
			}
		}
	}
	switch len(args) {
	case 0:
		return neutral
	case 1:
		return args[0]
	}
	// An && within an || gets parentheses too, for the reader.
	return Expr{joined(args, relation, " "+op+" "), level, op, args}
}

// shortened returns the parts that a test adds to a junction, without what the earlier parts have settled: a || (!a && b) is
// a || b, and a || (a && b) is a. Later parts settle nothing, since a criterion may be judged without those after it.
func shortened(test Expr, op string, earlier []Expr) (parts []Expr) {
	inner, join := "&&", And
	if op == "&&" {
		inner, join = "||", Or
	}
	isEarlier := func(e Expr) bool { return slices.ContainsFunc(earlier, e.Is) }
	isSettled := func(e Expr) bool { return e.op != op && isEarlier(Not(e)) }
	for _, part := range test.split(op) {
		switch {
		case part.op != inner:
			parts = append(parts, part)
		case slices.ContainsFunc(part.args, isEarlier):
		case slices.ContainsFunc(part.args, isSettled):
			parts = append(parts, join(slices.DeleteFunc(slices.Clone(part.args), isSettled)...).split(op)...)
		default:
			parts = append(parts, part)
		}
	}
	return parts
}

func (e Expr) split(op string) []Expr {
	if e.op == op {
		return e.args
	}
	return []Expr{e}
}

// Conjuncts returns the tests that must all hold for e to.
func (e Expr) Conjuncts() []Expr { return e.split("&&") }

var opposites = map[string]string{"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}

// Not returns the opposite of a test.
func Not(e Expr) Expr {
	opposite := func() (args []Expr) {
		for _, arg := range e.args {
			args = append(args, Not(arg))
		}
		return args
	}
	switch {
	case e.Is(True), e.Is(False):
		return Bool(e.Is(False))
	case e.op == "!":
		return e.args[0]
	case e.op == "&&":
		return Or(opposite()...)
	case e.op == "||":
		return And(opposite()...)
	case opposites[e.op] != "":
		return Compare(e.args[0], opposites[e.op], e.args[1])
	}
	return Expr{"!" + e.within(primary), unary, "!", []Expr{e}}
}

// Compare returns a op b, for a comparison or in.
func Compare(a Expr, op string, b Expr) Expr {
	return Expr{a.within(sum) + " " + op + " " + b.within(sum), relation, op, []Expr{a, b}}
}

// If returns test ? a : b.
func If(test, a, b Expr) Expr {
	switch {
	case test.Is(True), a.Is(b):
		return a
	case test.Is(False):
		return b
	}
	return Expr{test.within(or) + " ? " + a.within(or) + " : " + b.text, conditional, "?", []Expr{test, a, b}}
}

// Lines returns the expression, broken where it is wider than width.
func (e Expr) Lines(width int) string { return Wrap(e.lines(width), width) }

func (e Expr) lines(width int) string {
	const indent, narrowest, shortArguments = "  ", 40, 12
	if len(e.text) <= width || width < narrowest {
		return strings.TrimSpace(e.text)
	}
	broken := func(args []Expr, level, width int) (lines []string) {
		for _, arg := range args {
			text := arg.lines(width)
			if arg.level < level {
				text = "(" + strings.ReplaceAll(text, "\n", "\n"+indent) + arg.text[len(strings.TrimRight(arg.text, "\n")):] + ")"
			}
			lines = append(lines, text)
		}
		return lines
	}
	switch e.op {
	case "&&", "||", "+":
		return strings.Join(broken(e.args, max(relation, e.level), width-len(indent)), " "+e.op+"\n")
	case "!":
		return "!" + broken(e.args, primary, width)[0]
	case "?":
		parts := broken(e.args, or, width-len(indent))
		return parts[0] + " ?\n" + indent + parts[1] + " :\n" + indent + parts[2]
	case "brackets":
		if len(e.text)-len(e.args[0].text) < shortArguments {
			break
		}
		body := "\n" + strings.Join(broken(e.args[2:], conditional, width-len(indent)), ",\n")
		return strings.TrimSpace(e.args[0].text) + strings.ReplaceAll(body, "\n", "\n"+indent) + e.args[1].text
	}
	return e.text
}
