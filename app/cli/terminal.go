package cli

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/term"
)

// colour is the parameter of an ANSI escape that sets how text looks.
type colour string

const (
	bold   colour = "1"
	dim    colour = "2"
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
	cyan   colour = "36"
)

// palette colours text for one writer. Its zero value adds no colour.
type palette struct{ on bool }

// paletteFor colours only what goes to a terminal, and nothing if $NO_COLOR is set.
func paletteFor(w io.Writer) palette {
	return palette{isTerminal(w) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// paint returns text made printable, and in a colour.
func (p palette) paint(c colour, text string) string {
	text = printable(text)
	if !p.on || c == "" || text == "" {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

// diff returns a unified diff for people to read: every line indented, printable and coloured.
func (p palette) diff(indent, unified string) string {
	colours := map[byte]colour{'+': green, '-': red, '@': cyan}
	var out strings.Builder
	for line := range strings.Lines(unified) {
		out.WriteString(indent + p.paint(colours[line[0]], strings.TrimRight(line, "\r\n")) + "\n")
	}
	return out.String()
}

// printError prints a line for err, or for each error that it joins.
func printError(w io.Writer, err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, each := range joined.Unwrap() {
			printError(w, each)
		}
		return
	}
	printLine(w, "error: "+err.Error())
}

// printLine prints text as one line of a report.
func printLine(w io.Writer, text string) {
	_, _ = fmt.Fprintln(w, printable(text)) // there is nowhere left to report a failure to
}

// printable is for text from objects, rules and file names. Whatever could move the cursor, start
// a line of its own or reverse the reading order becomes an escape.
func printable(text string) string {
	var line strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			line.WriteRune(r)
		} else {
			line.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return line.String()
}

// page is a report for people. Errors of writing stay in the writer until Flush.
type page struct {
	*bufio.Writer
	palette
}

// write takes texts that are printable already.
func (p page) write(texts ...string) {
	for _, text := range texts {
		_, _ = p.WriteString(text)
	}
}

func (p page) line(texts ...string) { p.write(append(texts, "\n")...) }

// counted returns "1 test" or "2 tests".
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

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
