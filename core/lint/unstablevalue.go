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
		// A Generate rule keeps what it has written.
		if p.Type != v1beta1.TypePatch || !p.Scope.RunsOn(v1beta1.Update) {
			return
		}
		for _, t := range p.templates {
			for _, name := range t.Functions {
				if t.stored && (render.IsRandomFunction(name) || render.IsClockFunction(name)) {
					p.warn(site{t.field, Mark{Text: name}}, "", "%s gives another value each time, so every update changes the object", name)
				}
			}
		}
	},
}
