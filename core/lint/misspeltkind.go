package lint

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/core/kube"
	"dragnet/core/kube/schema"
)

var misspeltKind = Check{
	ID:      "misspelt-kind",
	Summary: "A built-in kind is misspelt, so that nothing matches or nothing can be generated.",
	Hint:    "write it as manifests do",
	run: func(p *pass) {
		names := sets.New(p.Scope.Unserved(nil)...)
		p.eachRequired("kind", func(at site, name string) {
			if strings.ContainsAny(name, ",|* ") {
				p.warn(at, "list several kinds in matchValues, and put a pattern in matchRegex",
					"%q is compared as one name, which no kind has", name)
			} else if meant := meantKind(name); meant != nil && p.admitsGroup(meant.api.Kind.Group) && !names.Has(meant.name) {
				p.warn(at, fmt.Sprintf("did you mean %q?", meant.name), "no built-in kind is called %q", name)
			}
		})
		for i, entry := range p.Generate {
			apiVersion, name := entry.Kind.ToAPIVersionAndKind()
			if !hasOnlyBuiltInKinds(apiVersion) || schema.IsBuiltIn(apiVersion, name) {
				continue
			}
			hint := ""
			if k := builtInNamed(name); k != nil {
				hint = "its apiVersion is " + k.apiVersion
			} else if meant := meantKind(name); meant != nil {
				hint = fmt.Sprintf("did you mean %q?", meant.name)
			}
			p.warn(site{field: fmt.Sprintf("spec.generate[%d].object.kind", i)}, hint, "there is no %s in %s", name, apiVersion)
		}
	},
}

// meantKind returns the built-in kind of which name is a slip, or nil. Any greater slip may be the name of a custom kind.
func meantKind(name string) *kind {
	const long = 7 // Rule is one letter from Role
	i := slices.IndexFunc(builtIn(), func(k *kind) bool {
		return strings.EqualFold(name, k.name) || strings.EqualFold(name, kube.Plural(k.name)) ||
			len(k.name) >= long && isOneSlip(name, k.name)
	})
	if i < 0 || builtInNamed(name) != nil {
		return nil
	}
	return builtIn()[i]
}

// isOneSlip reports whether a is b with a letter more or less, or with two neighbours swapped, after the first.
func isOneSlip(a, b string) bool {
	if a == "" || b == "" || a[0] != b[0] {
		return false // XService is a name in its own right
	}
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	return a != "" && a[1:] == b || b != "" && b[1:] == a ||
		len(a) > 1 && len(b) > 1 && a[0] == b[1] && a[1] == b[0] && a[2:] == b[2:]
}
