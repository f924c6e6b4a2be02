package schema_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"dragnet/core/kube/schema"
)

func TestNearest(t *testing.T) {
	known := []string{"hostIPC", "hostPID", "hostNetwork", "os", "terminationGracePeriodSeconds"}
	for name, test := range map[string]struct{ given, want string }{
		"capitals do not count":         {"HOSTNETWORK", "hostNetwork"},
		"a letter too few":              {"hostNetwrk", "hostNetwork"},
		"a letter too many":             {"hostNetworks", "hostNetwork"},
		"the nearest wins":              {"hostPIDs", "hostPID"},
		"the first wins a tie":          {"hostXXX", "hostIPC"},
		"a short name may be one off":   {"oz", "os"},
		"but not two":                   {"id", ""},
		"a long name may be four off":   {"terminationGracePeriodSec", "terminationGracePeriodSeconds"},
		"but not five":                  {"terminationGracePeriodSe", ""},
		"nothing is near an empty name": {"", ""},
	} {
		assert.Equal(t, test.want, schema.Nearest(test.given, known), name)
	}
}

func TestSuggest(t *testing.T) {
	known := []string{"Patch", "Reject"}
	assert.Equal(t, `did you mean "Reject"?`, schema.Suggest("rejct", known))
	assert.Equal(t, "there are Patch, Reject", schema.Suggest("Validate", known))
}
