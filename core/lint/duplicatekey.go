package lint

import "fmt"

// A key that is repeated in the rule's own YAML is found when the file is read.
var duplicateKey = Check{
	ID:       "duplicate-key",
	Summary:  "A value or a generated object that is written as text has a key twice in one map.",
	Hint:     "only the last would count; if they are two items of a list, a dash is missing",
	Severity: Error,
	run: func(p *pass) {
		for _, v := range p.values {
			for _, key := range v.RepeatedKeys() {
				p.report(Error, site{v.field, Mark{Offset: key.Offset, Text: key.Text}}, "", fmt.Sprintf("%s is given twice", key.Text))
			}
		}
	},
}
