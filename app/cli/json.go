package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

func printJSON(w io.Writer, value any) error { return encodeJSON(w, value, "  ") }

// encodeJSON writes one line if indent is empty.
func encodeJSON(w io.Writer, value any, indent string) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(value)
	if err == nil {
		_, err = w.Write(printableJSON(text.Bytes()))
	}
	return err
}

// printableJSON escapes what JSON allows in a string and a terminal would obey, such as U+009B and U+202E.
func printableJSON(text []byte) []byte {
	var out []byte
	for {
		at := bytes.IndexFunc(text, func(r rune) bool { return r > '~' && !unicode.IsGraphic(r) })
		if at < 0 && out == nil {
			return text
		} else if at < 0 {
			return append(out, text...)
		}
		r, size := utf8.DecodeRune(text[at:])
		out, text = append(out, text[:at]...), text[at+size:]
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
}
