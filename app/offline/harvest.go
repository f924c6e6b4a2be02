package offline

import (
	"fmt"
	"strings"

	"dragnet/core/budget"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/patch"
)

// Harvest is what the Generate rules want beside the objects of some verdicts.
type Harvest struct {
	given     []string
	generated []*doc.Value
}

func nameOf(object *doc.Value) string {
	ref := engine.RefOf(object)
	return strings.Join([]string{ref.Group, ref.Kind, ref.Namespace, ref.Name}, "/")
}

// Reap puts the fields that Generate rules set on the objects themselves into Patched, and returns the rest.
func Reap(verdicts []Verdict) (h Harvest, err error) {
	for i := range verdicts {
		v := &verdicts[i]
		name := nameOf(v.Result.Object)
		h.given = append(h.given, name)
		for _, manifest := range v.Result.Generated {
			if nameOf(manifest) != name {
				h.generated = append(h.generated, manifest)
			} else if v.Patched, err = patch.Merged(v.Patched, manifest.WithPath(namespacePath, nil), &budget.Budget{}); err != nil {
				return h, fmt.Errorf("%s: %s: %w", v.Object.Place(""), v.Object, err)
			}
		}
	}
	return h, nil
}

// Gather returns each generated object once. As in a cluster, one that someone else made, or that is already
// generated otherwise, is left out with a warning.
func Gather(harvests ...Harvest) (objects []*doc.Value, warnings []string) {
	taken := map[string]*doc.Value{}
	for _, h := range harvests {
		for _, name := range h.given {
			taken[name] = nil
		}
	}
	for _, h := range harvests {
		for _, object := range h.generated {
			switch first, exists := taken[nameOf(object)]; {
			case !exists:
				objects, taken[nameOf(object)] = append(objects, object), object
			case first == nil:
				warnings = append(warnings, fmt.Sprintf("%s is not generated, as it is among the manifests", engine.RefOf(object)))
			case !doc.Equal(first, object):
				warnings = append(warnings, fmt.Sprintf("%s is generated in more than one way, and the first is shown", engine.RefOf(object)))
			}
		}
	}
	return objects, warnings
}
