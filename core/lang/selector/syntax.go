package selector

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/scanner"

	"dragnet/core/doc"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/pattern"
)

const (
	// maxNesting bounds the recursion of parsing and evaluating. Real selects stay below 10.
	maxNesting = 64

	// maxWeight bounds the tokens and pattern elements of a select. A list of 1,000 names weighs 2,000.
	maxWeight = 30_000

	// tokenSteps is what evaluating costs for each token.
	tokenSteps = 3
)

var (
	// bareRoots may be written without "$.".
	bareRoots = []string{"kind", "apiVersion", "metadata", "spec", "status"}
	prefixes  = map[string]string{"!": fnNot, "-": fnNegate, "~": fnInvert}
	// tighter lists the operators that bind more tightly than a comparison.
	tighter = strings.Fields("^ & | << >> + - * / % **")
	infixes = slices.Collect(maps.Keys(operators()))
)

// facts is what is known about a select without running it.
type facts struct {
	shape
	steps, weight      int
	conditions         []Condition
	reads, itemReads   [][]string
	eachReads          [][]string
	usesItem, readsOwn bool
}

// term is a checked part of a select.
type term struct {
	lowered string
	// source is set for a path.
	source string
	shape  shape
	// literal is set for a constant scalar, or a list of them.
	literal *doc.Value
	// conditions must hold for the term to be true or to have a result.
	conditions []Condition
	// path is set, in an outline, for a path or a test of one.
	path *Path
}

// parser checks a select and lowers it to text that gval and jsonpath read as it is meant. On their
// own they would take a misspelt name for a missing variable, miss errors after @, and find a bare
// path in a filter false. The first error ends the parse: from there on, every token is the end.
type parser struct {
	source string
	tokens []token
	at     int
	depth  int
	weight int
	// inside counts the brackets around the current token that give @ a meaning of their own.
	inside int
	// filters counts those of them that are filters.
	filters          int
	usesItem         bool
	reads, itemReads [][]string
	eachReads        [][]string
	err              *SyntaxError
	outline          *outliner
}

func lower(source string) (string, facts, error) {
	tokens, err := tokenize(source)
	if err != nil {
		return "", facts{}, err
	}
	p := &parser{source: source, tokens: tokens}
	p.weigh(len(tokens))
	t := p.expression()
	if next := p.peek(); next.kind != scanner.EOF {
		p.fail(next, "expected an operator, found %s", next)
	}
	if p.err != nil {
		return "", facts{}, p.err
	}
	readsOwn := slices.ContainsFunc(p.reads, func(keys []string) bool {
		return len(keys) > 0 && keys[0] == eval.RefsKey && (len(keys) == 1 || !eval.IsShared(keys[1]))
	})
	return t.lowered, facts{t.shape, tokenSteps * len(tokens), p.weight, t.conditions, p.reads, p.itemReads, p.eachReads, p.usesItem, readsOwn}, nil
}

func (p *parser) fail(at token, format string, args ...any) {
	if p.err == nil {
		p.err = syntaxError(p.source, at.start, format, args...)
	}
	p.at = len(p.tokens) - 1
}

func (p *parser) peek() token { return p.tokens[p.at] }

func (p *parser) next() token {
	t := p.peek()
	if t.kind != scanner.EOF {
		p.at++
	}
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
	if p.weight += elements; p.weight > maxWeight {
		p.fail(p.peek(), "the select is too large: more than %d tokens and pattern elements", maxWeight)
	}
}

// weighPattern counts the right side of =~, which has just been read, if that is one literal. It
// returns what to add to the operator.
func (p *parser) weighPattern(at token, source term) string {
	if next := p.peek(); source.literal == nil || next.kind > 0 && slices.Contains(tighter, next.text) {
		return computed
	}
	if compiled, err := pattern.Compile(source.literal.Text()); err != nil {
		p.fail(at, "%v", err)
	} else {
		p.weigh(compiled.Size())
	}
	return ""
}

func (p *parser) nested() (leave func()) {
	if p.depth++; p.depth > maxNesting {
		p.fail(p.peek(), "nested deeper than %d levels", maxNesting)
	}
	return func() { p.depth-- }
}

