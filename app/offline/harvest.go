package offline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/patch"
)

// generated is an object that a Generate rule wants, as the Patch and Reject rules leave it.
type generated struct {
	object               *doc.Value
	rejections, warnings []string
}

func withGeneratedFields(object *doc.Value, result *engine.Result) (_ *doc.Value, err error) {
	for _, manifest := range result.Generated {
		if err == nil && engine.RefOf(manifest) == engine.RefOf(result.Object) {
			object, err = patch.Merged(object, manifest.WithPath(namespacePath, nil), &budget.Budget{})
		}
	}
	return object, err
}

// admitGenerated judges what is generated for an object, as the webhook would judge those writes.
func (b Batch) admitGenerated(ctx context.Context, cluster *Cluster, v *Verdict) error {
	for _, manifest := range v.Result.Generated {
		if engine.RefOf(manifest) == engine.RefOf(v.Result.Object) {
			continue
		}
		result, patched, err := b.evaluate(ctx, cluster, manifest, engine.Request{Operation: v1beta1.Create, Namespace: b.Namespace, Object: manifest})
		if err != nil {
			return errorOn(v.Object, fmt.Errorf("%s: %w", engine.RefOf(manifest), err))
		}
		v.generated = append(v.generated, generated{patched, result.Rejections, result.Warnings})
	}
	return nil
}

// Harvest is what the Generate rules want beside the objects of some verdicts.
type Harvest struct {
	given     []engine.Ref
	generated []generated
}

// Reap keeps what Gather needs of verdicts.
func Reap(verdicts []Verdict) (h Harvest) {
	for _, v := range verdicts {
		h.given, h.generated = append(h.given, engine.RefOf(v.Result.Object)), append(h.generated, v.generated...)
	}
	return h
}

// Gather returns each generated object once. As in a cluster, one that someone else made, that is already
// generated otherwise, or that a rule rejects, is left out with a warning.
func Gather(harvests ...Harvest) (objects []*doc.Value, warnings []string) {
	taken := map[engine.Ref]*doc.Value{}
	for _, h := range harvests {
		for _, ref := range h.given {
			taken[ref] = nil
		}
	}
	for _, h := range harvests {
		for _, g := range h.generated {
			ref := engine.RefOf(g.object)
			switch first, exists := taken[ref]; {
			case !exists && g.rejections != nil:
				warnings = append(warnings, fmt.Sprintf("%s is not generated, as it is rejected: %s", ref, strings.Join(g.rejections, ", ")))
			case !exists:
				objects, taken[ref] = append(objects, g.object), g.object
				for _, warning := range g.warnings {
					warnings = append(warnings, fmt.Sprintf("the generated %s: %s", ref, warning))
				}
			case first == nil:
				warnings = append(warnings, fmt.Sprintf("%s is not generated, as it is among the manifests", ref))
			case !doc.Equal(first, g.object):
				warnings = append(warnings, fmt.Sprintf("%s is generated in more than one way, and the first is shown", ref))
			}
		}
	}
	return objects, slices.Compact(warnings)
}
