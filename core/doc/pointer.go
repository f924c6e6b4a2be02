package doc

import (
	"slices"
	"strings"
)

// Pointer is a JSON pointer, as its unescaped steps.
type Pointer []string

// String returns the pointer in the notation of RFC 6901.
func (p Pointer) String() string { return string(p.appendTo(nil)) }

func (p Pointer) appendTo(b []byte) []byte {
	for _, step := range p {
		b = append(b, '/')
		b = append(b, strings.ReplaceAll(strings.ReplaceAll(step, "~", "~0"), "/", "~1")...)
	}
	return b
}

// UnescapeStep decodes one step of a JSON pointer.
func UnescapeStep(step string) string {
	return strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~")
}

// Overlap reports whether one of two paths begins with the other.
func Overlap(a, b []string) bool {
	common := min(len(a), len(b))
	return slices.Equal(a[:common], b[:common])
}
