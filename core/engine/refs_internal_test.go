package engine

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
)

// A filter reads the reference for each item, and no budget pays for parsing the annotation.
func TestAuthoredOfTheStoredObjectIsWorkedOutOnce(t *testing.T) {
	stored, err := doc.Parse([]byte(`{"kind": "Pod", "metadata": {"name": "a", "annotations": {
		"kubectl.kubernetes.io/last-applied-configuration": "{\"kind\": \"Pod\", \"metadata\": {\"name\": \"a\"}}"}}}`))
	require.NoError(t, err)
	r := refs{evaluation: &evaluation{req: &Request{Operation: v1beta1.Delete, OldObject: stored}}}
	first := r.authored()
	require.NotNil(t, first)
	assert.Same(t, first, r.authored())
}

func TestAnObjectThatWasNeverAppliedIsExaminedOnce(t *testing.T) {
	object, err := doc.Parse([]byte(`{"kind": "Pod", "metadata": {"annotations": {
		"kubectl.kubernetes.io/last-applied-configuration": "{\"kind\": \"Deployment\"}"}}}`))
	require.NoError(t, err)
	for _, operation := range []v1beta1.Operation{v1beta1.Update, v1beta1.Delete} {
		r := refs{evaluation: &evaluation{req: &Request{Operation: operation, Object: object, OldObject: object}}}
		require.Nil(t, r.authored())
		assert.Zero(t, testing.AllocsPerRun(10, func() { r.authored() }))
	}
}
