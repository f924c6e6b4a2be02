package writer

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/controllers/cluster"
	"dragnet/core/doc"
	"dragnet/core/kube/marks"
)

var owner = OwnerOf(client.ObjectKey{Namespace: "system", Name: "rule"})

// pod has a field record with one field, whose previous value is "edited", and which the rule holds.
func pod(t *testing.T, steps ...string) *cluster.Object {
	path, err := json.Marshal(steps)
	require.NoError(t, err)
	record := fmt.Sprintf(`{"rule":"system/rule","digest":"d","fields":[{"path":%s,"earlier":"edited","found":3}]}`, path)
	object, err := cluster.Decode(fmt.Appendf(nil, `{"apiVersion":"v1","kind":"Pod","status":{"phase":"x"},
"metadata":{"name":"a","namespace":"own","uid":"u","labels":{"l":"x"},"annotations":{%q:%q},
"managedFields":[{"manager":"dragnet-fields/system/rule","operation":"Apply","fieldsV1":%s}]}}`,
		owner.recordKey(), record, doc.NewObject().WithPath(steps, doc.NewObject()).JSON()))
	require.NoError(t, err)
	return object
}

func TestAnEditedRecordChangesOnlyWhatItsEditorCould(t *testing.T) {
	const untouched = `{"apiVersion":"v1","kind":"Pod","status":{"phase":"x"},
"metadata":{"name":"a","namespace":"own","uid":"u","labels":{"l":"x"}}}`
	for _, path := range [][]string{
		{}, {"v:1"}, {"k:{"}, {"f:apiVersion"}, {"f:kind"}, {"f:status", "f:phase"}, {"f:metadata"}, {"f:metadata", "v:1"},
		{"f:metadata", "f:name"}, {"f:metadata", "f:namespace"}, {"f:metadata", "f:uid"}, {"f:metadata", "f:deletionTimestamp"},
	} {
		assert.JSONEq(t, untouched, string(owner.Original(pod(t, path...)).JSON()), "%q", path)
	}
	assert.Equal(t, "edited", owner.Original(pod(t, "f:metadata", "f:labels", "f:l")).Get("metadata", "labels", "l").Text())
}

// Clusters hold marks in this form.
func TestTheStoredFormOfMarksStays(t *testing.T) {
	managers := marks.Managers{Object: "dragnet/system/rule", Fields: "dragnet-fields/system/rule", Restored: "dragnet-restored/system"}
	assert.Equal(t, Owner{"system/rule", "599bf72b98d9a0d64e9d70dd", managers}, owner)
	for key, c := range map[string]struct {
		text  string
		again func(*doc.Value) *doc.Value
	}{
		"admission.kubemod.io/generated": {
			`{"rule":"system/rule","for":{"kind":"Namespace","name":"a"},"as":"Role a/r","depth":1,"digest":"d"}`,
			func(v *doc.Value) *doc.Value { return annotated(nil, marks.Provenance, ProvenanceOf(v)) },
		},
		"admission.kubemod.io/fields-599bf72b98d9a0d64e9d70dd": {
			`{"rule":"system/rule","digest":"d","fields":[` +
				`{"path":["f:spec","f:ports","k:{\"port\":80,\"protocol\":\"TCP\"}","f:name"],"earlier":"web","found":4},` +
				`{"path":["f:metadata","f:finalizers","v:\"a\""],"found":1}]}`,
			func(v *doc.Value) *doc.Value {
				return annotated(nil, owner.recordKey(), recordIn(v, owner.recordKey()))
			},
		},
	} {
		stored, err := doc.Parse(fmt.Appendf(nil, `{"kind":"Role","metadata":{"namespace":"a","name":"r","annotations":{%q:%q}}}`,
			key, c.text))
		require.NoError(t, err)
		assert.Equal(t, c.text, annotation(c.again(stored), key))
	}
}
