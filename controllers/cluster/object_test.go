package cluster

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOnlyOwnFieldSetsAreKept(t *testing.T) {
	data := []byte(`{"kind": "K", "metadata": {"name": "n", "uid": "u", "managedFields": [
		{"manager": "kubectl", "operation": "Apply", "fieldsV1": {"f:a": {}}},
		{"manager": "dragnet/a/b", "operation": "Update", "fieldsV1": {"f:b": {}}},
		{"manager": "dragnet/a/b", "operation": "Apply", "fieldsV1": {"f:c": {}}}]}}`)
	object, err := Decode(data)
	require.NoError(t, err)
	clear(data)
	assert.JSONEq(t, `{"kind": "K", "metadata": {"name": "n", "uid": "u"}}`, string(object.Value.JSON()))
	assert.Len(t, object.Applied, 1)
	assert.Equal(t, ".c", object.Applied["dragnet/a/b"].String())
}

func TestADeepObjectDoesNotStopTheWatch(t *testing.T) {
	object, err := Decode([]byte(`{"kind": "K", "metadata": {"name": "n"}, "spec": ` + strings.Repeat("[", 2000) +
		strings.Repeat("]", 2000) + `}`))
	require.NoError(t, err)
	assert.Equal(t, "n", object.Name)
	assert.True(t, object.TooDeep)
}
