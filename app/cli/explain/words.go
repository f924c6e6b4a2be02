package explain

import (
	"fmt"
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/redact"
)

// Test puts what a criterion asks for on one line, as in: $.kind is "Pod".
func Test(c engine.CriterionTrace) string {
	var comparison string
	switch values := c.MatchValues; {
	case c.MatchRegex != nil:
		comparison = " matches /" + *c.MatchRegex + "/"
	case len(values) == 1:
		comparison = fmt.Sprintf(" is %q", values[0])
	case len(values) > 1:
		quoted := make([]string, min(len(values), maxListed))
		for i := range quoted {
			quoted[i] = fmt.Sprintf("%q", values[i])
		}
		comparison = " is one of " + List(quoted, len(values))
	}
	test := oneLine(c.Select) + comparison
	if c.CEL != "" {
		test = "cel: " + oneLine(c.CEL)
	}
	if c.MatchFor == v1beta1.MatchAll {
		test = "every " + test
	}
	if c.Negate {
		test = "not (" + test + ")"
	}
	return test
}

// oneLine joins the lines of an expression. Space within a line may be part of a string.
func oneLine(source string) string {
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(source)) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return strings.Join(lines, " ")
}

// Found says what a criterion selected and, on further lines, what it read on the way.
func Found(c engine.CriterionTrace) []string {
	values := make([]string, len(c.Values))
	for i, value := range c.Values {
		values[i] = Brief(value)
	}
	lines := []string{"got " + List(values, c.Count)}
	switch {
	case c.Error != "":
		lines[0] = "error: " + c.Error
	case c.Count == 0:
		lines[0] = "got nothing"
	}
	var items []string
	for i, holds := range c.Items {
		if holds {
			items = append(items, fmt.Sprint(i+1))
		}
	}
	if len(items) > 0 && len(items) < len(c.Items) {
		lines[0] += "; holds for item " + strings.Join(items, ", ")
	}
	for _, read := range c.Reads {
		switch {
		case read.Value != nil:
			lines = append(lines, read.Path+" = "+Brief(read.Value))
		case read.Hint == "" && read.Path != c.Select:
			lines = append(lines, read.Path+" is missing")
		}
	}
	return lines
}

// Lists and values are cut to these lengths. -o json has more.
const (
	maxListed = 20
	maxBrief  = 90
)

// List names the first of so many things.
func List(first []string, count int) string {
	first = first[:min(len(first), maxListed)]
	switch {
	case len(first) == 0:
		return fmt.Sprintf("%d results", count)
	case count > len(first):
		return fmt.Sprintf("%s and %d more", strings.Join(first, ", "), count-len(first))
	}
	return strings.Join(first, ", ")
}

// Brief returns a value as JSON on one short line. The name of an object comes first.
func Brief(value *doc.Value) string {
	if name := value.Get("name"); name != nil {
		value = doc.NewObject(append([]doc.Member{{Key: "name", Value: name}}, value.Members()...)...)
	}
	return redact.Shorten(string(value.JSON()), maxBrief)
}

// Hints names the paths of a criterion that the kind cannot have.
func Hints(c engine.CriterionTrace) (hints []string) {
	for _, read := range c.Reads {
		if read.Hint != "" {
			hints = append(hints, hint(read))
		}
	}
	return hints
}

func hint(read engine.Read) string { return read.Path + ": " + read.Hint }

const kindSelect = "$.kind"

// Decisive returns the criterion that best says why a rule did not match: one on the kind if that
// fails, and else the first that does. It returns false if each holds for some item of forEach.
func Decisive(o engine.Outcome) (decisive engine.CriterionTrace, found bool) {
	for _, c := range allCriteria(o) {
		if !c.Holds && (!found || c.Select == kindSelect) {
			decisive, found = c, true
		}
	}
	return decisive, found
}
