package selector

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"dragnet/core/doc"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/funcs"
)

type function struct {
	// apply must not keep args.
	apply func(args []*doc.Value) (*doc.Value, error)
	// metered, if set, takes the place of apply.
	metered func(args []*doc.Value, b *budget.Budget) *doc.Value
	// arity is set for the functions that have a name.
	arity int
	// steps is the cost of a call besides the size of its arguments, if it is more than that of an operator.
	steps int
	// bytesPerStep is how much of its arguments a step covers, if that is more than a byte.
	bytesPerStep int
	// test is what the function asks of the presence of its argument.
	test Test

	// takes, if set, holds the types of first argument that it works on, and gives those of its result.
	takes, gives Types
	// name is for messages.
	name string
}

var (
	functions = withShared(map[string]*function{
		"isDefined":   {arity: 1, gives: Bool, test: IsDefined, apply: predicate(func(v *doc.Value) bool { return v != nil })},
		"isUndefined": {arity: 1, gives: Bool, test: IsUndefined, apply: predicate(func(v *doc.Value) bool { return v == nil })},
		"isEmpty":     {arity: 1, gives: Bool, test: IsEmpty, apply: predicate(isEmpty)},
		"isNotEmpty":  {arity: 1, gives: Bool, test: IsNotEmpty, apply: predicate(func(v *doc.Value) bool { return !isEmpty(v) })},
		"length":      {arity: 1, takes: String | List | Map, gives: Number, apply: length},
		"date":        {arity: 1, steps: 200, takes: String, gives: String, apply: date},

		"overlappingHosts": {arity: 2, steps: 20, bytesPerStep: budget.BytesPerStep, takes: List, gives: List, apply: overlappingHosts},
	})
	prefixes = map[string]*function{
		"!": {gives: Bool, test: IsFalse, apply: predicate(func(v *doc.Value) bool { return !truth(v) })},
		"-": subtractFrom("-", 0),
		"~": subtractFrom("~", -1),
	}
	listLiteral = &function{gives: List, apply: func(args []*doc.Value) (*doc.Value, error) { return doc.NewList(args...), nil }}
	mapLiteral  = &function{gives: Map, apply: newMap}
)

func withShared(all map[string]*function) map[string]*function {
	for name, f := range funcs.All() {
		apply := func(args []*doc.Value) (*doc.Value, error) { return f.Call(args), nil }
		all[name] = &function{arity: f.Arity, steps: f.Steps, takes: Scalar, gives: Scalar | Undefined, apply: apply}
	}
	gives := map[doc.Kind]Types{doc.Bool: Bool, doc.Number: Number, doc.String: String, doc.List: List}
	add := func(name string, f funcs.Metered, takes Types) {
		all[name] = &function{arity: f.Arity, steps: 10, takes: takes, gives: cmp.Or(gives[f.Gives], AnyType) | Undefined, metered: f.Call}
	}
	for name, f := range funcs.General() {
		add(name, f, 0)
	}
	for name, f := range funcs.OnText() {
		add(name, f, Scalar)
	}
	all["join"].takes = List
	for name := range strings.FieldsSeq("compareVersions greaterThan atLeast lessThan atMost sameAmount regexReplace fromJson") {
		all[name].takes = Scalar
	}
	for name, f := range all {
		f.name = name
	}
	return all
}

func (f *function) call(args []*doc.Value, b *budget.Budget) (*doc.Value, error) {
	if f.metered == nil {
		return f.apply(args)
	}
	result := f.metered(args, b)
	return result, b.Err()
}

func subtractFrom(symbol string, n int64) *function {
	return &function{name: symbol, takes: Numeric, gives: Number, apply: func(args []*doc.Value) (*doc.Value, error) {
		return subtract(doc.NewInt(n), cmp.Or(funcs.Number(args[0]), args[0]))
	}}
}

func predicate(holds func(*doc.Value) bool) func([]*doc.Value) (*doc.Value, error) {
	return func(args []*doc.Value) (*doc.Value, error) { return doc.NewBool(holds(args[0])), nil }
}

func isEmpty(v *doc.Value) bool { return v.Text() == "" && v.Len() == 0 }

func length(args []*doc.Value) (*doc.Value, error) {
	v := args[0]
	if kind := v.Kind(); kind == doc.Bool || kind == doc.Number {
		return nil, typeError("length", v)
	}
	return doc.NewInt(int64(len(v.Text()) + v.Len())), nil
}

// date returns a time in UTC as text, which sorts as the times do.
func date(args []*doc.Value) (*doc.Value, error) {
	for _, layout := range [...]string{
		time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02 15:04", "2006-01-02 15:04:05Z07:00",
		"2006-01-02T15Z0700", "2006-01-02T15:04Z0700", "2006-01-02T15:04:05Z0700",
		time.ANSIC, time.UnixDate, time.RubyDate, time.Kitchen,
	} {
		if t, err := time.ParseInLocation(layout, args[0].Text(), time.UTC); err == nil {
			return doc.NewString(t.UTC().String()), nil
		}
	}
	return nil, aboutOperands(errors.New("date takes a time such as 2025-01-31 or 2025-01-31T10:00:00Z"), args[0])
}

func newMap(args []*doc.Value) (*doc.Value, error) {
	var members []doc.Member
	for i := 0; i < len(args); i += 2 {
		members = append(members, doc.Member{Key: args[i].Text(), Value: args[i+1]})
	}
	return doc.NewObject(members...), nil
}
