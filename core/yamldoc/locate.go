package yamldoc

import (
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// SyntaxError is a mistake in YAML, on the line that must change.
type SyntaxError struct {
	// Line counts from 0.
	Line    int
	Message string
}

const (
	// maxSearched bounds the texts that are parsed some thirty times to place an error.
	maxSearched = 1 << 20
	// maxStepsBack bounds the search for an open quote or bracket. A step skips all the lines within one.
	maxStepsBack = 8
	// inQuotes is what the parser says of a text that ends within quotes.
	inQuotes = "found unexpected end of stream"
	// noValue is what it says of one that ends after a comma or a colon within brackets.
	noValue = "did not find expected node content"
)

var (
	linePrefix = regexp.MustCompile(`^line (\d+): `)
	// The YAML library counts the lines of these errors from 0, and of all others from 1.
	countedFromZero = regexp.MustCompile(`^did not find expected (key|node content|'-'|',' or|<document)`)
	// For these it gives the line on which the map or list begins.
	inCollection = regexp.MustCompile(`^did not find expected (key|'-'|',' or)`)
	inBrackets   = regexp.MustCompile(`^did not find expected ',' or '(.)'`)
	// For these it gives no line, or that of the value before.
	reportedEarly = regexp.MustCompile(`^(unknown anchor|found a tab)`)
	joinedDash    = regexp.MustCompile(`^ *-\w+: `)
	// colon is one that ends a key, before any comment.
	colon = regexp.MustCompile(`^[^#]*:(\s|$)`)
)

// Reported splits an error of the YAML library, or of this package, into its line and its message.
func Reported(err error) SyntaxError {
	e := SyntaxError{Message: strings.TrimPrefix(err.Error(), "yaml: ")}
	if found := linePrefix.FindStringSubmatch(e.Message); found != nil {
		e.Message = e.Message[len(found[0]):]
		e.Line, _ = strconv.Atoi(found[1])
		if !countedFromZero.MatchString(e.Message) {
			e.Line--
		}
	}
	return e
}

// Locate finds the cause of err, which reading text has given. The parser reports where it gave up, or where the map around
// the mistake begins. Locate parses parts of the text again, to find the line of the mistake itself.
func Locate(text string, err error) SyntaxError {
	if len(text) > maxSearched {
		return Reported(err)
	}
	lines := slices.Collect(strings.Lines(text))
	e, found := errorIn(lines)
	if !found {
		return Reported(err) // it is not about syntax
	}
	begin := e.Line
	if inCollection.MatchString(e.Message) || reportedEarly.MatchString(e.Message) {
		e.Line = firstLineWith(e, lines)
	}
	if cause, found := unclosed(lines, e); found {
		return cause
	}
	if line, found := missingColon(lines, e.Line); found {
		return SyntaxError{line, `a key needs a colon and a space after it, as in "key: value"`}
	}
	if strings.HasPrefix(e.Message, "mapping values") && e.Line > 0 && joinedDash.MatchString(lines[e.Line-1]) {
		return SyntaxError{e.Line - 1, `an item of a list needs a space after its dash, as in "- key: value"`}
	}
	if inCollection.MatchString(e.Message) && e.Line != begin {
		e.Message += fmt.Sprintf(" in what begins %s above", countLines(e.Line-begin))
	}
	return e
}

func countLines(n int) string {
	if n == 1 {
		return "1 line"
	}
	return fmt.Sprint(n, " lines")
}

// errorIn parses lines. The library gives no line for what begins on the first, so an empty one goes before them.
func errorIn(lines []string, more ...string) (e SyntaxError, found bool) {
	err := yaml.Unmarshal([]byte("\n"+strings.Join(slices.Concat(lines, more), "")), new(yaml.Node))
	if err == nil {
		return e, false
	}
	e = Reported(err)
	e.Line = min(max(e.Line-1, 0), max(len(lines)-1, 0))
	return e, true
}

// firstLineWith returns the first line with which the text has this error.
func firstLineWith(e SyntaxError, lines []string) int {
	end := ""
	if inBrackets.MatchString(e.Message) {
		end = "," // or the mere end of the text would give that error
	}
	return e.Line + sort.Search(len(lines)-e.Line-1, func(more int) bool {
		other, _ := errorIn(lines[:e.Line+more+1], end)
		return other == e
	})
}

// unclosed goes back from an error to the last line that parses, and returns the first quote or bracket that is left open on the way.
func unclosed(lines []string, e SyntaxError) (cause SyntaxError, found bool) {
	end := e.Line + 1
	for range maxStepsBack {
		earlier, fails := errorIn(lines[:end])
		if earlier.Message == noValue {
			earlier, fails = errorIn(lines[:end], "x")
		}
		bracket := inBrackets.FindStringSubmatch(earlier.Message)
		switch {
		case !fails:
			return cause, found
		case earlier.Message == inQuotes && (earlier.Line < e.Line || !strings.Contains(e.Message, "escape")):
			cause, found = SyntaxError{earlier.Line, "a quote on this line is not closed"}, true
			end = earlier.Line
		case bracket != nil && !found && lacks(bracket[1], lines[earlier.Line:]):
			return SyntaxError{earlier.Line, fmt.Sprintf("a bracket on this line is not closed: %s is missing", bracket[1])}, true
		default:
			end--
		}
	}
	return cause, found
}

// lacks reports whether lines have too few of a closing bracket.
func lacks(closing string, lines []string) bool {
	text := strings.Join(lines, "")
	opening := map[string]string{"]": "[", "}": "{"}[closing]
	return strings.Count(text, opening) > strings.Count(text, closing)
}

// missingColon looks at the lines without a key that lead up to an error. It returns the first, if keys in their place mend the error.
func missingColon(lines []string, at int) (first int, found bool) {
	mended := slices.Clone(lines[:at+1])
	indentation := ""
	for i := at; i >= 0 && !strings.Contains(indentation, "-"); i-- {
		content := strings.TrimLeft(lines[i], " -")
		before := strings.TrimSuffix(lines[i], content)
		if strings.TrimSpace(content) == "" || content[0] == '#' || i == at && colon.MatchString(content) {
			continue
		}
		isWord := 'a' <= content[0]|0x20 && content[0]|0x20 <= 'z'
		if !isWord || colon.MatchString(content) || found && len(before) != len(indentation) {
			break
		}
		mended[i] = before + "key:\n"
		first, found, indentation = i, true, before
	}
	if !found {
		return 0, false
	}
	// The last line may go on in the next.
	e, fails := errorIn(mended)
	return first, !fails || e.Line == at && (e.Message == inQuotes || e.Message == noValue || inBrackets.MatchString(e.Message))
}
