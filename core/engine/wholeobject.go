package engine

import (
	"cmp"
	"context"
	"slices"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/lang/eval"
	"dragnet/core/redact"
	"dragnet/core/rule"
	"dragnet/core/store"
)

// Workloads reads the stored object behind a Scale, and the owners of a Pod.
type Workloads interface {
	Workload(ctx context.Context, api kube.API, namespace, name string) (*doc.Value, error)
}

// subresourceWrite is a request for scale, status or finalize, which is judged as an update of the whole object.
type subresourceWrite struct {
	resource  kube.Resource
	namespace string
	kind      runtimeschema.GroupVersionKind
	// changed holds the fields of the object that it changes.
	changed [][]string
	// unread says why a workload is only known as far as its Scale tells.
	unread error
}

// rejectThroughSubresource runs the Reject rules that read what a subresource changes.
func (e *evaluation) rejectThroughSubresource() {
	w := subresourceWrite{resource: e.scope.API.Resource, namespace: e.req.Namespace, kind: e.scope.API.Kind}
	if w.resource.Subresource == "" || e.stored() == nil {
		return
	}
	req := *e.req
	req.Resource, req.RejectOnly = w.resource.Parent(), true
	if w.resource.Subresource == "scale" {
		e.describeScaling(&w, &req)
	} else if rule.WritesMetadata(w.resource) {
		w.changed = changedMetadata(e.stored(), e.input)
	}
	if w.changed == nil {
		return
	}
	whole := e.evaluateWithin(&req, func(inner *evaluation) { inner.through = new(w) })
	e.result.Rejections = append(e.result.Rejections, whole.Rejections...)
	e.result.Expired = append(e.result.Expired, whole.Expired...)
	e.result.Warnings = append(e.result.Warnings, whole.Warnings...)
	e.result.Outcomes = append(e.result.Outcomes, whole.Outcomes...)
	e.result.Missing = cmp.Or(e.result.Missing, whole.Missing)
}

func changedMetadata(stored, requested *doc.Value) (changed [][]string) {
	for _, field := range rule.MetadataFields {
		was, now := stored.Get("metadata", field), requested.Get("metadata", field)
		if cmp.Or(now, was).Kind() != doc.Object {
			if !doc.Equal(was, now) {
				changed = append(changed, []string{"metadata", field})
			}
			continue
		}
		for pair := range doc.Pairs(was, now) {
			if !doc.Equal(pair.Was, pair.Now) {
				changed = append(changed, []string{"metadata", field, pair.Key})
			}
		}
	}
	return changed
}

// describeScaling turns req from the update of a Scale into that of its workload.
func (e *evaluation) describeScaling(w *subresourceWrite, req *Request) {
	// A Scale leaves out a count of 0.
	replicas := func(scale *doc.Value) *doc.Value { return cmp.Or(scale.Get("spec", "replicas"), doc.NewInt(0)) }
	was, now := replicas(e.stored()), replicas(e.input)
	api, served := e.cluster().Kinds().OfResource(req.Resource, req.Version)
	if !served || doc.Equal(was, now) {
		return
	}
	definition, _ := e.cluster().Kinds().Definition(api) // without the CRD, the field is taken to be spec.replicas
	w.kind, w.changed = api.Kind, [][]string{definition.Replicas}
	rules := e.rules.Unindexed(nil, store.Query{Type: v1beta1.TypeReject, Namespace: req.Namespace})
	rules = e.rules.Unindexed(rules, store.Query{Type: v1beta1.TypeVerify, Namespace: req.Namespace})
	needsWorkload := func(r *rule.Rule) bool {
		return r.Scope.CoversNamespace(req.Namespace) && w.concerns(r) && w.readsMoreThanScale(r) && r.Scope.MatchesAPI(api)
	}
	var workload *doc.Value
	if slices.ContainsFunc(rules, needsWorkload) {
		workload, w.unread = e.workload(api, e.input.Get("metadata", "name").Text())
	}
	if workload == nil {
		workload = doc.NewObject().With("apiVersion", doc.NewString(api.Kind.GroupVersion().String())).
			With("kind", doc.NewString(api.Kind.Kind)).With("metadata", e.stored().Get("metadata"))
	}
	req.OldObject, req.Object = workload.WithPath(definition.Replicas, was), workload.WithPath(definition.Replicas, now)
}

func (e *evaluation) workload(api kube.API, name string) (*doc.Value, error) {
	if e.req.Workloads == nil {
		return nil, &rule.MissingError{Object: "the " + api.Kind.Kind + " " + name}
	}
	workload, err := e.req.Workloads.Workload(e.refs.ctx, api, e.req.Namespace, name)
	if err != nil {
		return nil, redact.Public(err)
	}
	return workload, nil
}

// concerns reports whether a rule reads what the write changes. One that lists the subresource has judged it already.
func (w *subresourceWrite) concerns(r *rule.Rule) bool {
	return !slices.Contains(r.Scope.Resources, w.resource) && slices.ContainsFunc(w.changed, func(field []string) bool {
		reads, _ := r.FactsIn(w.namespace).ReadsField(w.kind, field)
		return reads
	})
}

// sparesOldViolations reports whether a rule reads what the write changes only as a part of something larger, such as all
// annotations. A network plugin could otherwise not annotate a Pod that is older than the rule. w may be nil.
func (w *subresourceWrite) sparesOldViolations(r *rule.Rule) bool {
	return w != nil && !slices.ContainsFunc(w.changed, func(field []string) bool {
		_, names := r.FactsIn(w.namespace).ReadsField(w.kind, field)
		return names
	})
}

func (w *subresourceWrite) readsMoreThanScale(r *rule.Rule) bool {
	known := slices.Concat(kube.IdentityPaths, w.changed)
	return slices.ContainsFunc(r.FactsIn(w.namespace).Reads, func(keys []string) bool {
		path, inObject := eval.PathInKind(w.kind.GroupVersion().String(), w.kind.Kind, keys)
		return inObject && !slices.ContainsFunc(known, func(field []string) bool { return slices.Equal(field, path) })
	})
}

// judgesWrite reports whether a Reject rule is to run. It records the outcome of one that needs a workload which is unread.
func (e *evaluation) judgesWrite(a *attempt) bool {
	w := e.through
	if w == nil || !w.concerns(a.rule) {
		return w == nil
	}
	if w.unread == nil || !w.readsMoreThanScale(a.rule) {
		return true
	}
	// A rule that reads the replicas only as a part of all fields, as $..image does, must not stop an autoscaler for want of a right.
	if mismatch, _ := a.rule.Scope.Check(&e.scope); mismatch == rule.InScope && !w.sparesOldViolations(a.rule) {
		e.cannotJudge(a, w.unread)
	}
	return false
}
