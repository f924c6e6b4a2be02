package selector

import (
	"math"
	"strconv"
	"strings"
	"text/scanner"
)

// shape describes a select that is one path.
type shape struct {
	captures int
	plain    bool // only constant keys
	branches bool // yields a list of results
	descends bool
	reorders bool // may yield them out of document order
}

// pathBuilder lowers a path. A run of keys becomes one call of fnAt, which is several times
// cheaper than as many steps of jsonpath, and yields undefined where those would fail.
type pathBuilder struct {
	term
	root  string
	steps strings.Builder
	keys  []string
	// lead holds the constant keys that the path begins with.
	lead []string
	// outerItem says that a computed key of the first run refers to the enclosing item.
	outerItem bool
}

func (b *pathBuilder) key(key string, at token) {
	b.path.addKey(key, at)
	if b.keys = append(b.keys, strconv.Quote(key)); b.shape.plain {
		b.lead = append(b.lead, key)
	}
}

// flush ends a run of keys. The first is read from the root in a step on @, which leaves @ as it is.
func (b *pathBuilder) flush() {
	switch first := b.steps.Len() == 0; {
	case first && b.root != "$" && b.root != "@" || first && b.outerItem:
		b.steps.WriteString("@(" + b.run(b.root) + ")")
	case first:
		b.steps.WriteString(b.root)
		b.flush()
	case len(b.keys) > 0:
		b.steps.WriteString("(" + b.run("@") + ")")
	}
	b.keys = nil
}

func (b *pathBuilder) run(from string) string {
	return call(fnAt, append([]string{from}, b.keys...)...)
}

func (b *pathBuilder) branch(lowered string, captures int) {
	b.flush()
	b.steps.WriteString(lowered)
	b.shape.captures += captures
	b.shape.plain, b.shape.branches = false, true
}

func (b *pathBuilder) descend(key ...string) {
	b.path.add(Anywhere)
	b.branch("("+call(fnDescend, append([]string{"@"}, key...)...)+")[*]", 0)
	b.shape.descends, b.shape.reorders = true, true
	b.keys = key
}

// path reads the steps after first, which is $, @ or a bare name with its key.
func (p *parser) path(first token, root string, keys ...string) term {
	b, start := &pathBuilder{root: root}, p.at-1
	b.shape.plain, b.path = true, p.outline.begin(first)
	for _, key := range keys {
		b.key(key, first)
	}
	for p.step(b, first) {
		if b.shape.captures > maxNesting {
			p.fail(first, "the path branches more than %d times", maxNesting)
		}
	}
	if p.err != nil {
		return term{}
	}
	if root == "$" {
		p.reads = append(p.reads, b.lead)
	} else {
		p.itemReads = append(p.itemReads, b.lead)
	}
	if first.is("@") && p.inside == 0 {
		p.eachReads = append(p.eachReads, b.lead)
	}
	b.source = p.source[first.start:p.tokens[p.at-1].end]
	if b.steps.Len() == 0 {
		b.lowered = b.run(root)
	} else {
		b.flush()
		b.lowered = b.steps.String()
	}
	// Of the paths that branch, a filter keeps only the lists that it searches.
	searched := start > 0 && p.tokens[start-1].text == "in"
	if root == "$" && !b.outerItem && (p.inside == 0 || !b.shape.branches || searched) {
		return p.once(b.term, start)
	}
	return b.term
}

func (p *parser) step(b *pathBuilder, first token) bool {
	switch t := p.peek(); {
	case t.kind == scanner.Float && t.text[0] == '.':
		p.fail(t, "write an index, or a key that begins with a digit, in brackets")
	case p.accept("["):
		p.bracket(b, p.source[first.start:t.start], false)
	case p.accept("."):
		switch key := p.next(); {
		case key.kind == scanner.Ident:
			b.key(key.text, key)
		case key.is("*"):
			b.path.add(Each)
			b.branch("[*]", 1)
		default:
			p.fail(key, "expected a key or * after the dot, found %s", key)
		}
	case p.accept(".."):
		switch key := p.next(); {
		case key.kind == scanner.Ident:
			b.descend(strconv.Quote(key.text))
		case key.is("*"):
			b.descend()
			b.branch("[*]", 1)
		case key.is("["):
			b.descend()
			p.bracket(b, p.source[first.start:key.start], true)
		default:
			p.fail(key, "expected a key, * or [ after the dots, found %s", key)
		}
	default:
		return false
	}
	return true
}

// bracket reads what follows "[". prefix is the source of the path up to there.
func (p *parser) bracket(b *pathBuilder, prefix string, descending bool) {
	defer p.expect("]")
	if b.steps.Len() == 0 && p.keyReadsItem() {
		// Here, as in params[@.name], @ is the item of the enclosing filter or forEach. jsonpath would
		// take it for the container, which only serves length(@).
		b.keys, b.shape.plain, b.outerItem = append(b.keys, p.expression().lowered), false, true
		b.path.add(Computed)
		return
	}
	p.inside++
	defer func() { p.inside-- }()
	defer p.outline.leave(p.outline.enter(b.path, p.peek().is("?")))
	if p.accept("*") {
		b.path.add(Each)
		b.branch("[*]", 1)
		return
	}
	if start := p.at; p.accept("?") {
		p.filters++
		test := p.expression()
		p.filters--
		b.path.add(Filtered)
		b.branch("[? "+call(fnHolds, strconv.Itoa(p.repeatedSteps(start)), test.lowered)+"]", 1)
		b.conditions = append(b.conditions, lifted(prefix, implied([]term{test}, nil))...)
		return
	}
	key, at := term{lowered: "0"}, p.peek()
	if !p.peek().is(":") {
		key = p.expression()
	}
	switch {
	case p.peek().is(":"):
		b.path.add(Each)
		p.slice(b, key)
	case p.peek().is(",") || descending:
		keys := []string{call(fnKey, key.lowered)}
		b.path.add(Named)
		for b.path.addToUnion(key.literal, at); p.accept(","); b.path.addToUnion(key.literal, at) {
			at = p.peek()
			key = p.expression()
			keys = append(keys, call(fnKey, key.lowered))
		}
		b.branch("["+strings.Join(keys, ", ")+"]", 1)
		b.shape.reorders = true
	case key.literal.IsSet() && !key.literal.IsContainer():
		b.key(key.literal.Text(), at)
	default:
		// In a computed key, @ is the container, so the run of keys before it ends.
		b.path.add(Computed)
		b.flush()
		b.keys, b.shape.plain = []string{key.lowered}, false
	}
}

// keyReadsItem reports whether the bracket that begins here holds one key with an @ of its own, other
// than in length(@).
func (p *parser) keyReadsItem() (reads bool) {
	tokens, parentheses, brackets := p.tokens[p.at:], 0, 0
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
			reads = reads || i < 2 || tokens[i-2].text != "length" || i+1 < len(tokens) && !tokens[i+1].is(")")
		}
	}
	return false
}

func (p *parser) slice(b *pathBuilder, from term) {
	bounds := []string{from.lowered, strconv.Itoa(math.MaxInt32), "1"}
	for i := 1; i < len(bounds) && p.accept(":"); i++ {
		if !p.peek().is(":") && !p.peek().is("]") {
			bounds[i] = p.expression().lowered
		}
	}
	for i, bound := range bounds {
		bounds[i] = call(fnKey, bound)
	}
	b.branch("["+strings.Join(bounds, " : ")+"]", 1)
	b.shape.reorders = true
}
