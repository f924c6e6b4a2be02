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

// printLine prints text as one line of a report. Text comes from objects and rules, so whatever
// could move the cursor, start a line of its own or reverse the reading order is written as an escape.
func printLine(w io.Writer, text string) {
	var line strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			line.WriteRune(r)
		} else {
			line.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	_, _ = fmt.Fprintln(w, line.String()) // there is nowhere left to report a failure to
}
