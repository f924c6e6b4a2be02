package render

import (
	"maps"
	"math"
	"reflect"
	"slices"
	"sync"
	"text/template"

	"github.com/Masterminds/sprig/v3"

	"dragnet/core/doc"
	"dragnet/core/lang/funcs"
)

// builtins are the functions of text/template that are used as they are, since they take constant time.
var builtins = []string{"and", "or", "not", "len", "call"}

// function is a template function with its cost.
type function struct {
	// plain is the function itself, unless bound makes one for each executor.
	plain any
	bound func(x *executor) any
	// cost returns the steps of a call before it is made, with variadic arguments spread out.
	cost cost
	// mutates says that it changes its first argument.
	mutates bool
	// prints says that a missing value among its arguments would become text.
	prints bool
}

// funcMap is Sprig without the environment and the network, plus toYaml and fromYaml.
var funcMap = sync.OnceValue(func() map[string]function {
	all := map[string]function{}
	for name, f := range sprig.TxtFuncMap() {
		all[name] = function{plain: f}
	}
	for _, name := range []string{"env", "expandenv", "getHostByName"} {
		delete(all, name)
	}
	for name, f := range map[string]any{
		"html": template.HTMLEscaper, "js": template.JSEscaper, "urlquery": template.URLQueryEscaper,
		"toString": sprint, "print": sprint, "println": sprintln, "printf": sprintf,
		"index": index, "eq": equalsAny, "ne": differs,
		"lt": ordered(func(order int) bool { return order < 0 }), "le": ordered(func(order int) bool { return order <= 0 }),
		"gt": ordered(func(order int) bool { return order > 0 }), "ge": ordered(func(order int) bool { return order >= 0 }),
		"keys": sortedKeys, "values": sortedValues,
		"toYaml": toYAML, "mustToYaml": toYAML, "fromJson": fromJSON, "mustFromJson": mustFromJSON,
	} {
		all[name] = function{plain: f}
	}
	maps.Copy(all, regexFunctions())
	maps.Copy(all, clockFunctions(all))
	maps.Copy(all, mutatingFunctions(all))
	all["fromYaml"] = function{bound: func(x *executor) any { return x.fromYAML }}
	for _, name := range randomFunctions {
		all[name] = drawable(name, all[name])
	}
	for name, f := range all {
		f.cost = costOf(name)
		f.prints = slices.Contains([]string{"print", "println", "printf", "toString", "quote", "squote", "html", "js", "urlquery"}, name)
		all[name] = f
	}
	for name, f := range funcs.All() {
		all[name] = function{plain: shared(f), cost: sumOf(fixedCost(f.Steps), deepCost(slowText, 1))}
	}
	return all
})

// shared adapts a function that selects have too. Undefined is a missing value.
func shared(f funcs.Function) any {
	call := func(args ...any) (any, error) {
		values := make([]*doc.Value, len(args))
		for i, arg := range args {
			if text, isText := arg.(string); isText {
				values[i] = doc.NewString(text)
				continue
			}
			value, err := doc.FromGo(arg)
			if err != nil {
				return nil, err
			}
			values[i] = value
		}
		return f.Call(values).Go(), nil
	}
	if f.Arity == 1 {
		return func(a any) (any, error) { return call(a) }
	}
	return func(a, b any) (any, error) { return call(a, b) }
}

// bind returns the function as x calls it: charged for first, so that it cannot outrun the budget.
func (f function) bind(x *executor) any {
	plain := f.plain
	if f.bound != nil {
		plain = f.bound(x)
	}
	// The common signatures need no second round of reflection.
	switch call := plain.(type) {
	case func(string) string:
		return func(a string) string { f.charge(x, a); return call(a) }
	case func(string, string) string:
		return func(a, b string) string { f.charge(x, a, b); return call(a, b) }
	case func(any, any) (any, error):
		return func(a, b any) (any, error) { f.charge(x, a, b); return call(a, b) }
	}
	target := reflect.ValueOf(plain)
	variadic := target.Type().IsVariadic()
	return reflect.MakeFunc(target.Type(), func(in []reflect.Value) []reflect.Value {
		args := make([]any, 0, len(in))
		for i, arg := range in {
			if !variadic || i < len(in)-1 {
				args = append(args, arg.Interface())
				continue
			}
			for j := range arg.Len() {
				args = append(args, arg.Index(j).Interface())
			}
		}
		f.charge(x, args...)
		if slices.ContainsFunc(args, isMissing) {
			defer reportMissing()
		}
		if f.prints {
			rest, _ := reflect.TypeAssert[[]any](in[len(in)-1])
			withoutExponents(rest)
		}
		if variadic {
			return target.CallSlice(in)
		}
		return target.Call(in)
	}).Interface()
}

func isMissing(arg any) bool { return arg == nil }

// reportMissing gives the real cause where Sprig, as in first, panics on a missing value.
func reportMissing() {
	if recover() != nil {
		panic(ErrMissing)
	}
}

// withoutExponents turns the whole numbers among variadic arguments into integers, so that they print as such.
func withoutExponents(args []any) {
	for i, arg := range args {
		if f, ok := arg.(float64); ok && f == math.Trunc(f) && math.Abs(f) < 1e18 {
			args[i] = int(f)
		} else if n, ok := arg.(int64); ok {
			args[i] = int(n)
		}
	}
}

// charge spends the cost of a call.
func (f function) charge(x *executor, args ...any) {
	if f.prints && slices.ContainsFunc(args, isMissing) {
		panic(ErrMissing)
	}
	x.spend(f.cost(args))
}
