package marks

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"dragnet/core/doc"
)

func marked(key, rule string) *doc.Value {
	return doc.NewObject().WithPath([]string{"metadata", "annotations", key}, doc.NewString(`{"rule":"`+rule+`"}`))
}

func TestEveryWriteTellsTheNamespaceOfItsRule(t *testing.T) {
	long := strings.Repeat("n", 200)
	for _, id := range []string{"system/r", "system/" + long, "system-2/r", "a/system", "a/" + long} {
		managers, plain := ManagersOf(id), doc.NewObject()
		object, target := marked(Provenance, id), marked(FieldsPrefix+Digest([]byte(id)), id)
		for write, got := range map[string]bool{
			"create":      WrittenFor("system", managers.Object, object, nil),
			"repair":      WrittenFor("system", managers.Object, object, plain),
			"set fields":  WrittenFor("system", managers.Fields, target, plain),
			"drop fields": WrittenFor("system", managers.Fields, plain, target),
			"restore":     WrittenFor("system", managers.Restored, plain, plain),
			"delete":      WrittenFor("system", "", nil, object),
		} {
			assert.Equal(t, strings.HasPrefix(id, "system/"), got, "%s for %s", write, id)
		}
	}
}

func TestMarksOnAnObjectDoNotOutweighTheFieldManager(t *testing.T) {
	forged := marked(Provenance, "system/r")
	for _, manager := range []string{"", "dragnet", ManagersOf("a/r").Object, ManagersOf("a/" + strings.Repeat("n", 200)).Object} {
		assert.False(t, WrittenFor("system", manager, forged, forged), manager)
	}
}

func TestTheDeletionOfAnObjectThatLostItsAnnotation(t *testing.T) {
	object, err := doc.Parse([]byte(`{"metadata": {"managedFields": [{"manager": "dragnet/system/r", "operation": "Apply"}]}}`))
	assert.NoError(t, err)
	assert.True(t, WrittenFor("system", "", nil, object))
	assert.False(t, WrittenFor("a", "", nil, object))
}
