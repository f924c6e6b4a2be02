package selector_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/doc"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/selector"
)

func newEnv(t testing.TB) *selector.Env {
	object, err := doc.Parse([]byte(`{"kind":"W","spec":{"big":9007199254740993,"v":"1.10","at":1,"key":"v","zero":0,"off":false,
		"l":[{"n":"a","p":[1,2]},{"n":"b","p":[3],"z":0}],"it's":"q"}}`))
	require.NoError(t, err)
	env := &selector.Env{}
	env.Context.Object = object
	return env
}

func compile(t require.TestingT, source string) *selector.Select {
	s, err := selector.Compile(source)
	require.NoError(t, err, source)
	return s
}

var values = map[string]string{
	`$.kind + "@[" + '@('`:                    `"W@[@("`,
	`$.spec["it's"] + ";" =~ "[:-@[]"`:        `true`,
	`$.kind =~ "[:-@[]"`:                      `false`,
	`2 ** 3 ** 2`:                             `64`,
	`$.nope ?? false ? 1 : 2`:                 `2`,
	`$.spec.l[--1].n`:                         `"b"`,
	`$.spec.big == 9007199254740992`:          `false`,
	`$.spec.big + 2`:                          `9007199254740995`,
	`$.spec.v == "1.1"`:                       `false`,
	`$.spec.v == 1.1`:                         `true`,
	`"v" + $.spec.at`:                         `"v1"`,
	`-$.spec.at * 2 ** 3 % 5`:                 `-3`,
	`1 << 4 | ~0 & 3`:                         `3`,
	`$.spec.l[$.spec.at].n`:                   `"b"`,
	`$.spec[$.spec.key]`:                      `"1.10"`,
	`$.spec.l[length(@) - 1].n`:               `"b"`,
	`$.spec.l[? $.spec["" + @.n + "t"]].n`:    `["a"]`,
	`$.spec.l[? $.spec.l[length(@.p)]].n`:     `["b"]`,
	`$.spec['it\'s']`:                         `"q"`,
	`$.spec.l[7].n != "x"`:                    `true`,
	`isUndefined($.spec.l.n)`:                 `true`,
	`$.spec.l[? @.z].n`:                       `["b"]`,
	`$.spec.l[? length(@.p[? @ > 1]) > 0].n`:  `["a","b"]`,
	`$.spec.l[? @.n * 2 > 0 || @.n == "b"].n`: `["b"]`,
	`$.spec.l[? @.p && !@.nope].n`:            `["a","b"]`,
	`$.spec.l[::-1].n`:                        `["b","a"]`,
	`$.spec.l[0:9999999999999:9999999999999]`: `[{"n":"a","p":[1,2]}]`,
	`$..p[0]`:                         `[1,3]`,
	`$..["n"]`:                        `["a","b"]`,
	`$.spec.l..*`:                     `[{"n":"a","p":[1,2]},{"n":"b","p":[3],"z":0},"a",[1,2],1,2,"b",[3],0,3]`,
	`spec.l[*].p[-1]`:                 `[2,3]`,
	`$.kind in [$.nope, "W"]`:         `true`,
	`$.nope ? 1 : $.spec.off ? 2 : 3`: `3`,
	`$.spec.zero ?? 5`:                `0`,
	`$.kind =~ "^" + $.kind`:          `true`,
	`{"a": $.kind, "b": []}`:          `{"a":"W","b":[]}`,
	`date("2025-01-01T01:00:00+02:00") < date("2025-01-01")`: `true`,
}

func TestValues(t *testing.T) {
	for source, want := range values {
		s, err := selector.Compile(source)
		require.NoError(t, err, source)
		got, err := s.Value(newEnv(t))
		require.NoError(t, err, source)
		assert.Equal(t, want, string(got.JSON()), source)
	}
}

