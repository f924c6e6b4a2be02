package simulate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/patch"
)

// Generated is what the Generate rules want beside one object. It holds on to nothing else of the Verdict.
type Generated struct {
	target  engine.Ref
	objects []generatedObject
}

type generatedObject struct {
	value *doc.Value
	// name may be shown, even if the real one came from a Secret.
	name engine.Ref
}

// admitGenerated judges the generated objects, as the webhook would judge the controller's writes.
func (p Pipeline) admitGenerated(ctx context.Context, v *Verdict) (err error) {
	v.Others.target = engine.RefOf(v.Object)
	for _, manifest := range v.Generated {
		if err == nil && engine.RefOf(manifest) == v.Others.target {
			v.Stored, err = patch.Merged(v.Stored, manifest.WithPath(namespacePath, nil), &budget.Budget{})
		}
	}
	v.Generated, p.Trace, p.Cluster = nil, false, withNamespace{p.Cluster, v}
	for _, outcome := range v.Outcomes {
		for i := 0; i < len(outcome.Manifests) && outcome.Status == engine.Generated && err == nil; i++ {
			err = p.admitOther(ctx, v, generatedObject{outcome.Manifests[i], engine.RefOf(outcome.Generated[i])}, &outcome)
		}
	}
	return err
}

func (p Pipeline) admitOther(ctx context.Context, v *Verdict, object generatedObject, by *engine.Outcome) error {
	if engine.RefOf(object.value) == v.Others.target {
		v.Generated = append(v.Generated, object.value)
		return nil
	}
	accounts := "system:serviceaccounts"
	controller := doc.NewObject().
		With("username", doc.NewString("system:serviceaccount:"+p.SystemNamespace+":"+v1beta1.InstallationName)).
		With("groups", doc.Strings(accounts, accounts+":"+p.SystemNamespace, "system:authenticated"))
	other, err := p.admit(ctx, Request{
		Operation: v1beta1.Create, Object: object.value, User: controller, fromSecret: by.ReadSecret, bySystemRule: by.Rule.Scope.System,
	})
	if err != nil {
		return fmt.Errorf("the generated %s: %w", object.name, err)
	}
	if other.Rejections != nil {
		reasons := strings.Join(other.Rejections, ", ")
		v.Warnings = append(v.Warnings, fmt.Sprintf("%s is not generated, as it is rejected: %s", object.name, reasons))
		return nil
	}
	for _, warning := range other.Warnings {
		v.Warnings = append(v.Warnings, fmt.Sprintf("the generated %s: %s", object.name, warning))
	}
	v.Generated = append(v.Generated, other.Patched)
	v.Others.objects = append(v.Others.objects, generatedObject{other.Patched, object.name})
	return nil
}

// CollectGenerated returns each generated object once. As in a cluster, one that someone else made, or that is already
// generated otherwise, is left out with a warning.
func CollectGenerated(all []Generated) (objects []*doc.Value, warnings []string) {
	taken := map[engine.Ref]*doc.Value{}
	for _, generated := range all {
		taken[generated.target] = nil
	}
	for _, generated := range all {
		for _, object := range generated.objects {
			ref := engine.RefOf(object.value)
			switch first, exists := taken[ref]; {
			case !exists:
				objects, taken[ref] = append(objects, object.value), object.value
			case first == nil:
				warnings = append(warnings, fmt.Sprintf("%s is not generated, as it is among the manifests", object.name))
			case !doc.Equal(first, object.value):
				warnings = append(warnings, fmt.Sprintf("%s is generated in more than one way, and the first is shown", object.name))
			}
		}
	}
	return objects, slices.Compact(warnings)
}

// withNamespace is a cluster in which the object of a verdict exists, if that is a Namespace.
type withNamespace struct {
	engine.Cluster
	verdict *Verdict
}

func (c withNamespace) Namespace(ctx context.Context, name string) (*doc.Value, error) {
	if c.verdict.Others.target == (engine.Ref{Kind: kube.NamespaceKind.Kind, Name: name}) {
		return asStored(c.verdict.Stored), nil
	}
	return c.Cluster.Namespace(ctx, name)
}
