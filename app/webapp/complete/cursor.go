package complete

import (
	"regexp"
	"slices"
	"strings"

	"dragnet/core/doc"
	"dragnet/core/yamldoc"
)

const (
	// marker stands for the cursor. It is a private-use character, which YAML takes anywhere in a scalar.
	marker = "\uE000"
	// maxRule bounds a text that is parsed many times for one keystroke. The longest rule of the library has 5 KiB.
	maxRule = 64 << 10
	// maxBrackets is how many of YAML's brackets may be open at the cursor.
	maxBrackets = 8
)

var missingBracket = regexp.MustCompile(`did not find expected ',' or '(.)'`)

// cursor is a place in a rule that is being written.
type cursor struct {
	// rule is what has been written so far.
	rule *doc.Value
	// steps leads from the top of the rule to the scalar at the cursor. If that is a key, the last step has the marker.
	steps []step
	// text is the scalar up to the cursor. quote is the character that has opened it, if any.
	text, quote string
	isKey       bool
	// startsLine says that only indentation and dashes come before the scalar on its line.
	startsLine bool
}

// step is a key of a map. The key of a list's item is empty.
type step struct {
	in  *doc.Value
	key string
}

// findCursor closes what is open at the end of the text, and lets the YAML parser say where that is.
func findCursor(before string) (c cursor, found bool) {
	document := before[strings.LastIndex(before, "\n---")+1:]
	if len(document) > maxRule {
		return c, false
	}
	for _, ending := range []string{"", "'", `"`, ":"} {
		c.rule = parseClosed(document + marker + ending)
		if c.rule != nil {
			found = c.search(c.rule)
			c.quote = strings.Trim(ending, ":")
			line := document[strings.LastIndexByte(document, '\n')+1:]
			c.startsLine = strings.TrimLeft(line, " -") == c.text
			break
		}
	}
	return c, found
}

// parseClosed adds the brackets that the parser asks for. It returns nil for any other error.
func parseClosed(text string) *doc.Value {
	for range maxBrackets + 1 {
		v, err := yamldoc.Parse(text)
		if err == nil {
			return v
		}
		bracket := missingBracket.FindStringSubmatch(err.Error())
		if bracket == nil {
			break
		}
		text += bracket[1]
	}
	return nil
}

// search follows the last members down to the marker. There is none if the cursor is in a comment.
func (c *cursor) search(v *doc.Value) (found bool) {
	if v.Len() == 0 {
		c.text, found = strings.CutSuffix(strings.TrimRight(v.Text(), "\n"), marker)
		return found
	}
	last := v.Members()[v.Len()-1]
	c.text, c.isKey = strings.CutSuffix(last.Key, marker)
	if c.isKey {
		c.steps = append(c.steps, step{in: v, key: marker})
		return true
	}
	c.steps = append(c.steps, step{v, last.Key})
	return c.search(last.Value)
}

// field returns the name of the field whose value, or one of whose items, is at the cursor.
func (c cursor) field() string {
	for _, s := range slices.Backward(c.steps) {
		if s.key != "" {
			return s.key
		}
	}
	return ""
}

// sibling returns the text of another field of the same map.
func (c cursor) sibling(key string) string {
	for _, s := range slices.Backward(c.steps) {
		if s.key != "" {
			return s.in.Get(key).Text()
		}
	}
	return ""
}

// operation returns the entry of spec.patch that the cursor is in, or nil.
func (c cursor) operation() *doc.Value {
	const depth = 3 // spec, patch, the item
	if len(c.steps) <= depth || c.steps[1].key != "patch" {
		return nil
	}
	return c.steps[depth].in
}
