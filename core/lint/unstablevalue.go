package lint

import (
	"dragnet/api/v1beta1"
	"dragnet/core/lang/render"
)

var unstableValue = Check{
	ID:      "unstable-value",
	Summary: "A random or clock function gives the object another value each time the rule runs.",
	Hint:    "derive the value from the object, as with sha256sum, or set admissionOperations: [CREATE]",
	run: func(p *pass) {
		if p.Type == v1beta1.TypePatch && !p.Scope.RunsOn(v1beta1.Update) {
			return
		}
		hint, effect := "", "every update changes the object"
		if p.Type == v1beta1.TypeGenerate {
			hint, effect = "derive the value from the matched object, as with sha256sum", "the generated object never settles"
		}
		for _, t := range p.templates {
			for _, name := range t.Functions {
				if t.stored && (render.IsRandomFunction(name) || render.IsClockFunction(name)) {
					p.warn(site{t.field, Mark{Text: name}}, hint, "%s gives another value each time, so %s", name, effect)
				}
			}
		}
	},
}