var mistakes = map[string]string{
	`$.a[`:                   `column 5: expected a value, found the end`,
	`$.a[? @.b[ ]`:           `column 12: expected a value, found "]"`,
	`$.a = 1`:                `column 5: expected an operator, found "="`,
	`$.a.0`:                  `column 4: write an index, or a key that begins with a digit, in brackets`,
	`$.a[1:2:3:4]`:           `column 10: expected "]", found ":"`,
	`$.kind == Pod`:          `column 11: unknown name "Pod"; a path begins with $. and text is quoted`,
	`$.a == null`:            `column 8: unknown name "null"; test with isUndefined(...) or isEmpty(...)`,
	`$.labels.app-name`:      `column 14: unknown name "name"; write a key that holds "-", "." or "/" in brackets`,
	`size($.a)`:              `column 1: unknown function "size"; there are allMatchGlob, `,
	`_at($, "a")`:            `column 1: unknown function "_at"`,
	`length($.a, $.b)`:       `column 1: length takes one argument, not 2`,
	`$.a =~ "\."`:            `column 8: the string is not closed, or has an unknown escape`,
	`$.a[? @.b =~ "("]`:      "error parsing regexp: missing closing ): `(`",
	`1 / 0 * $.a`:            `the result of / is not a number`,
	`date("soon") < $.a`:     `date takes a time such as`,
	strings.Repeat("(", 100): `nested deeper than 64 levels`,
}

func TestErrors(t *testing.T) {
	for source, want := range mistakes {
		_, err := selector.Compile(source)
		assert.ErrorContains(t, err, want, source)
	}
}

func TestItems(t *testing.T) {
	for source, want := range map[string]string{
		`$.spec.l`:                   `[] [spec l];`,
		`$.spec.l[1:].p[*]`:          `[1 0] [spec l 1 p 0];`,
		`$.spec["v","big"]`:          `[big] [spec big];[v] [spec v];`,
		`$.nope ?? $.spec.at`:        `[] [spec at];`,
		`$.kind ? $.spec.l[*].z : 1`: `[1] [spec l 1 z];`,
		`$..z`:                       `[spec l 1] [spec l 1 z];`,
		`$.spec.l[-1].p[? @ == 3]`:   `[0] [spec l 1 p 0];`,
	} {
		s, err := selector.Compile(source)
		require.NoError(t, err)
		items, err := s.Items(newEnv(t))
		require.NoError(t, err)
		var got strings.Builder
		for _, item := range items {
			fmt.Fprintf(&got, "%v %v;", item.Keys, item.Location)
		}
		assert.Equal(t, want, got.String(), source)
	}
}

func TestLongChainsAreNotNested(t *testing.T) {
	for source, want := range map[string]string{
		"$.spec.at" + strings.Repeat(" + 1", 14_000):              "14001",
		strings.Repeat(`kind == "X" || `, 7_000) + `kind == "W"`:  "true",
		strings.Repeat("$.nope ?? ", 7_000) + "$.kind":            `"W"`,
		"$.spec.at" + strings.Repeat(" * 1 + 0 == 1 && 1", 3_000): "true",
	} {
		s := compile(t, source)
		got, err := s.Value(newEnv(t))
		require.NoError(t, err)
		assert.Equal(t, want, string(got.JSON()))
		assert.NotEmpty(t, s.Outline().Paths)
	}
	_, err := selector.Compile("1" + strings.Repeat(" + 1", 15_000))
	assert.EqualError(t, err, "column 1: the select is too large: more than 30000 tokens and pattern elements")
}

func TestAKeyOfAUnionCostsStepsEvenIfItFindsNothing(t *testing.T) {
	env := &selector.Env{}
	env.Context.Object = doc.NewList(slices.Repeat([]*doc.Value{doc.NewList()}, 10_000)...)
	_, err := compile(t, "$[*][9"+strings.Repeat(",9", 10_000)+"]").Value(env)
	assert.ErrorIs(t, err, budget.ErrSteps)
}

func FuzzSelect(f *testing.F) {
	for _, seeds := range []map[string]string{values, mistakes} {
		for source := range seeds {
			f.Add(source)
		}
	}
	f.Fuzz(func(t *testing.T, source string) {
		s, err := selector.Compile(source)
		if err != nil {
			return
		}
		first, _ := s.Value(newEnv(t))
		second, _ := s.Value(newEnv(t))
		require.Equal(t, first.JSON(), second.JSON())
		items, _ := s.Items(newEnv(t))
		for _, item := range items {
			tooMany := selector.CheckKeys(len(item.Keys)+1, source, s)
			require.True(t, tooMany != nil || strings.Contains(source, ".."), "it captures what it says")
		}
		s.Outline()
		s.Conditions()
	})
}
