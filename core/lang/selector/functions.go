package selector

import (
	"context"
	"errors"
	"time"

	"github.com/PaesslerAG/gval"

	"dragnet/core/doc"
	"dragnet/core/lang/funcs"
)

// function is unary or variadic.
type function struct {
	unary    func(v *doc.Value) (any, error)
	variadic func(args []*doc.Value) (any, error)
	// arity is the number of arguments that a select must give a variadic function.
	arity int
	// steps is the cost of a call, if it is more than that of an operator.
	steps int
}

var functions = withShared(map[string]function{
	"isDefined":   test(func(v *doc.Value) bool { return v != nil }),
	"isUndefined": test(func(v *doc.Value) bool { return v == nil }),
	"isEmpty":     test(isEmpty),
	"isNotEmpty":  test(func(v *doc.Value) bool { return !isEmpty(v) }),
	"length":      {unary: length},
	"date":        {unary: date, steps: 200},

	fnNot:    test(func(v *doc.Value) bool { return !truth(v) }),
	fnNegate: {unary: func(v *doc.Value) (any, error) { return subtract(doc.NewInt(0), v) }},
	fnInvert: {unary: func(v *doc.Value) (any, error) { return subtract(doc.NewInt(-1), v) }},
	fnList:   {variadic: func(args []*doc.Value) (any, error) { return doc.NewList(args[1:]...), nil }},
	fnMap:    {variadic: newMap},
})

func withShared(all map[string]function) map[string]function {
	for name, f := range funcs.All() {
		all[name] = function{arity: f.Arity, steps: f.Steps, variadic: func(args []*doc.Value) (any, error) { return f.Call(args), nil }}
	}
	return all
}

func test(holds func(*doc.Value) bool) function {
	return function{unary: func(v *doc.Value) (any, error) { return holds(v), nil }}
}

func (f function) bind(args []gval.Evaluable) gval.Evaluable {
	if f.unary != nil {
		return func(c context.Context, root any) (any, error) {
			v, err := evaluate(c, args[0], root)
			if err != nil || f.steps > 0 && !budgetOf(root).Spend(f.steps+len(v.Text())) {
				return nil, err
			}
			return f.unary(v)
		}
	}
	return func(c context.Context, root any) (any, error) {
		values := make([]*doc.Value, len(args))
		for i, arg := range args {
			var err error
			if values[i], err = evaluate(c, arg, root); err != nil {
				return nil, err
			}
			if f.steps > 0 && !budgetOf(root).Spend(f.steps/len(args)+values[i].Size()) {
				return nil, nil
			}
		}
		return f.variadic(values)
	}
}

func isEmpty(v *doc.Value) bool { return v.Text() == "" && v.Len() == 0 }

func length(v *doc.Value) (any, error) {
	if kind := v.Kind(); kind == doc.Bool || kind == doc.Number {
		return nil, typeError("length", v)
	}
	return doc.NewInt(int64(len(v.Text()) + v.Len())), nil
}

// date returns a time in UTC as text, which sorts as the times do.
func date(v *doc.Value) (any, error) {
	for _, layout := range [...]string{
		time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02 15:04", "2006-01-02 15:04:05Z07:00",
		"2006-01-02T15Z0700", "2006-01-02T15:04Z0700", "2006-01-02T15:04:05Z0700",
		time.ANSIC, time.UnixDate, time.RubyDate, time.Kitchen,
	} {
		if t, err := time.ParseInLocation(layout, v.Text(), time.UTC); err == nil {
			return doc.NewString(t.UTC().String()), nil
		}
	}
	return nil, errors.New("date takes a time such as 2025-01-31 or 2025-01-31T10:00:00Z")
}

func newMap(args []*doc.Value) (any, error) {
	var members []doc.Member
	for i := 1; i < len(args); i += 2 {
		members = append(members, doc.Member{Key: args[i].Text(), Value: args[i+1]})
	}
	return doc.NewObject(members...), nil
}
