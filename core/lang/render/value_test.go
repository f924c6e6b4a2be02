package render_test

import (
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/doc"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/render"
	"dragnet/core/lang/selector"
)

func TestAValueIsRenderedAgainOnlyIfItMayDiffer(t *testing.T) {
	list := doc.NewList(doc.NewString("a"), doc.NewString("b"))
	for source, same := range map[string]bool{
		`"{{ toJson .Target.list }}"`:                            true,
		`{"a": "{{ .Target.kind }}"}`:                            true,
		`"{{ .SelectedItem }}"`:                                  false,
		`"{{ .#0 }}"`:                                            false,
		`"{{ toJson . }}"`:                                       false,
		`"{{ uuidv4 }}"`:                                         false,
		`{"{{ .SelectedItem }}": "{{ .Target.kind }}"}`:          false,
		`"{{ with .Target.kind }}{{ $.SelectedItem }}{{ end }}"`: false,
	} {
		v, err := render.CompileJSON([]byte(source))
		require.NoError(t, err)
		in := render.Input{Context: &eval.Context{Object: doc.NewObject().With("kind", doc.NewString("W")).With("list", list)}}
		var results [2]*doc.Value
		for i := range results {
			in.Item = selector.Item{Value: list.At(i), Keys: []selector.Key{{In: list, Position: i}}}
			results[i], err = v.Render(&in)
			require.NoError(t, err, source)
		}
		assert.Equal(t, same, results[0] == results[1], source)
		assert.Equal(t, same, doc.Equal(results[0], results[1]), source)
	}
}

func TestTemplatesReadOnlyTheClockOfTheRequest(t *testing.T) {
	now := time.Date(2001, 2, 3, 23, 30, 0, 0, time.UTC).In(time.FixedZone("east", 3600))
	for source, want := range map[string]string{
		`{{ now }}`: "2001-02-03 23:30:00 +0000 UTC",
		`{{ now | date "15:04" }} {{ htmlDate now }}`:            "23:30 2001-02-03",
		`{{ date "2006" "no time" }} {{ date "2006" 0 }}`:        "2001 1970",
		`{{ dateInZone "02 15:04" "" "Asia/Tokyo" }}`:            "04 08:30",
		`{{ toDate "2006-01-02" "2001-02-01" | ago }}`:           "71h30m0s",
		`{{ toDate "2006-01-02" "2001-02-01" | durationRound }}`: "2d",
	} {
		text, err := render.CompileText(source)
		require.NoError(t, err)
		got, err := text.Render(&render.Input{Context: &eval.Context{Now: now}})
		require.NoError(t, err)
		assert.Equal(t, want, got, source)
	}
}

type params struct{ *doc.Value }

func (params) Names() []string                  { return nil }
func (p params) Ref(string) (*doc.Value, error) { return p.Value, nil }

func TestAValueFromParamsIsKeptOnlyForThoseParams(t *testing.T) {
	run := func(source, namespace string, p params) (result *doc.Value, steps int) {
		v, err := render.CompileValue(source)
		require.NoError(t, err)
		t.Cleanup(func() { runtime.KeepAlive(v) })
		in := &render.Input{Context: &eval.Context{Object: doc.NewObject(), Namespace: namespace, Refs: p}}
		result, err = v.Render(in)
		require.NoError(t, err)
		return result, in.Context.Budget.Spent()
	}
	const source = "{{ .Target.syntheticRefs.params }}"
	a, b := params{doc.NewString("a")}, params{doc.NewString("b")}
	first, firstSteps := run(source, "x", a)
	second, secondSteps := run(source, "y", a)
	assert.Same(t, first, second)
	assert.Equal(t, firstSteps, secondSteps)

	other, _ := run(source, "x", b)
	assert.Equal(t, "b", other.Text())
	for _, namespace := range []string{"x", "y"} {
		got, _ := run(source+"{{ .Namespace }}", namespace, a)
		assert.Equal(t, "a"+namespace, got.Text())
	}
}
