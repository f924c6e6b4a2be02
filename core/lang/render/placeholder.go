package render

import (
	"errors"
	"regexp"
	"strconv"
	"strings"

	"dragnet/core/doc"
	"dragnet/core/lang/budget"
	"dragnet/core/yamldoc"
)

// format is the language of what an action prints.
type format int

const (
	plainText format = iota
	jsonText
	yamlText
	doubleQuoted
	singleQuoted
)

var formats = map[string]format{
	"toJson": jsonText, "mustToJson": jsonText, "toRawJson": jsonText, "mustToRawJson": jsonText,
	"toPrettyJson": jsonText, "mustToPrettyJson": jsonText,
	"toYaml": yamlText, "mustToYaml": yamlText,
	"quote": doubleQuoted, "squote": singleQuoted,
}

// placeholder holds what one action of a YAML value printed. The YAML parser sees only a numbered marker
// in its place, so that printed text cannot become structure.
type placeholder struct {
	format format
	text   string
	// indent is the white space that indent or nindent put before it.
	indent   string
	indented bool
	// value is text as a document, for yamlText.
	value *doc.Value
}

// Markers are made of Unicode noncharacters, which are set aside for such use.
const (
	openScalar = "\uFDD0"
	openItems  = "\uFDD1"
	openKeys   = "\uFDD2"
	closeMark  = "\uFDD3"
)

var (
	// marker matches what placeholder.marker writes, when it has ended up inside a scalar.
	marker = regexp.MustCompile(`(?:` + openScalar + `|- ` + openItems + `)([0-9]+)` + closeMark + `|` + openKeys + `([0-9]+)` +
		closeMark + `: ~`)
	// splice matches the item or key that stands for the members of a block of YAML.
	splice = regexp.MustCompile(`^[` + openItems + openKeys + `]([0-9]+)` + closeMark + `$`)
)

// marker has the form of the YAML that it stands for, so it is allowed wherever that would be.
func (h placeholder) marker(number int) string {
	switch n := strconv.Itoa(number); {
	case h.value.Len() == 0:
		return h.indent + openScalar + n + closeMark
	case h.value.Kind() == doc.List:
		return h.indent + "- " + openItems + n + closeMark
	default:
		return h.indent + openKeys + n + closeMark + ": ~"
	}
}

// parse returns the value of a placeholder that is a whole unquoted scalar.
func (h placeholder) parse(b *budget.Budget) (*doc.Value, error) {
	switch {
	case h.text == "null" && h.format != plainText:
		return printed(h.text), nil
	case h.value != nil:
		return h.value, nil
	case h.format == jsonText:
		if !b.Spend(len(h.text) / 2) {
			return nil, b.Err()
		}
		return doc.Parse([]byte(h.text))
	case h.format == yamlText:
		return parseYAML(h.text, b)
	case h.format == singleQuoted && len(h.text) >= 2:
		return doc.NewString(h.text[1 : len(h.text)-1]), nil
	case h.format == doubleQuoted:
		text, err := strconv.Unquote(h.text)
		if err != nil {
			return nil, errors.New("quote takes one value where it stands for a scalar")
		}
		return doc.NewString(strings.ToValidUTF8(text, "\uFFFD")), nil
	}
	return printed(h.text), nil
}

func printed(text string) *doc.Value {
	v := yamldoc.Plain(text)
	if !v.IsSet() {
		return v.AsPrinted()
	}
	return v
}

func parseYAML(text string, b *budget.Budget) (*doc.Value, error) {
	if !b.Spend(yamlSteps(text)) {
		return nil, b.Err()
	}
	return yamldoc.Parse(text)
}

// yamlSteps is the cost of parsing text, which goes with the number of its nodes.
func yamlSteps[T string | []byte](text T) int {
	steps := 300 + len(text)
	for i := range len(text) {
		switch text[i] {
		case '\n', ',', '[', '{', '*':
			steps += 100
		case '-', '?':
			steps += 30
		}
	}
	return steps
}
