package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAColouredDiffHasOnlyItsOwnEscapes(t *testing.T) {
	const diff = "  a:\n- b\n+ \x1b[2J\n"
	assert.Equal(t, ">  a:\n>\x1b[31m- b\x1b[0m\n>\x1b[32m+ \\x1b[2J\x1b[0m\n", palette{on: true}.diff(">", diff))
	assert.Equal(t, ">  a:\n>- b\n>+ \\x1b[2J\n", palette{}.diff(">", diff))
}
