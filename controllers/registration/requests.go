package registration

import (
	"reflect"
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/core/kube"
	"dragnet/core/kube/guard"
	"dragnet/core/kube/schema"
	"dragnet/core/lang/eval"
	"dragnet/core/rule"
)

// wantedType is a type of request that one rule must be sent.
type wantedType struct {
	requestType
	namespaced bool
	// versions lists, with commas, those that the rule is pinned to. It is empty if any will do.
	versions    string
	failureMode failureMode
}

// typesFor returns the requests that a rule needs for one resource that it covers.
func (p *planner) typesFor(r *rule.Rule, t rule.Target, operations []v1beta1.Operation) (types []wantedType) {
	own := wantedType{
		phase: validating, resource: t.Resource, nodeNeeds: guard.NodeNeeds(t.Kind.Group, t.Kind.Kind),
		namespaced: t.Namespaced, versions: strings.Join(t.Versions, ","), failureMode: p.failureModeOf(r),
	}
	if r.Type == v1beta1.TypePatch {
		own.phase = mutating
	}
	for _, operation := range operations {
		own.operation = operation
		if operation == v1beta1.Create && t.AddsToPod() {
			own.operation = v1beta1.Update
		}
		types = append(types, own)
		if pinsImages(r, t) {
			pinning := own
			pinning.phase = mutating
			types = append(types, pinning)
		}
	}
	if t.Subresource != "" {
		return types
	}
	creates, updates := slices.Contains(operations, v1beta1.Create), slices.Contains(operations, v1beta1.Update)
	own.operation = v1beta1.Update
	switch {
	case updates && r.CanReject():
		types = append(types, p.subresourcesRead(r, t, own)...)
	case creates && !updates && r.Type == v1beta1.TypePatch && r.Action == v1beta1.Enforce && p.writesFrozenField(r, t.API):
		// An unchanged manifest must apply again. Without Dragnet the API server refuses it, so this need not fail closed.
		restoring := own
		restoring.failureMode = failOpen
		types = append(types, restoring)
	}
	if t.Resource == kube.Pods && updates && r.FactsIn(v1beta1.AllNamespaces).ReadsRef(eval.Node) {
		for _, resource := range []kube.Resource{{Name: "bindings"}, {Name: "pods", Subresource: "binding"}} {
			types = append(types, wantedType{phase: binding, resource: resource, operation: v1beta1.Create, namespaced: true})
		}
	}
	if t.Resource == kube.Pods && creates && own.failureMode == defaultFail {
		types = append(types, p.criticalWorkloads()...)
	}
	return types
}

// pinsImages reports whether a rule may add digests to the images in a request.
func pinsImages(r *rule.Rule, t rule.Target) bool {
	return r.Type == v1beta1.TypeVerify && r.Action == v1beta1.Enforce && t.Parent() == kube.Pods && t.Subresource != "resize"
}

func (p *planner) failureModeOf(r *rule.Rule) failureMode {
	switch {
	case r.FailurePolicy == v1beta1.Fail:
		return statedFail
	case r.FailurePolicy == "" && p.settings.DefaultFailurePolicy != v1beta1.Ignore:
		return defaultFail
	}
	return failOpen
}

// subresourcesRead returns the subresources that can write what a Reject rule reads. update is its UPDATE of the resource.
func (p *planner) subresourcesRead(r *rule.Rule, t rule.Target, update wantedType) (types []wantedType) {
	reads := func(field ...string) bool {
		isRead, _ := r.FactsIn(v1beta1.AllNamespaces).ReadsField(t.Kind, field)
		return isRead
	}
	for _, name := range []string{"scale", "status", "finalize"} {
		wanted := update
		wanted.resource.Subresource = name
		if !p.isServed[wanted.resource] {
			continue
		}
		if name == "scale" && reads(p.definitionOf(t.API).Replicas...) {
			types = append(types, wanted)
		}
		// Network plugins write annotations in this way, so those have an entry of their own. No Pod starts without them.
		for _, fields := range [][]string{rule.MetadataFields[:1], rule.MetadataFields[1:]} {
			if rule.WritesMetadata(wanted.resource) && slices.ContainsFunc(fields, func(f string) bool { return reads("metadata", f) }) {
				wanted.changed = strings.Join(fields, ",")
				wanted.nodeNeeds = update.nodeNeeds || t.Resource == kube.Pods && wanted.changed == "annotations"
				types = append(types, wanted)
			}
		}
	}
	return types
}

func (p *planner) writesFrozenField(r *rule.Rule, api kube.API) bool {
	return slices.ContainsFunc(r.Facts.Writes, func(keys []string) bool {
		path, inObject := eval.PathInKind(api.Kind.GroupVersion().String(), api.Kind.Kind, keys)
		// What metadata has frozen, such as the name, is never restored.
		if !inObject || len(path) > 0 && path[0] == "metadata" && (len(path) < 3 || path[1] != "annotations") {
			return false
		}
		return guard.Frozen(api.Kind.GroupKind(), new(p.definitionOf(api)), nil, path)
	})
}

// criticalWorkloads guards what controllers make critical Pods of, as those fail open.
func (p *planner) criticalWorkloads() (types []wantedType) {
	for _, resource := range rule.Workloads {
		for _, operation := range []v1beta1.Operation{v1beta1.Create, v1beta1.Update} {
			if p.isServed[resource] {
				types = append(types, wantedType{
					phase: criticalWorkload, resource: resource, operation: operation, namespaced: true, failureMode: statedFail,
				})
			}
		}
	}
	return types
}

// definitionOf remembers what it returns, so that the next plan notices a changed CRD.
func (p *planner) definitionOf(api kube.API) schema.Definition {
	definition, found := p.definitions[api]
	if !found {
		definition, _ = p.served.Definition(api) // a later plan tries again
		p.definitions[api] = definition
	}
	return definition
}

func (p *planner) definitionsChanged(served *kube.Kinds) bool {
	for api, earlier := range p.definitions {
		current, _ := served.Definition(api)
		if !reflect.DeepEqual(current.Frozen, earlier.Frozen) || !slices.Equal(current.Replicas, earlier.Replicas) {
			return true
		}
	}
	return false
}
