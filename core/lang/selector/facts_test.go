package selector_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/doc"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/selector"
)

// params is the references of a rule that has nothing else.
type params string

func (params) Names() []string { return []string{eval.Params} }

func (p params) Ref(name string) (*doc.Value, error) {
	return doc.NewObject().WithPath([]string{eval.Params, "v"}, doc.NewString(string(p))).Get(name), nil
}

func TestReadsAndSharing(t *testing.T) {
	for _, c := range []struct {
		source, reads string
		shared        bool
	}{
		{`$.spec.l[0].n`, `[[spec l 0 n]]`, true},
		{`$["sp" + "ec"].v`, `[[spec v]]`, true},
		{`$.spec[$.spec.key].x`, `[[spec key] [spec]]`, true},
		{`$.syntheticRefs.namespace[$.kind]`, `[[kind] [syntheticRefs namespace]]`, true},
		{`$`, `[[]]`, true},
		{`$.*.params.v`, `[[]]`, true},
		{`$[? @.params].params.v`, `[[]]`, true},
		{`$..v`, `[[]]`, true},
		{`$..["syntheticRefs"].params.v`, `[[]]`, true},
		{`$..[@.syntheticRefs.params.v == "one" ? "kind" : "spec"]`, `[[]]`, true},
		{`$["kind", "spec"]`, `[[]]`, true},

		{`$.syntheticRefs.params.v`, `[[syntheticRefs params v]]`, false},
		{`$["synthetic" + "Refs"].params.v`, `[[syntheticRefs params v]]`, false},
		{`$.syntheticRefs["par" + "ams"].v`, `[[syntheticRefs params v]]`, false},
		{`$[$.nope ?? "syntheticRefs"].params.v`, `[[nope] [] [syntheticRefs]]`, false},
		{`$[(true ? "syntheticRefs" : "x")].params.v`, `[[] [syntheticRefs]]`, false},
		{`$.syntheticRefs[$.nope ?? "params"].v`, `[[nope] [syntheticRefs]]`, false},
		{`$.syntheticRefs["params", "x"].v`, `[[syntheticRefs]]`, false},
		{`$["syntheticRefs", "x"].params.v`, `[[] [syntheticRefs]]`, false},
		{`$["x", "synthetic" + "Refs"].params.v`, `[[] [syntheticRefs]]`, false},
		{`$["x", @.syntheticRefs.params.v == "one" ? "kind" : "spec"]`, `[[] [syntheticRefs]]`, false},
		{`$.spec.l[? $[@.nope ?? "syntheticRefs"].params.v == "one"]`, `[[] [syntheticRefs] [spec l]]`, false},
	} {
		s := compile(t, c.source)
		assert.Equal(t, c.reads, fmt.Sprint(s.Reads()), c.source)
		assert.Equal(t, c.shared, s.Shared(), c.source)

		value := func(of params) string {
			env := newEnv(t)
			env.Context.Refs = of
			v, err := s.Value(env)
			require.NoError(t, err, c.source)
			return string(v.JSON())
		}
		assert.Equal(t, c.shared, value("one") == value("two"), "%s gives the same for every rule", c.source)
	}
}

func TestAUnionCapturesTheKeyOfTheReferences(t *testing.T) {
	env := newEnv(t)
	env.Context.Refs = params("one")
	items, err := compile(t, `$["syntheticRefs", "x"].params.v`).Items(env)
	require.NoError(t, err)
	require.Len(t, items, 1)
	assert.Equal(t, "[syntheticRefs]", fmt.Sprint(items[0].Keys))
	assert.Nil(t, items[0].Location)
}

func TestItemReads(t *testing.T) {
	s := compile(t, `$.m[@.name] == @.l[? @.a.b].c`)
	assert.True(t, s.UsesItem())
	assert.Equal(t, [][]string{{"name"}, {"a", "b"}, {"l"}}, s.ItemReads())
	assert.Equal(t, [][]string{{"name"}, {"l"}}, s.EachReads())
	assert.False(t, compile(t, `$.l[length(@) - 1]`).UsesItem())
}

func TestConditions(t *testing.T) {
	for source, want := range map[string]string{
		`"Pod" == kind && $.a > 1`:                 `$.kind true ["Pod"] "";`,
		`$['kind'] == "P" + "od"`:                  `$.kind true ["Pod"] "";`,
		`($.k == "A" || $["k"] in ["B", -1]) && 1`: `$.k true ["A" "B" "-1"] "";`,
		`$.l[? @.image =~ "x"].name`:               `$.l[*].image false [] "x";`,
		`$..l[? @['a.b'][0] == 1 && kind == "A"]`:  `$..l[*]["a.b"]["0"] false ["1"] "";$.kind true ["A"] "";`,
		`$.l[? @.n == "a"].p[1:][? @ == 2]`:        `$.l[*].n false ["a"] "";$.l[*].p[*][*] false ["2"] "";`,
		`$.k == "A" || $.j == "B"`:                 ``,
		`$.k == "A" ? false : true`:                ``,
		`$.k == "A" ?? true`:                       ``,
		`$.k == "A" == false`:                      ``,
		`!($.k == "A")`:                            ``,
		`$.l[? @.a == 1] && true`:                  ``,
		`$.l[? @.m[@.k] == 1]`:                     ``,
		`$["syntheticRefs", "x"][? @.v == "one"]`:  ``,
	} {
		got := ""
		for _, c := range compile(t, source).Conditions() {
			got += fmt.Sprintf("%s %t %q %q;", c.Path, c.Whole, c.Values, c.Pattern)
		}
		assert.Equal(t, want, got, source)
	}
}

func TestPathOf(t *testing.T) {
	s := selector.PathOf("spec", "it's")
	assert.Equal(t, `$.spec["it's"]`, s.String())
	assert.True(t, s.Plain() && s.Shared())
	assert.Equal(t, [][]string{{"spec", "it's"}}, s.Reads())
	assert.Same(t, s, compile(t, `spec['it\'s'] == 1`).Conditions()[0].Path)
	v, err := s.Value(newEnv(t))
	require.NoError(t, err)
	assert.Equal(t, "q", v.Text())
}

func TestOutline(t *testing.T) {
	type (
		step = selector.Step
		name = selector.Name
	)
	outline := compile(t, `!isEmpty($.l[? !@.a]["x", "y"])`).Outline()
	filtered := []step{{Keys: []name{{"l", 11}}}, {Kind: selector.Filtered}}
	assert.Equal(t, []*selector.Path{
		{Offset: 9, Test: selector.IsNotEmpty, Steps: append(filtered, step{Keys: []name{{"x", 21}, {"y", 26}}})},
		{Offset: 16, Test: selector.IsFalse, Inherited: 2, Steps: append(filtered, step{Keys: []name{{"a", 18}}})},
	}, outline.Paths)
	assert.Same(t, outline.Paths[0], outline.Tested)
	assert.Nil(t, outline.Whole)
}
