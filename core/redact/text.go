// Package redact decides what Dragnet may show. It withholds the values of Secrets, and shortens text.
package redact

import (
	"strings"
	"unicode"
)

const ellipsis = "..."

// Shorten cuts text to at most limit bytes, and marks the cut. It never splits a character.
func Shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len(ellipsis)], "") + ellipsis
}

// ShortenMiddle is Shorten for an error that begins with its place and ends with its cause.
func ShortenMiddle(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	tail := strings.ToValidUTF8(text[len(text)-limit/2:], "")
	return Shorten(text, limit-len(tail)) + tail
}

// Line shortens text, and replaces its control characters with spaces. The API server drops a warning
// that has one, and a terminal would obey it.
func Line(text string, limit int) string { return replaceControls(Shorten(text, limit), "") }

// Lines is Line for text that may keep its newlines and tabs.
func Lines(text string, limit int) string { return replaceControls(Shorten(text, limit), "\n\t") }

func replaceControls(text, keep string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && !strings.ContainsRune(keep, r) {
			return ' '
		}
		return r
	}, text)
}
