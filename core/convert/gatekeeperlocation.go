package convert

import (
	"regexp"
	"strconv"
	"strings"

	"dragnet/core/doc"
)

// locationStep is a step of a mutator's location: a field, or the items of a list whose key has a value.
type locationStep struct {
	field string
	// key is set for a list. value is * for every item.
	key, value string
}

func (s locationStep) isEveryItem() bool { return s.key != "" && s.value == "*" }

const locationName = `\s*([-\w]+|\*|"[^"\\]*"|'[^'\\]*')\s*`

var locationSyntax = regexp.MustCompile(`^(?:\.` + locationName + `|\[` + locationName + `:` + locationName + `\])`)

func (n node) location() []locationStep {
	steps, rest := parseLocation(n.required().text())
	if rest != "" {
		n.refuse("the location is not understood from %q on", rest)
	}
	return steps
}

// parseLocation also returns the text from the first step on that it cannot read.
func parseLocation(text string) (steps []locationStep, rest string) {
	unquote := func(name string) string { return strings.Trim(name, `"'`) }
	for rest = "." + strings.TrimSpace(text); rest != ""; {
		found := locationSyntax.FindStringSubmatch(rest)
		if found == nil || found[1] == "*" || strings.ContainsAny(found[0], "{#") || found[3] != "*" && unquote(found[3]) == "*" {
			break
		}
		steps, rest = append(steps, locationStep{unquote(found[1]), unquote(found[2]), found[3]}), rest[len(found[0]):]
	}
	return steps, rest
}

// keyValue returns the value of a list's key. Digits without quotes are a number.
func (s locationStep) keyValue() *doc.Value {
	if n, err := strconv.ParseInt(s.value, 10, 64); err == nil {
		return doc.NewInt(n)
	}
	return doc.NewString(strings.Trim(s.value, `"'`))
}
