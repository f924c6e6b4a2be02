package render

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/doc"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/selector"
)

var (
	sampleOperands = strings.Fields(`.Target.s .Target.n .Target.f .Target.m .Target.l .Target.none .Target.nope .Target.nope.s .Target.none.s
		.Target.s.s $.Target.m.s .Target.syntheticRefs.podSpec.s .Target.syntheticRefs.nope.s .SelectedItem .SelectedItem.s .Namespace .Nope
		.SelectKeyParts "s" "" 0 1 010 1.5 true`)
	sampleFunctions = strings.Fields("upper toJson toYaml quote toString print imageTag withRegistry trimPrefix join default index first len")
)

func samplePipeline(random *rand.Rand, depth int) string {
	pick := func(words []string) string { return words[random.IntN(len(words))] }
	if depth == 0 {
		return pick(sampleOperands)
	}
	call := pick(sampleFunctions)
	if random.IntN(2) == 0 {
		call += " " + pick(sampleOperands)
	}
	if random.IntN(2) == 0 {
		return samplePipeline(random, depth-1) + " | " + call
	}
	return call + " (" + samplePipeline(random, depth-1) + ")"
}

func TestClosuresAgreeWithTextTemplate(t *testing.T) {
	object, err := doc.Parse([]byte(`{"apiVersion": "v1", "kind": "Pod", "spec": {"s": "nginx:1"},
		"s": "a <b>", "n": 3, "f": 1e10, "m": {"s": "x", "a": null}, "l": ["p", 2], "none": null}`))
	require.NoError(t, err)
	random, direct := rand.New(rand.NewPCG(1, 2)), 0
	for range 5000 {
		source := "a: {{ " + samplePipeline(random, random.IntN(3)) + " }}"
		p, err := compile(source, random.IntN(2) == 0)
		require.NoError(t, err, source)
		item := object.At(random.IntN(object.Len() + 1))
		run := func() (output []any, err error) {
			x := p.acquire()
			defer x.release()
			err = x.run(&Input{Context: &eval.Context{Object: object, Namespace: "team"}, Item: selector.Item{Value: item}})
			for _, h := range x.placeholders {
				output = append(output, h.format, h.text)
			}
			return append(output, string(x.out)), err
		}
		got, gotErr := run()
		if p.direct != nil && gotErr == nil {
			direct++
		}
		p.direct = nil
		want, wantErr := run()
		require.Equal(t, fmt.Sprint(want, wantErr), fmt.Sprint(got, gotErr), source)
	}
	assert.Greater(t, direct, 1000)
}

func TestALargeMapIsCopiedOnceForAllItems(t *testing.T) {
	members := make([]doc.Member, 2000)
	for i := range members {
		members[i] = doc.Member{Key: strconv.Itoa(i), Value: doc.NewString("x")}
	}
	value, err := CompileValue(`{{ index .Target.data .SelectedItem }}`)
	require.NoError(t, err)
	in := Input{Context: &eval.Context{Object: doc.NewObject().With("data", doc.NewObject(members...))}}
	for _, m := range members {
		in.Item.Value = doc.NewString(m.Key)
		got, err := value.Render(&in)
		require.NoError(t, err)
		require.Equal(t, "x", got.Text())
	}
}

func TestVariablesAreLeftToTextTemplate(t *testing.T) {
	p, err := compile(`{{ .Target.syntheticRefs.variables.a }}`, false)
	require.NoError(t, err)
	assert.Nil(t, p.direct)
}
