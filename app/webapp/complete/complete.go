// Package complete says what may be typed next in a rule.
//
// It keeps no list of its own. Fields come from the JSON Schemas, functions from the tables that run them, and paths from an
// object and the schema of its kind.
package complete

import (
	"regexp"
	"slices"
	"strings"

	"dragnet/core/doc"
)

// maxOptions is above the number of functions, and bounds the keys of a large map.
const maxOptions = 500

// Completions holds what may take the place of the word before the cursor.
type Completions struct {
	// Typed is that word. The options are not filtered by it.
	Typed   string   `json:"typed"`
	Options []Option `json:"options"`
}

// Option is one thing that may be typed.
type Option struct {
	Label string `json:"label"`
	// Insert takes the place of the word. If it begins with a bracket, it takes that of the dot before the word too.
	Insert string `json:"insert"`
	// Detail is a few words, and Info a few sentences.
	Detail string `json:"detail,omitempty"`
	Info   string `json:"info,omitempty"`
	// Likely marks what the object has, or the rule must have.
	Likely bool `json:"likely,omitempty"`
}

var lastWord = regexp.MustCompile(`\w*$`)

// At takes the text of the rules up to the cursor, and the object that they are tried on, which may be nil.
func At(before string, object *doc.Value) Completions {
	found := Completions{Options: []Option{}}
	c, ok := findCursor(before)
	if !ok {
		return found
	}
	typed, options := c.complete(newScope(c, object))
	found.Typed, found.Options = typed, append(found.Options, options[:min(len(options), maxOptions)]...)
	return found
}

func (c cursor) complete(s *scope) (typed string, options []Option) {
	field := c.schema()
	word := lastWord.FindString(c.text)
	rest := strings.TrimSuffix(c.text, word)
	switch name := c.field(); {
	case strings.LastIndex(c.text, "{{") > strings.LastIndex(c.text, "}}"):
		return word, s.inTemplate(rest)
	case field == nil:
		return "", nil
	case c.wantsKey(field):
		return word, c.keys(field)
	case slices.Contains([]string{"select", "forEach", "in"}, name):
		return word, s.inSelect(rest)
	case slices.Contains([]string{"cel", "when", "messageExpression"}, name):
		return word, s.inCEL(rest)
	case name == "path":
		return s.inPointer(c.text)
	case field.Type == "string" && (name == "matchValue" || name == "matchValues"):
		return c.text, s.resultsOf(c.sibling("select")).valueOptions()
	}
	return c.text, field.values()
}
