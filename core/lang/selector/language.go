package selector

import (
	"context"
	"math"
	"strconv"
	"sync"
	"text/scanner"

	"github.com/PaesslerAG/gval"
	"github.com/PaesslerAG/jsonpath"

	"dragnet/core/doc"
	"dragnet/core/lang/budget"
)

// comparison is the precedence that gval gives =~.
const comparison = 40

// language reads lowered selects.
var language = sync.OnceValue(func() gval.Language {
	parts := []gval.Language{
		jsonpath.Language(),
		gval.PrefixExtension(scanner.Int, parseNumber),
		gval.PrefixExtension(scanner.Float, parseNumber),
		gval.PrefixExtension(scanner.String, parseString),
		gval.PrefixMetaPrefix(scanner.Ident, parseCall),
		gval.PostfixOperator("?", parseChoice),
		gval.Precedence("=~"+computed, comparison), gval.Precedence("!~"+computed, comparison),
	}
	for name, build := range operators() {
		parts = append(parts, gval.InfixEvalOperator(name, build))
	}
	return gval.NewLanguage(parts...)
})

func constant(v any) gval.Evaluable { return (*gval.Parser)(nil).Const(v) }

// constantOf returns the value of e if it is known at compile time.
func constantOf(e gval.Evaluable) (*doc.Value, bool) {
	if !e.IsConst() {
		return nil, false
	}
	v, _ := evaluate(context.Background(), e, nil)
	return v, true
}

func evaluate(c context.Context, e gval.Evaluable, root any) (*doc.Value, error) {
	x, err := e(c, root)
	return valueOf(x), err
}

// budgetOf returns the running rule's budget, or a fresh one while constants are folded.
func budgetOf(root any) *budget.Budget {
	if n := nodeOf(root); n != nil {
		return &n.env.Context.Budget
	}
	return new(budget.Budget)
}

func parseNumber(_ context.Context, p *gval.Parser) (gval.Evaluable, error) {
	v, err := number(p.TokenText())
	return constant(v), err
}

func number(literal string) (*doc.Value, error) {
	if n, err := strconv.ParseInt(literal, 10, 64); err == nil {
		return doc.NewInt(n), nil
	}
	f, err := strconv.ParseFloat(literal, 64)
	return doc.NewFloat(f), err
}

func parseString(_ context.Context, p *gval.Parser) (gval.Evaluable, error) {
	s, err := strconv.Unquote(p.TokenText())
	return constant(doc.NewString(s)), err
}

// parseCall reads a call, whose name and number of arguments lower has checked.
func parseCall(c context.Context, p *gval.Parser) (string, func() (gval.Evaluable, error), error) {
	name := p.TokenText()
	return name, func() (gval.Evaluable, error) {
		var args []gval.Evaluable
		for p.Scan() != ')' {
			arg, err := p.ParseExpression(c)
			if err != nil {
				return nil, err
			}
			args = append(args, arg)
		}
		return build(name, args)
	}, nil
}

func parseChoice(c context.Context, p *gval.Parser, condition gval.Evaluable) (gval.Evaluable, error) {
	then, err := p.ParseExpression(c)
	if err != nil {
		return nil, err
	}
	p.Scan()
	otherwise, err := p.ParseExpression(c)
	return func(c context.Context, root any) (any, error) {
		v, err := evaluate(c, condition, root)
		switch {
		case err != nil:
			return nil, err
		case holds(v):
			return then(c, root)
		}
		return otherwise(c, root)
	}, err
}

// The functions that only lowered text can name.
const (
	fnAt      = "_at"      // (node, key...) follows keys without capturing them
	fnDescend = "_descend" // (node, key?) stands for ..
	fnHolds   = "_holds"   // (steps, value) is a filter's verdict
	fnKey     = "_key"     // (value) is a key or bound in the Go type that jsonpath expects
	fnList    = "_list"    // (unused, item...) is a list literal
	fnMap     = "_map"     // (unused, key, value, ...) is a map literal
	fnItem    = "_item"    // (root) is the item of forEach
	fnOnce    = "_once"    // (value) is the same for each item of a filter or of forEach
	fnNot     = "_not"
	fnNegate  = "_negate"
	fnInvert  = "_invert"
)

func build(name string, args []gval.Evaluable) (gval.Evaluable, error) {
	switch name {
	case fnAt:
		return follow(args[0], args[1:]), nil
	case fnItem:
		return func(_ context.Context, root any) (any, error) {
			env := nodeOf(root).env
			return env.newNode(node{value: env.Context.Item, role: roleRef}).boxed(), nil
		}, nil
	case fnOnce:
		return invariant(args[0]), nil
	case fnDescend:
		return descend(args), nil
	case fnHolds:
		return filter(args[0], args[1]), nil
	case fnKey:
		return fold(func(c context.Context, root any) (any, error) {
			v, err := evaluate(c, args[0], root)
			return nativeKey(v), err
		}, args)
	}
	return fold(functions[name].bind(args), args)
}

// fold evaluates a call now if its arguments are constant.
func fold(call gval.Evaluable, args []gval.Evaluable) (gval.Evaluable, error) {
	for _, arg := range args {
		if !arg.IsConst() {
			return call, nil
		}
	}
	v, err := call(context.Background(), nil)
	return constant(v), err
}

func follow(base gval.Evaluable, keys []gval.Evaluable) gval.Evaluable {
	constants := make([]*doc.Value, len(keys))
	for i, key := range keys {
		constants[i], _ = constantOf(key)
	}
	return func(c context.Context, root any) (any, error) {
		x, err := base(c, root)
		n := nodeOf(x)
		for i := 0; i < len(keys) && n != nil && err == nil; i++ {
			key := constants[i]
			if key == nil {
				key, err = evaluate(c, keys[i], root)
			}
			if !key.IsSet() || key.IsContainer() || !n.env.Context.Budget.Scan(len(key.Text())) {
				return nil, err
			}
			n = n.child(key.Text(), false)
		}
		return n.boxed(), err
	}
}

func descend(args []gval.Evaluable) gval.Evaluable {
	var key *doc.Value
	if len(args) > 1 {
		key, _ = constantOf(args[1])
	}
	return func(c context.Context, root any) (any, error) {
		x, err := args[0](c, root)
		if n := nodeOf(x); n != nil {
			return descent{n, key}, err
		}
		return nil, err
	}
}

func filter(size, test gval.Evaluable) gval.Evaluable {
	v, _ := constantOf(size)
	steps, _ := v.Int()
	return func(c context.Context, root any) (any, error) {
		if !budgetOf(root).Spend(int(steps)) {
			return false, nil
		}
		v, err := evaluate(c, test, root)
		return holds(v), err
	}
}

func nativeKey(v *doc.Value) any {
	if f, ok := v.Float(); ok && v.Kind() == doc.Number {
		// jsonpath's loop over a slice would overflow on larger bounds.
		return int(max(min(f, math.MaxInt32), -math.MaxInt32))
	}
	return v.Text()
}
