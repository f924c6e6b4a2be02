package redact

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestShorten(t *testing.T) {
	assert.Equal(t, "0123456789", Shorten("0123456789", 10))
	assert.Equal(t, "012345...", Shorten("0123456789", 9))
	assert.Equal(t, "éé...", Shorten("ééééé", 8), "a character is not split")
	assert.Equal(t, "pl...cause", ShortenMiddle("place: a long value: cause", 10))
}

func TestControlCharacters(t *testing.T) {
	assert.Equal(t, "a b  [0m", Line("a\nb\t\x1b[0m", 100))
	assert.Equal(t, "a\nb\t [0m", Lines("a\nb\t\x1b[0m", 100))
}
