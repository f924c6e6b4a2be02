package offline

import (
	"context"
	"fmt"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/lang/eval"
	"dragnet/core/store"
)

var namespacePath = doc.Pointer{"metadata", "namespace"}

// Admit evaluates req as a webhook would get it from an API server that holds cluster.
// req.Namespace is the namespace of an object that names none.
//
// The rules see metadata.namespace filled in, or cleared for a cluster-scoped kind. The patch is
// against req.Object as given, and leaves that field alone.
func Admit(ctx context.Context, rules *store.Snapshot, cluster *Cluster, req engine.Request) *engine.Result {
	given := req.Object
	if given == nil {
		given = req.OldObject
	}
	cluster.Serve(&req)
	req.Namespace = cluster.NamespaceOf(given, req.Namespace)
	req.Object, req.OldObject = inNamespace(req.Object, req.Namespace), inNamespace(req.OldObject, req.Namespace)

	result := engine.Evaluate(ctx, rules, &req)

	written, moved := given.Get(namespacePath...), false
	var patch doc.Patch
	for _, edit := range result.Patch {
		switch {
		case slices.Equal(edit.Path, namespacePath):
			moved = moved || movesOut(edit.Value, req.Namespace)
			continue
		case slices.Equal(edit.Path, doc.Pointer{"metadata"}) && edit.Value.Kind() == doc.Object:
			moved = moved || movesOut(edit.Value.Get("namespace"), req.Namespace)
			edit.Value = edit.Value.With("namespace", written)
		}
		patch = append(patch, edit)
	}
	result.Patch = patch
	if moved {
		result.Warnings = append(result.Warnings,
			"a rule's change to metadata.namespace is left out: an API server would refuse the object")
	}
	return result
}

// movesOut reports whether an API server would refuse that value of metadata.namespace. It fills
// in an empty one, and clears that of a cluster-scoped object.
func movesOut(value *doc.Value, namespace string) bool {
	return namespace != "" && value.Text() != "" && value.Text() != namespace
}

func inNamespace(object *doc.Value, namespace string) *doc.Value {
	metadata := object.Get("metadata")
	if metadata.Kind() != doc.Object || metadata.Get("namespace").Text() == namespace {
		return object
	}
	if namespace == "" {
		return object.WithPath(namespacePath, nil)
	}
	return object.WithPath(namespacePath, doc.NewString(namespace))
}

// Patched returns the object of a request with the result's patch applied. The order of its keys is kept.
func Patched(object *doc.Value, result *engine.Result) (*doc.Value, error) {
	if len(result.Patch) == 0 {
		return object, nil
	}
	// Applying the patch costs as much as parsing the YAML. There is no need if nothing was hidden
	// from the rules, because they have then built the whole object.
	namespace := object.Get(namespacePath...)
	if object.Get("metadata", "managedFields") == nil && object.Get(eval.RefsKey) == nil &&
		(namespace == nil || doc.Equal(namespace, result.Object.Get(namespacePath...))) {
		return result.Object.WithPath(namespacePath, namespace), nil
	}
	operations, err := jsonpatch.DecodePatch(result.Patch.JSON())
	if err != nil {
		return nil, fmt.Errorf("cannot read the patch: %w", err)
	}
	patched, err := operations.ApplyWithOptions(object.JSON(), &jsonpatch.ApplyOptions{})
	if err != nil {
		return nil, fmt.Errorf("cannot apply the patch: %w", err)
	}
	return doc.Parse(patched)
}
