package celexpr

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/doc"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/eval"
)

func evaluate(t *testing.T, source string) (bool, error) {
	object, err := doc.Parse([]byte(`{"kind": "Pod", "n": 9007199254740993, "f": 0.5, "none": null, "list": [1, 2], "map": {"a": "x"}}`))
	require.NoError(t, err)
	e, err := Scope{}.Compile(source, Bool)
	require.NoError(t, err)
	s := eval.Context{Object: object}
	holds := e.Holds(&s)
	return holds, s.Budget.Err()
}

func TestValues(t *testing.T) {
	for _, source := range []string{
		`object.list.orValue([]) == [1, 2] && object.?nope.orValue(1) == 1 && object.?map.orValue({}).?a.orValue("") == "x"`,
		`"a/b".split("/")[object.list.size() - 1].startsWith("b") && object.list[size(object.map) - 1] == 1`,
		`object.n == 9007199254740993 && object.n != 9007199254740992`,
		`object.f < 1 && object.none == null && oldObject == null`,
		`object.list == [1, 2] && object.list.all(n, n > 0) && 2 in object.list`,
		`object.map == {"a": "x"} && {"a": "x"} == object.map && "a" in object.map && object.map.all(k, v, k + v == "ax")`,
		`!has(object.nope) && object.?nope.orValue(3) == 3`,
		`quantity("1Gi").isGreaterThan(quantity("1G")) && cidr("10.0.0.0/8").containsIP("10.1.2.3") && object.kind.matches("^P")`,
	} {
		holds, err := evaluate(t, source)
		require.NoError(t, err, source)
		assert.True(t, holds, source)
	}
}

func TestCompileErrors(t *testing.T) {
	for source, want := range map[string]string{
		`nope`:                               "line 1, column 1: undeclared reference to 'nope'",
		`1 + 1`:                              "the expression must give a bool, not int",
		`object.kind.matches("(")`:           "missing closing )",
		strings.Repeat(" ", 10_001) + "true": "exceeds limit",
	} {
		_, err := Scope{}.Compile(source, Bool)
		assert.ErrorContains(t, err, want)
	}
}

func TestFailuresStopTheRule(t *testing.T) {
	for source, want := range map[string]string{
		`object.nope == 1`: "the CEL expression failed: no such key: nope",
		`object.kind`:      "the CEL expression failed: it gives string, not a bool",
		`lists.range(5000).all(a, lists.range(5000).all(b, a + b >= 0))`: budget.ErrSteps.Error(),
		`lists.range(2000000000).size() > 0`:                             budget.ErrSteps.Error(),
	} {
		holds, err := evaluate(t, source)
		assert.False(t, holds)
		assert.EqualError(t, err, want)
	}
}

func TestReads(t *testing.T) {
	e, err := Scope{}.Compile(`object.spec["a"].?b.hasValue() && params.list[item.index].c && object.ports.all(p, p.open)`, Bool)
	require.NoError(t, err)
	assert.ElementsMatch(t, [][]string{{"object", "spec", "a", "b"}, {"params", "list"}, {"item", "index"}, {"object", "ports"}}, e.Reads())
	assert.Equal(t, [][]string{{"index"}}, e.ItemReads())
	assert.True(t, e.NeedsItem())

	e, err = Scope{}.Compile(`object.list.all(item, item > 0)`, Bool)
	require.NoError(t, err)
	assert.False(t, e.NeedsItem())
}

func TestTypeConditions(t *testing.T) {
	e, err := Scope{}.Compile(`object.apiVersion == "v1" && !(object.kind != "Pod" && !object.kind.endsWith("Set"))`, Bool)
	require.NoError(t, err)
	conditions := e.TypeConditions(true)
	assert.Equal(t, []Condition{{"kind", []string{"Pod"}, []string{"Set$"}}, {Field: "apiVersion", Values: []string{"v1"}}}, conditions)
	assert.Equal(t, "^Pod$|(?:Set$)", conditions[0].Pattern())
	assert.Empty(t, e.TypeConditions(false))
}
