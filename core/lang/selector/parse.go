package selector

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/scanner"

	"dragnet/core/doc"
	"dragnet/core/lang/pattern"
)

const (
	// maxNesting bounds the recursion of parsing and evaluating. Real selects stay below 10.
	maxNesting = 64

	// maxWeight bounds the tokens and pattern elements of a select. A list of 1,000 names weighs 2,000.
	maxWeight = 30_000
)

// bareRoots may be written without "$.".
var bareRoots = []string{"kind", "apiVersion", "metadata", "spec", "status"}

// parser builds the syntax tree. The first error ends the parse: from there on, every token is the end.
type parser struct {
	source            string
	tokens            []token
	at, depth, weight int
	err               error
}

func (p *parser) parse() (expr, error) {
	p.weigh(len(p.tokens))
	tree := p.expression()
	if next := p.peek(); next.kind != scanner.EOF {
		p.fail(next, "expected an operator, found %s", next)
	}
	return tree, p.err
}

func (p *parser) fail(at token, format string, args ...any) {
	if p.err == nil {
		p.err = syntaxError(p.source, at, format, args...)
	}
	p.at = len(p.tokens) - 1
}

func (p *parser) peek() token { return p.tokens[p.at] }

func (p *parser) next() token {
	t := p.peek()
	p.at = min(p.at+1, len(p.tokens)-1)
	return t
}

func (p *parser) accept(symbol string) bool {
	if !p.peek().is(symbol) {
		return false
	}
	p.at++
	return true
}

func (p *parser) expect(symbol string) {
	if !p.accept(symbol) {
		p.fail(p.peek(), "expected %q, found %s", symbol, p.peek())
	}
}

func (p *parser) weigh(elements int) {
	p.weight += elements
	if p.weight > maxWeight {
		p.fail(p.peek(), "the select is too large: more than %d tokens and pattern elements", maxWeight)
	}
}

func (p *parser) nested() (leave func()) {
	p.depth++
	if p.depth > maxNesting {
		p.fail(p.peek(), "nested deeper than %d levels", maxNesting)
	}
	return func() { p.depth-- }
}

func (p *parser) expression() expr {
	defer p.nested()()
	x := p.tighterThan(noOperator)
	if !p.accept("?") {
		return x
	}
	then := p.expression()
	if p.peek().kind == scanner.EOF {
		return &choice{x, then, constant{value: doc.NewBool(false)}}
	}
	p.expect(":")
	return &choice{x, then, p.expression()}
}

// tighterThan reads operands for as long as the operators between them bind more tightly than floor.
func (p *parser) tighterThan(floor precedence) expr {
	x := p.operand()
	for level := p.peek().precedence(); level > floor; level = p.peek().precedence() {
		c := &chain{operands: []expr{x}}
		for p.peek().precedence() == level {
			op := operators[p.next().text]
			at := p.peek()
			right := p.tighterThan(level)
			if source := constantOf(right); source != nil && (op.symbol == "=~" || op.symbol == "!~") {
				op = matching(op.symbol, p.pattern(at, source.Text()))
				right = constant{}
			}
			c.operators = append(c.operators, op)
			c.operands = append(c.operands, right)
		}
		x = c
	}
	return x
}

func (p *parser) pattern(at token, source string) *pattern.Pattern {
	compiled, err := pattern.Compile(source)
	if err != nil {
		p.fail(at, "%v", err)
		return nil
	}
	p.weigh(compiled.Size())
	return compiled
}

func (p *parser) operand() expr {
	t := p.next()
	switch {
	case t.kind == scanner.String:
		return constant{doc.NewString(t.text), t.offset}
	case t.kind == scanner.Int || t.kind == scanner.Float:
		return constant{p.number(t), t.offset}
	case t.kind == scanner.Ident:
		return p.name(t)
	case t.is("$"), t.is("@"):
		return p.path(t)
	case t.is("("):
		defer p.expect(")")
		return p.expression()
	case t.is("["):
		return &call{function: listLiteral, args: p.entries("]")}
	case t.is("{"):
		return &call{function: mapLiteral, args: p.entries("}")}
	case prefixes[t.text] != nil:
		defer p.nested()()
		operand := p.operand()
		if v := constantOf(operand); t.is("-") && v.Kind() == doc.Number {
			negative, _ := subtract(doc.NewInt(0), v) // it does not fail on a number
			return constant{negative, t.offset}
		}
		return &call{function: prefixes[t.text], args: []expr{operand}}
	}
	p.fail(t, "expected a value, found %s", t)
	return nil
}

func (p *parser) number(t token) *doc.Value {
	if n, err := strconv.ParseInt(t.text, 10, 64); err == nil {
		return doc.NewInt(n)
	}
	f, err := strconv.ParseFloat(t.text, 64)
	if err != nil {
		p.fail(t, "%s is not a decimal number", t)
	}
	return doc.NewFloat(f)
}

func (p *parser) name(t token) expr {
	switch f := functions[t.text]; {
	case t.text == "true" || t.text == "false":
		return constant{doc.NewBool(t.text == "true"), t.offset}
	case f != nil:
		p.expect("(")
		args := p.entries(")")
		if len(args) != f.arity {
			p.fail(t, "%s takes %s, not %d", t.text, [...]string{1: "one argument", 2: "two arguments"}[f.arity], len(args))
		}
		return &call{function: f, args: args}
	case p.peek().is("("):
		p.fail(t, "unknown function %s; there are %s", t, strings.Join(slices.Sorted(maps.Keys(functions)), ", "))
	case slices.Contains(bareRoots, t.text):
		return p.path(t, step{key: t.text, offset: t.offset})
	case t.text == "null" || t.text == "nil" || t.text == "undefined":
		p.fail(t, "unknown name %s; test with isUndefined(...) or isEmpty(...)", t)
	case t.offset > 0 && (p.source[t.offset-1] == '-' || p.source[t.offset-1] == '/'):
		p.fail(t, `unknown name %s; write a key that holds "-", "." or "/" in brackets, as in %s`,
			t, `$.metadata.labels["app.kubernetes.io/name"]`)
	default:
		p.fail(t, "unknown name %s; a path begins with $. and text is quoted", t)
	}
	return nil
}

// entries reads expressions with commas between them, up to closer. For a map it returns keys and values in turn.
func (p *parser) entries(closer string) (entries []expr) {
	for p.err == nil && !p.accept(closer) {
		entries = append(entries, p.expression())
		if closer == "}" {
			p.expect(":")
			entries = append(entries, p.expression())
		}
		if !p.accept(",") {
			p.expect(closer)
			break
		}
	}
	return entries
}
