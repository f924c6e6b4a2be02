package cli

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
)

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
