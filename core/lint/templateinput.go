package lint

import (
	"fmt"
	"slices"
	"strings"

	"dragnet/core/kube/schema"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/render"
)

var templateInput = Check{
	ID:       "template-input",
	Summary:  "A template reads a name that it is not given, and fails whenever it gets there.",
	Hint:     "a template is given ." + strings.Join(render.InputNames(), ", ."),
	Severity: Error,
	run: func(p *pass) {
		for _, t := range p.templates {
			for _, keys := range t.Unknown[:min(len(t.Unknown), maxFindings)] {
				name := "." + strings.Join(keys, ".")
				p.report(Error, site{t.field, Mark{Text: name}}, meantInput(keys), fmt.Sprintf("there is no %s in a template", name))
			}
		}
	},
}

// meantInput returns "" if it has no guess.
func meantInput(keys []string) string {
	meant := schema.Nearest(keys[0], render.InputNames())
	switch {
	case len(keys) > 1 && keys[0] == "Namespace":
		return ".Namespace is only the name; the object is .Target." + eval.RefsKey + "." + eval.Namespace
	case slices.Contains([]string{"apiVersion", "kind", "metadata", "spec", "status", "data", eval.RefsKey}, keys[0]):
		meant = "Target." + keys[0]
	case keys[0] == eval.Params || eval.IsShared(keys[0]) && meant == "":
		meant = "Target." + eval.RefsKey + "." + keys[0]
	case meant == "" || len(keys) > 1:
		return ""
	}
	return fmt.Sprintf("did you mean .%s?", meant)
}
