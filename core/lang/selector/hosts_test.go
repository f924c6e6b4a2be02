package selector_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOverlappingHosts(t *testing.T) {
	for arguments, want := range map[string]string{
		`["a.io", "b.io"], ["b.io", "c.io"]`:         `["b.io"]`,
		`["a.x.io", "b.a.x.io", "x.io"], ["*.x.io"]`: `["a.x.io"]`,
		`["*.x.io", "*.a.x.io", "*.io"], ["a.x.io"]`: `["*.x.io"]`,
		`["*.x.io", "*.y.io"], ["*.x.io"]`:           `["*.x.io"]`,
		`["A.x.io", "intranet"], ["a.X.io", "wiki"]`: `["A.x.io"]`,
		`["", ".io"], ["", ".io"]`:                   `[]`,
		`["a.io"], $.nope`:                           `[]`,
	} {
		got, err := compile(t, "overlappingHosts("+arguments+")").Value(newEnv(t))
		require.NoError(t, err, arguments)
		assert.Equal(t, want, string(got.JSON()), arguments)
	}
	_, err := compile(t, `overlappingHosts(["a.io"], $.kind)`).Value(newEnv(t))
	assert.ErrorContains(t, err, "overlappingHosts does not apply to")
}
