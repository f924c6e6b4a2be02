package core_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestImportsRunOneWay(t *testing.T) {
	frameworks := []string{"sigs.k8s.io/controller-runtime", "k8s.io/client-go", "github.com/gin-gonic", "github.com/google/wire"}
	for layer, forbidden := range map[string][]string{
		"api":         append([]string{"dragnet/core", "dragnet/controllers", "dragnet/app", "dragnet/test"}, frameworks...),
		"core":        append([]string{"dragnet/controllers", "dragnet/app", "dragnet/test"}, frameworks...),
		"controllers": {"dragnet/app", "dragnet/test"},
		"app":         {"dragnet/test"},
	} {
		out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "dragnet/"+layer+"/...").Output()
		require.NoError(t, err)
		require.Contains(t, string(out), "dragnet/"+layer)
		for imported := range strings.FieldsSeq(string(out)) {
			for _, prefix := range forbidden {
				assert.False(t, strings.HasPrefix(imported, prefix), "%s imports %s", layer, imported)
			}
		}
	}
}
