package selector_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/doc"
	"dragnet/core/lang/selector"
)

func TestAFilterSearchesALongListInLinearSteps(t *testing.T) {
	const size = 20_000
	var low, high []*doc.Value
	for i := range size {
		low, high = append(low, doc.NewString(fmt.Sprint(i))), append(high, doc.NewString(fmt.Sprint(i+size-2)))
	}
	env := &selector.Env{}
	env.Context.Object = doc.NewObject().With("low", doc.NewList(low...)).With("high", doc.NewList(append(high, doc.NewInt(7))...))
	s, err := selector.Compile(`$.low[? @ in $.high[*]]`)
	require.NoError(t, err)
	got, err := s.Value(env)
	require.NoError(t, err)
	assert.JSONEq(t, `["19998", "19999"]`, string(got.JSON()))
}

func TestWhatAFilterKeepsEndsWithTheSelect(t *testing.T) {
	s, err := selector.Compile(`$.spec.l[? length(@.p) == length($.spec.key) + $.spec.at].n`)
	require.NoError(t, err)
	env := newEnv(t)
	for at, want := range []string{`["b"]`, `["a"]`, `[]`} {
		env.Context.Object = env.Context.Object.WithPath([]string{"spec", "at"}, doc.NewInt(int64(at)))
		got, err := s.Value(env)
		require.NoError(t, err)
		assert.Equal(t, want, string(got.JSON()))
	}
}

func TestEachIsSharedUntilTheObjectChanges(t *testing.T) {
	s, err := selector.Compile(`$.spec.l[*].n`)
	require.NoError(t, err)
	env := newEnv(t)
	each := func() (items []selector.Item, steps int) {
		before := env.Context.Budget.Spent()
		items, err := s.Each(env)
		require.NoError(t, err)
		return items, env.Context.Budget.Spent() - before
	}
	each()
	second, steps := each()
	assert.Equal(t, "b", second[1].Value.Text())
	assert.Zero(t, steps)

	env.Context.Object = env.Context.Object.Without("spec")
	third, _ := each()
	assert.Empty(t, third)
}

// countedRefs gives {"n": "b"} for every reference.
type countedRefs struct{ reads int }

func (*countedRefs) Names() []string { return nil }

func (c *countedRefs) Ref(string) (*doc.Value, error) {
	c.reads++
	return doc.NewObject().With("n", doc.NewString("b")), nil
}

func TestAFilterReadsTheVariablesOnce(t *testing.T) {
	s, err := selector.Compile(`$.spec.l[? @.n == $.syntheticRefs.variables.n].n`)
	require.NoError(t, err)
	env, refs := newEnv(t), &countedRefs{}
	env.Context.Refs = refs
	got, err := s.Value(env)
	require.NoError(t, err)
	assert.Equal(t, `["b"]`, string(got.JSON()))
	assert.Equal(t, 1, refs.reads)
}
