package webapp

import (
	"strings"

	"dragnet/core/doc"
)

// bytesPerValue is the memory that the gate's limit on values reckons with.
const bytesPerValue = 100

// textCost bounds, in values, the memory of parsing a YAML text, but for what aliases add. Each mark of
// punctuation begins at most a key and its value, whose nodes take as much as four JSON values, beside
// the value itself. The parser also keeps some five copies of the text, and an index of its lines.
func textCost(text string) int {
	values := 5*len(text)/bytesPerValue + strings.Count(text, "\n")
	for _, mark := range []string{":", "-", ",", "[", "{", "?"} {
		values += 5 * strings.Count(text, mark)
	}
	return values
}

// valueCost is the memory of a parsed document, in values.
func valueCost(v *doc.Value) int { return countValues(v) + v.Size()/bytesPerValue }

func countValues(v *doc.Value) int {
	count := 1
	for _, member := range v.Members() {
		count += countValues(member.Value)
	}
	return count
}
