package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"regexp"

	"dragnet/core/yamldoc"
)

// syntaxError places an error in reading text, which is the document's content.
func (d *Document) syntaxError(text []byte, err error) error {
	reported := yamldoc.Reported(err)
	if d.File.JSON {
		return d.errorAt(reported.Line, errors.New("invalid JSON: "+reported.Message))
	}
	cause := yamldoc.Locate(string(text), err)
	return d.errorAt(cause.Line, errors.New("invalid YAML: "+cause.Message+cmp.Or(d.hint(cause.Line), d.hint(reported.Line))))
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
