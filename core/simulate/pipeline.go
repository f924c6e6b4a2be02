// Package simulate is the one pipeline without a cluster, behind apply, explain, test, scan, the KRM function and
// /v1/dryrun. It does what the API server and the Generate controller do around engine.Evaluate: it puts an object in
// its namespace, leaves out what would not be sent, applies the patch, and admits the generated objects.
package simulate

import (
	"context"
	"fmt"
	"slices"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/lang/eval"
	"dragnet/core/store"
)

// Pipeline judges objects as a cluster with these rules would. It is safe for concurrent use.
type Pipeline struct {
	engine.Settings
	Rules   *store.Snapshot
	Cluster engine.Cluster
	// Images, unless nil, is asked about the images for which the Cluster was given no ImageAnswer.
	Images engine.Images
	// Workloads, unless nil, is asked instead of the Cluster for the owners of a Pod.
	Workloads engine.Workloads
	// Queue may be nil.
	Queue engine.Queue
	// Namespace is that of an object which names none.
	Namespace string
	Now       time.Time
	Secrets   engine.SecretPolicy
	Trace     bool
	// KubeModScope is KubeMod's dry run: the object counts as being in Namespace, and no kind is left out.
	KubeModScope bool
}

// Request is one write of a manifest.
type Request struct {
	Operation v1beta1.Operation
	// Object is the stored one on DELETE. OldObject is for an UPDATE. It may be nil, as may User.
	Object, OldObject, User *doc.Value
	// These describe the rule that has generated the object.
	fromSecret, bySystemRule bool
	// workload is set for a Pod that is made from its template.
	workload *doc.Value
}

// Verdict is what became of a request. The patch of its Result is against the manifest as given, and the generated
// objects there are as the Patch and Reject rules leave them.
type Verdict struct {
	*engine.Result
	Operation v1beta1.Operation
	// Namespace is empty for a cluster-scoped object.
	Namespace string
	// Patched is the manifest with the patch applied. Stored also has the fields that Generate rules set on it.
	Patched, Stored *doc.Value
	// Others is for CollectGenerated.
	Others Generated
	// IsStored says that the object is one of the Cluster. Patched, Stored and Others are then not set.
	IsStored bool
}

// Admit judges a request, and then the objects that are generated for it. It returns a *rule.MissingError, and no
// verdict, if a rule needs a Namespace or a CRD that the Cluster was not given.
func (p Pipeline) Admit(ctx context.Context, req Request) (*Verdict, error) {
	if c, isGiven := p.Cluster.(*Cluster); isGiven && len(c.images) > 0 {
		p.Images = images{c.images, p.Images}
	}
	v, err := p.admit(ctx, req)
	if err != nil {
		return nil, err
	}
	return v, p.admitGenerated(ctx, v)
}

var namespacePath = doc.Pointer{"metadata", "namespace"}

func (p Pipeline) admit(ctx context.Context, req Request) (v *Verdict, err error) {
	given := withoutToolAnnotations(req.Object)
	admission := p.request(ctx, req.Operation, given, req.OldObject)
	admission.FromFile, admission.Generate, admission.FromSecret, admission.UserInfo = true, true, req.fromSecret, req.User
	admission.SystemOnly, admission.Workload = req.bySystemRule, req.workload
	if !p.KubeModScope {
		admission.Namespace = namespaceOf(p.Cluster.Kinds(), given, p.Namespace)
		admission.Object = inNamespace(admission.Object, admission.Namespace)
		admission.OldObject = inNamespace(admission.OldObject, admission.Namespace)
	}
	v = &Verdict{Result: engine.Evaluate(ctx, p.Rules, admission), Operation: req.Operation, Namespace: admission.Namespace}
	if v.Missing != nil {
		return nil, v.Missing
	}
	if !p.KubeModScope {
		v.keepNamespace(given.Get(namespacePath...))
	}
	v.Patched, err = applyPatch(given, v.Result)
	if err == nil && given != req.Object {
		v.Patched = withToolAnnotations(req.Object, given, v.Patched)
		v.Patch = doc.Diff(req.Object, v.Patched)
	}
	v.Stored = v.Patched
	return v, err
}

func (p Pipeline) request(ctx context.Context, operation v1beta1.Operation, object, old *doc.Value) *engine.Request {
	req := &engine.Request{
		Operation: operation, Namespace: p.Namespace, Object: object, OldObject: old, Cluster: p.Cluster, Images: p.Images,
		Now: p.Now, Secrets: p.Secrets, Trace: p.Trace, AnyKind: p.KubeModScope, DefaultFailurePolicy: p.DefaultFailurePolicy,
		Late: func(bool) bool { return ctx.Err() != nil }, Queue: p.Queue,
	}
	req.Workloads = p.Workloads
	if req.Workloads == nil {
		req.Workloads, _ = p.Cluster.(engine.Workloads)
	}
	if operation == v1beta1.Delete {
		req.Object, req.OldObject = nil, object
	}
	if !p.KubeModScope {
		req.Exclusions = &p.Exclusions
	}
	return req
}

// keepNamespace leaves metadata.namespace in the patch as the manifest has it, although the rules saw it filled in.
func (v *Verdict) keepNamespace(written *doc.Value) {
	var kept doc.Patch
	for _, edit := range v.Patch {
		if slices.Equal(edit.Path, namespacePath[:1]) && edit.Value.Kind() == doc.Object {
			edit.Value = edit.Value.With("namespace", written)
		}
		if !slices.Equal(edit.Path, namespacePath) {
			kept = append(kept, edit)
		}
	}
	v.Patch = kept
	for i := range v.Outcomes {
		holdBackNamespace(&v.Outcomes[i])
	}
	// An API server fills in an empty namespace, and clears that of a cluster-scoped object.
	if patched := v.Object.Get(namespacePath...).Text(); v.Namespace != "" && patched != "" && patched != v.Namespace {
		v.Warnings = append(v.Warnings, "a rule's change to metadata.namespace is left out: an API server would refuse the object")
	}
}

// holdBackNamespace shows in a trace that keepNamespace has dropped a part of a rule's patch.
func holdBackNamespace(o *engine.Outcome) {
	namespace := o.Before.Get(namespacePath...)
	if o.Status != engine.Patched || doc.Equal(namespace, o.After.Get(namespacePath...)) {
		return
	}
	const reason = "a rule cannot change metadata.namespace"
	allowed := o.After.WithPath(namespacePath, namespace)
	o.HeldBack = append(o.HeldBack, engine.NewChange(reason, allowed, o.After))
	o.After, o.Patch = allowed, doc.Diff(o.Before, allowed)
	if len(o.Patch) == 0 {
		o.Status, o.Reason = engine.Exempt, reason
	}
}

// applyPatch keeps the order of keys.
func applyPatch(object *doc.Value, result *engine.Result) (*doc.Value, error) {
	if len(result.Patch) == 0 {
		return object, nil
	}
	// Applying the patch costs as much as parsing the YAML. There is no need if nothing was hidden
	// from the rules, because they have then built the whole object.
	namespace := object.Get(namespacePath...)
	if object.Get("metadata", "managedFields") == nil && object.Get(eval.RefsKey) == nil &&
		doc.Equal(result.Input.Get(namespacePath...), result.Object.Get(namespacePath...)) {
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
