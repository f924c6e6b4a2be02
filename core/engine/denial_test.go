package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"dragnet/core/engine"
)

func TestDenial(t *testing.T) {
	for want, rejections := range map[string][]string{
		`n/a: "no",n/b`: {`n/a: "no"`, `n/b`},
		`n/a`:           {`n/a`, `n/a`},

		`n/a: "container web, db, log: no limit"`: {
			`n/a: "container web: no limit"`, `n/a: "container db: no limit"`, `n/a: "container db: no limit"`, `n/a: "container log: no limit"`,
		},
		`n/a: "x lacks cpu",n/b: "y lacks cpu"`:     {`n/a: "x lacks cpu"`, `n/b: "y lacks cpu"`},
		`n/a: "x, y lacks cpu",n/a: "x lacks disk"`: {`n/a: "x lacks cpu"`, `n/a: "y lacks cpu"`, `n/a: "x lacks disk"`},

		"\n- n/a: \"x lacks cpu\"\n- n/a: \"y lacks disk\"\n- n/b": {`n/a: "x lacks cpu"`, `n/a: "y lacks disk"`, `n/b`},
	} {
		result := engine.Result{Rejections: rejections}
		assert.Equal(t, "operation rejected by the following ModRule(s): "+want, result.Denial())
	}
	result := engine.Result{Rejections: []string{"n/a"}, Expired: []string{"n/a: it expired"}}
	assert.Equal(t, "operation rejected by the following ModRule(s): \n- n/a\n- n/a: it expired", result.Denial())
}
