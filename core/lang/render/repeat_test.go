package render_test

import (
	"testing"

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
