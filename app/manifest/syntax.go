package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
)

var (
	linePrefix = regexp.MustCompile(`^line (\d+): `)
	// The YAML library counts the lines of these errors from 0, and of all others from 1.
	countedFromZero = regexp.MustCompile(`^did not find expected (key|node content|'-'|',' or|<document)`)
	// For these it gives the line on which the map or list begins.
	inCollection = regexp.MustCompile(`^did not find expected (?:key|'-'|(',' or))`)
)

// syntaxError turns the document's line in err into the file's.
func (d *Document) syntaxError(err error) error {
	message, offset := strings.TrimPrefix(err.Error(), "yaml: "), 0
	if found := linePrefix.FindStringSubmatch(message); found != nil {
		message = message[len(found[0]):]
		offset, _ = strconv.Atoi(found[1])
		if !countedFromZero.MatchString(message) {
			offset--
		}
	}
	if d.File.JSON {
		return d.errorAt(offset, errors.New("invalid JSON: "+message))
	}
	hint := d.hint(offset)
	if found := inCollection.FindStringSubmatch(message); found != nil && len(d.Text) <= maxSearched {
		if at := d.firstLineWithError(err, offset, found[1] != ""); at != offset {
			message += fmt.Sprintf(" in what begins on line %d", d.Line+offset)
			hint = cmp.Or(d.hint(at), hint)
			offset = at
		}
	}
	return d.errorAt(offset, errors.New("invalid YAML: "+message+hint))
}

// maxSearched bounds the documents that are parsed some twenty times to place an error.
const maxSearched = 1 << 20

// firstLineWithError returns the first line, from an offset on, with which the document has this error.
func (d *Document) firstLineWithError(err error, from int, inBrackets bool) int {
	all := slices.Collect(bytes.Lines(d.Text))
	return from + sort.Search(len(all)-from-1, func(more int) bool {
		text := slices.Concat(all[:from+more+1]...)
		if inBrackets {
			text = append(text, ',') // or the mere end of the text would give that error
		}
		_, other := parseYAML(text)
		return other != nil && other.Error() == err.Error()
	})
}

// commonMistakes are causes of syntax errors, for which the parser's words are no help.
var commonMistakes = []struct {
	sign *regexp.Regexp
	hint string
}{
	{regexp.MustCompile(`(?m)^ *\t`), "indent with spaces, not tabs"},
	{regexp.MustCompile(`(?m)(^ *|[:-])\x{a0}`), "there is a no-break space (U+00A0) in place of a space"},
	{regexp.MustCompile("(?m)^```"), "remove the Markdown fence"},
	{regexp.MustCompile(`(?m)^ *//`), "// does not begin a comment"},
	{regexp.MustCompile(`(?m)(^ *|[:-] +)\{\{`), "render the template first, or put the value in quotes"},
}

// hint looks for a common mistake near a line. The parser may notice one a little later, or blame the line before.
func (d *Document) hint(offset int) string {
	all := bytes.SplitAfterN(d.Text, []byte("\n"), offset+3)
	near := bytes.Join(all[min(max(offset-2, 0), len(all)):min(offset+2, len(all))], nil)
	for _, mistake := range commonMistakes {
		if mistake.sign.Match(near) {
			return "; " + mistake.hint
		}
	}
	return ""
}
