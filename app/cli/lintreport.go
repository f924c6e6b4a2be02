package cli

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"golang.org/x/text/width"

	"dragnet/app/offline"
	"dragnet/core/lint"
)

// lintReport is what lint -o json prints.
type lintReport struct {
	Rules    int           `json:"rules"`
	Errors   int           `json:"errors"`
	Warnings int           `json:"warnings"`
	Findings []lintFinding `json:"findings"`
	// Unreadable has a line for each file or document that could not be checked.
	Unreadable []string `json:"unreadable,omitempty"`

	unreadable error
}

type lintFinding struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
	Rule   string `json:"rule"`
	lint.Finding

	before, after string
}

func newLintReport(result offline.Linted, unreadable error) lintReport {
	report := lintReport{Rules: result.Rules, Findings: make([]lintFinding, len(result.Remarks)), unreadable: unreadable}
	for i, r := range result.Remarks {
		report.Findings[i] = lintFinding{r.File, r.Line, r.Column, r.Rule, r.Finding, r.Before, r.After}
		if r.Severity == lint.Error {
			report.Errors++
		} else {
			report.Warnings++
		}
	}
	if unreadable != nil {
		report.Unreadable = strings.Split(unreadable.Error(), "\n")
	}
	return report
}

func (r lintReport) print(w io.Writer, p palette) {
	for _, f := range r.Findings {
		tint := yellow
		if f.Severity == lint.Error {
			tint = red
		}
		number := strconv.Itoa(f.Line)
		gutter := "  " + strings.Repeat(" ", len(number))
		before := printable(strings.ReplaceAll(f.before, "\t", " "))
		fmt.Fprintf(w, "%s %s %s %s\n", p.paint(bold, fmt.Sprintf("%s:%d:%d:", f.File, f.Line, f.Column)),
			p.paint(tint, string(f.Severity)+":"), printable(f.Field+": "+f.Message), p.paint(dim, "["+f.Check+"]"))
		fmt.Fprintf(w, "  %s %s%s\n", p.paint(dim, number+" |"), before, printable(strings.ReplaceAll(f.after, "\t", " ")))
		fmt.Fprintf(w, "%s %s %*s%s\n", gutter, p.paint(dim, "|"), cells(before), "", p.paint(tint, "^"))
		if f.Hint != "" {
			fmt.Fprintf(w, "%s %s %s\n", gutter, p.paint(cyan, "hint:"), printable(f.Hint))
		}
		fmt.Fprintln(w)
	}
	if r.Rules > 0 {
		fmt.Fprintf(w, "%s: %s, %s\n", counted(r.Rules, "rule"), counted(r.Errors, "error"), counted(r.Warnings, "warning"))
	}
}

// cells returns the width of text on a terminal.
func cells(text string) (n int) {
	for _, r := range text {
		n++
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			n++
		}
	}
	return n
}
