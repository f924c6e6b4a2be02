package celexpr

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/doc"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/eval"
)

const sample = `{"a": {"a": {"b": "x"}, "b": null, "n": 1, "list": ["x", "y"], "t": true}, "b": "x", "n": 2, "t": false, "f": 1.0,
	"list": [{"a": {"b": "y"}, "b": "X", "list": [1, 2.5], "t": true}, {"n": 3, "list": [], "t": false}], "lists": [["x"], [1, null]]}`

// shapes holds expressions by the type that they are likely to have. A capital stands for another expression.
var shapes = map[byte][]string{
	'B': {
		"true", "false", "M.t", "M.?t.orValue(B)", "has(M.K)", "has(M.?K.K)", "M.?K.K.hasValue()", "!(B)", "(B && B)", "(B || B)",
		"(B ? B : B)", "(V == V)", "(S == S)", "(N != N)", "(N < N)", "(S >= S)", "(V in L)", "(S in M)", "S.startsWith(S)", "S.contains(S)",
		"S.matches('^x')", "S.matches(S)", "L.all(x, B)", "L.exists(y, B)", "M.exists(x, B)", "L.exists_one(x, B)", "L.all(x, y, B)",
		"M.exists(y, x, B)", "L.all(item, B)", "matchesGlob(V, V)", "sets.contains(L, L)", "variables.first",
		"(type(V) == string)", "(type(V) == map)", "(type(V) == list)",
	},
	'S': {
		"'x'", "'b'", "''", "M.b", "x", "M.?K.?b.orValue(S)", "(S + S)", "S.lowerAscii()", "S.replace(S, S)", "S.substring(N)", "string(V)",
		"toText(V)", "L.join(S)", "M.?K.or(M.?K).orValue(S)", "M.b.orValue(S)", "S.find('[xy]+')",
	},
	'N': {
		"0", "1", "-1", "1.0", "1u", "M.n", "object.f", "size(V)", "L.size()",
		"(N + N)", "(N - N)", "(N / N)", "(N % N)", "int(V)", "V.indexOf(V)",
	},
	'L': {
		"[]", "['x', 1]", "[V, V]", "[?M.?K]", "M.list", "object.list", "object.lists", "M.?list.orValue(L)", "(L + L)", "L.map(x, V)",
		"L.map(y, B, V)", "L.filter(x, B)", "M.map(x, x)", "L.flatten()", "L.transformList(x, y, V)", "variables.second",
	},
	'M': {"object", "object.a", "item", "x", "y", "{}", "M.a", "M.?a.orValue(M)", "L[N]", "refs.object", "oldObject", "{'a': V}"},
	'V': {"B", "S", "N", "L", "M", "null", "x", "y", "M.K", "M[S]", "M[?S].orValue(V)", "M.?K[S].orValue(V)", "L[?N].orValue(V)", "M.?K"},
	'K': {"a", "b", "n", "t", "list", "nope"},
}

var shapeName = regexp.MustCompile(`\b[BSNLMVK]\b`)

func generate(random *rand.Rand, shape byte, depth int) string {
	choices := shapes[shape]
	choice := choices[random.IntN(len(choices))]
	for depth <= 0 && shapeName.MatchString(choice) {
		choice = choices[random.IntN(len(choices))]
	}
	source := shapeName.ReplaceAllStringFunc(choice, func(name string) string { return generate(random, name[0], depth-1) })
	if shape != 'K' && random.IntN(3) == 0 {
		return "dyn(" + source + ")"
	}
	return source
}

func TestClosuresAgreeWithTheInterpreter(t *testing.T) {
	object, err := doc.Parse([]byte(sample))
	require.NoError(t, err)
	var scope Scope
	for _, variable := range [][2]string{{"first", "item.t"}, {"second", "object.a.list + [variables.first]"}} {
		e, err := scope.Compile(variable[1], AnyValue)
		require.NoError(t, err)
		scope = scope.With(variable[0], e)
	}
	random, compared := rand.New(rand.NewPCG(1, 2)), 0
	for range 4000 {
		source := "object.list.map(x, [object.a].map(y, " + generate(random, "BSNLV"[random.IntN(5)], 1+random.IntN(3)) + "))"
		e, err := scope.Compile(source, AnyValue)
		if err != nil {
			continue // its types do not fit
		}
		got := e.evaluateDirectly(&eval.Context{Object: object, Item: object.Get("a")})
		if got == declined {
			continue
		}
		want := e.interpret(&eval.Context{Object: object, Item: object.Get("a")})
		require.Equal(t, withTypes(want), withTypes(valueOf(got)), source)
		compared++
	}
	assert.Greater(t, compared, 1000)
}

// withTypes prints a value so that 1 and 1.0 differ.
func withTypes(v ref.Val) string {
	list, isList := v.(traits.Lister)
	if !isList {
		document, _ := documentOf(v)
		return v.Type().TypeName() + " " + string(document.JSON())
	}
	var items []string
	for each := list.Iterator(); each.HasNext() == types.True; {
		items = append(items, withTypes(each.Next()))
	}
	return "[" + strings.Join(items, ", ") + "]"
}

func TestListsThatShareTheirItemsRunOutOfBudget(t *testing.T) {
	huge := "[object.kind]" + strings.Repeat(".map(x, [x, x, x, x])", 30)
	for _, source := range []string{huge + " == " + huge, huge + "[0] in " + huge, "toText(" + huge + ") == ''"} {
		_, err := evaluate(t, source)
		assert.ErrorIs(t, err, budget.ErrSteps)
	}
}

func TestClosuresFitTheBudgetWhereTheInterpreterDoes(t *testing.T) {
	object := doc.NewObject().With("long", doc.NewString(strings.Repeat("x", 100_000))).
		With("names", doc.Strings(slices.Repeat([]string{"a"}, 1000)...)).With("few", doc.Strings(slices.Repeat([]string{"b"}, 70)...))
	for _, source := range []string{
		`!(object.long in object.names)`,
		`object.few.all(x, object.names.all(y, x != y)) && isQuantity("1")`, // the closure declines at the very end
	} {
		e, err := Scope{}.Compile(source, Bool)
		require.NoError(t, err)
		require.Equal(t, types.True, e.interpret(&eval.Context{Object: object}), source)
		assert.Equal(t, types.True, e.evaluate(&eval.Context{Object: object}), source)
	}
}

func TestRefundsForVariablesAreBounded(t *testing.T) {
	var scope Scope
	var reads []string
	for _, name := range []string{"a", "b", "c", "d", "e", "f"} {
		costly, err := scope.Compile(`lists.range(400000).size() > 0`, Bool)
		require.NoError(t, err)
		scope = scope.With(name, costly)
		declining, err := scope.Compile(`variables.`+name+` && isQuantity("1")`, Bool)
		require.NoError(t, err)
		scope = scope.With(name+"2", declining)
		reads = append(reads, "variables."+name+"2")
	}
	e, err := scope.Compile(strings.Join(reads, " && "), Bool)
	require.NoError(t, err)
	var s eval.Context
	assert.False(t, e.Holds(&s))
	assert.ErrorIs(t, s.Budget.Err(), budget.ErrSteps)
}

func TestResetForgetsTheVariablesOfMacros(t *testing.T) {
	e, err := Scope{}.Compile(`object.all(x, x == "a")`, Bool)
	require.NoError(t, err)
	s := eval.Context{Object: doc.Strings("a")}
	require.True(t, e.Holds(&s))
	s.Reset()
	assert.Equal(t, make([]*doc.Value, cap(s.Locals)), s.Locals[:cap(s.Locals)])
}
