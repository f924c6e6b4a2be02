package generate

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/controllers/generate/fieldset"
	"dragnet/controllers/watch"
	"dragnet/core/doc"
)

func TestAnEditedLoanChangesOnlyWhatItsEditorCould(t *testing.T) {
	o := ownerOf(client.ObjectKey{Namespace: "system", Name: "rule"})
	object, err := doc.Parse([]byte(`{"apiVersion":"v1","kind":"Pod","metadata":{"name":"a","namespace":"own","uid":"u","labels":{"l":"x"}},"status":{"phase":"x"}}`))
	require.NoError(t, err)
	asFound := func(path fieldset.Path) *doc.Value {
		return o.asFound(&watch.Object{
			Value:   annotated(object, o.loanKey(), loan{Fields: []borrowed{{Path: path, Earlier: doc.NewString("edited")}}}),
			Applied: map[string]*doc.Value{o.borrower: doc.NewObject().WithPath(append(path[:len(path):len(path)], "."), doc.NewObject())},
		})
	}
	for _, path := range []fieldset.Path{
		{}, {"v:1"}, {"f:apiVersion"}, {"f:kind"}, {"f:status", "f:phase"}, {"f:metadata"}, {"f:metadata", "v:1"},
		{"f:metadata", "f:name"}, {"f:metadata", "f:namespace"}, {"f:metadata", "f:uid"}, {"f:metadata", "f:deletionTimestamp"},
	} {
		assert.Equal(t, object.String(), asFound(path).String(), "%q", path)
	}
	assert.Equal(t, "edited", asFound(fieldset.Path{"f:metadata", "f:labels", "f:l"}).Get("metadata", "labels", "l").Text())
}