func (p *parser) expression() term {
	defer p.nested()()
	terms, operators := []term{p.operand()}, []string(nil)
	for t := p.peek(); t.kind != scanner.String && slices.Contains(infixes, t.text); t = p.peek() {
		operators = append(operators, p.next().text)
		right := p.peek()
		if terms = append(terms, p.operand()); t.text == "=~" || t.text == "!~" {
			operators[len(operators)-1] += p.weighPattern(right, terms[len(terms)-1])
		}
	}
	whole := terms[0]
	if len(operators) > 0 {
		parts := []string{whole.lowered}
		for i, operator := range operators {
			parts = append(parts, operator, terms[i+1].lowered)
		}
		whole = term{lowered: strings.Join(parts, " "), conditions: implied(terms, operators)}
	}
	if !p.accept("?") {
		return whole
	}
	then, otherwise := p.expression().lowered, "false"
	if p.peek().kind != scanner.EOF {
		p.expect(":")
		otherwise = p.expression().lowered
	}
	return term{lowered: "(" + whole.lowered + " ? " + then + " : " + otherwise + ")"}
}

func (p *parser) operand() term {
	switch t := p.next(); {
	case t.kind == scanner.String:
		return term{lowered: strconv.Quote(t.text), literal: doc.NewString(t.text)}
	case t.kind == scanner.Int || t.kind == scanner.Float:
		v, err := number(t.text)
		if err != nil {
			p.fail(t, "%s is not a decimal number", t)
		}
		return term{lowered: t.text, literal: v}
	case t.kind == scanner.Ident:
		return p.name(t)
	case t.is("@") && p.inside == 0:
		p.usesItem = true
		return p.path(t, call(fnItem, "$"))
	case t.is("$"), t.is("@"):
		return p.path(t, t.text)
	case t.is("("):
		inner := p.expression()
		p.expect(")")
		inner.lowered = "(" + inner.lowered + ")"
		return inner
	case t.is("["):
		return p.list()
	case t.is("{"):
		return p.object()
	case prefixes[t.text] != "":
		defer p.nested()()
		operand := p.operand()
		signed := term{lowered: call(prefixes[t.text], operand.lowered)}
		if t.is("!") {
			signed.path = operand.path.negated()
		} else if t.is("-") && operand.literal.Kind() == doc.Number {
			signed.literal, _ = number("-" + operand.literal.Text())
		}
		return signed
	default:
		p.fail(t, "expected a value, found %s", t)
	}
	return term{}
}

func call(name string, args ...string) string { return name + "(" + strings.Join(args, ", ") + ")" }

func (p *parser) name(t token) term {
	f, known := functions[t.text]
	switch known = known && t.text[0] != '_'; {
	case t.text == "true" || t.text == "false":
		return term{lowered: t.text, literal: doc.NewBool(t.text == "true")}
	case known:
		start := p.at - 1
		p.expect("(")
		var args []string
		var last term
		p.separated(")", func() { last = p.expression(); args = append(args, last.lowered) })
		if len(args) != max(f.arity, 1) {
			p.fail(t, "%s takes %s, not %d", t.text, [...]string{"one argument", "one argument", "two arguments"}[f.arity], len(args))
		}
		called := term{lowered: call(t.text, args...), path: last.path.tested(presenceTests[t.text])}
		if p.mentionsItem(start) {
			return called
		}
		return p.once(called, start)
	case p.peek().is("("):
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(functions)), func(name string) bool { return name[0] == '_' })
		p.fail(t, "unknown function %s; there are %s", t, strings.Join(names, ", "))
	case slices.Contains(bareRoots, t.text):
		return p.path(t, "$", t.text)
	case t.text == "null" || t.text == "nil" || t.text == "undefined":
		p.fail(t, "unknown name %s; test with isUndefined(...) or isEmpty(...)", t)
	case t.start > 0 && (p.source[t.start-1] == '-' || p.source[t.start-1] == '/'):
		p.fail(t, `unknown name %s; write a key that holds "-", "." or "/" in brackets, as in $.metadata.labels["app.kubernetes.io/name"]`, t)
	default:
		p.fail(t, "unknown name %s; a path begins with $. and text is quoted", t)
	}
	return term{}
}

// separated reads entries with commas between them, up to closer.
func (p *parser) separated(closer string, entry func()) {
	for p.err == nil && !p.accept(closer) {
		if entry(); !p.accept(",") {
			p.expect(closer)
			return
		}
	}
}

func (p *parser) list() term {
	args, literals := []string{"0"}, []*doc.Value(nil)
	p.separated("]", func() {
		item := p.expression()
		args, literals = append(args, item.lowered), append(literals, item.literal)
	})
	t := term{lowered: call(fnList, args...)}
	if !slices.ContainsFunc(literals, func(v *doc.Value) bool { return v == nil || v.IsContainer() }) {
		t.literal = doc.NewList(literals...)
	}
	return t
}

func (p *parser) object() term {
	args := []string{"0"}
	p.separated("}", func() {
		args = append(args, p.expression().lowered)
		p.expect(":")
		args = append(args, p.expression().lowered)
	})
	return term{lowered: call(fnMap, args...)}
}
