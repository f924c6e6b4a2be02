package lint

import (
	"fmt"
	"slices"
	"strings"
)

var misspeltKind = Check{
	ID:      "misspelt-kind",
	Summary: "A built-in kind is written in the wrong case or in the plural, so that nothing matches.",
	Hint:    "write it as manifests do",
	run: func(p *pass) {
		names := p.Names()
		p.eachRequired("kind", func(at site, name string) {
			// Any greater slip may be the name of a custom kind.
			i := slices.IndexFunc(builtIn(), func(k *kind) bool { return strings.EqualFold(name, k.name) || strings.EqualFold(name, k.resource.Name) })
			if i < 0 {
				return
			}
			if meant := builtIn()[i]; p.admitsGroup(meant.resource.Group) && name != meant.name && !names.Has(meant.name) {
				p.warn(at, fmt.Sprintf("did you mean %q?", meant.name), "no built-in kind is called %q", name)
			}
		})
	},
}
