package funcs

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOrdinaryImagesAreReadAsByTheLibrary(t *testing.T) {
	hash := strings.Repeat("a", hashLength)
	pieces := []string{
		"app", "app", "5000", "1.27", "/", "/", ":", ":", ".", "-", "_", "@", "A", "é", " ", "[::1]", "localhost", "library/",
		"docker.io/", "index.docker.io/", "quay.io", hash, "@sha256:" + hash, "@sha512:" + hash,
	}
	random, read := rand.New(rand.NewPCG(1, 2)), 0
	for range 200_000 {
		var text strings.Builder
		for range 1 + random.IntN(8) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		if got, ok := parseOrdinaryImage(text.String()); ok {
			want, valid := parseAnyImage(text.String())
			require.True(t, valid, text.String())
			require.Equal(t, want, got, text.String())
			read++
		}
	}
	assert.Greater(t, read, 10_000)
}
