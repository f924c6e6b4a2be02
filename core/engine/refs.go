package engine

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/kube/authored"
	"dragnet/core/lang/eval"
	"dragnet/core/redact"
	"dragnet/core/rule"
)

// refs supplies $.syntheticRefs. Each is worked out when a rule first reads it.
type refs struct {
	ctx        context.Context
	evaluation *evaluation

	namespace, node                   memo
	request, oldObject, authoredValue *doc.Value
	// storedAuthored is what the author wrote of the stored object.
	storedAuthored memo
	// neverApplied says that authoredValue is known to be nil.
	neverApplied bool

	// rule is the rule that is running. lookups holds its own, as made for the object lookupsOf.
	rule      *rule.Rule
	lookups   []memo
	lookupsOf *doc.Value
	// lookupsFixed says that the lookups hold whatever the current object is; see fixLookups.
	lookupsFixed bool
	// judgingStored says that the rule is being tried on the stored object.
	judgingStored bool
}

type memo struct {
	done  bool
	value *doc.Value
	err   error
}

func (r *refs) enter(running *rule.Rule) {
	if r.rule != running {
		r.rule, r.lookupsOf = running, nil
	}
}

func (r *refs) Names() []string {
	names := []string{eval.Namespace, eval.Node, eval.Request, eval.OldObject, eval.Authored, eval.Params}
	for i := range r.rule.Lookups {
		names = append(names, r.rule.Lookups[i].As)
	}
	return names
}

func (r *refs) Ref(name string) (*doc.Value, error) {
	e := r.evaluation
	switch name {
	case eval.Namespace:
		return r.get(&r.namespace, "Namespace", e.req.Namespace, Cluster.Namespace)
	case eval.Node:
		return r.get(&r.node, "Node", nodeName(e.input), Cluster.Node)
	case eval.Request:
		if r.request == nil {
			r.request = e.describeRequest()
		}
		return r.request, nil
	case eval.OldObject:
		if r.oldObject == nil && e.req.OldObject.IsSet() {
			r.oldObject = visible(e.req.OldObject)
		}
		return r.oldObject, nil
	case eval.Authored:
		return r.authored(), nil
	case eval.Params:
		return r.rule.Params, nil
	case eval.Variables:
		if r.rule.Variables != nil {
			return r.rule.SelectedVariables.Document(&e.env.Context), nil
		}
	}
	return r.lookup(name)
}

type getFunc func(Cluster, context.Context, string) (*doc.Value, error)

func (r *refs) get(m *memo, kind, name string, find getFunc) (*doc.Value, error) {
	if !m.done && name != "" {
		// The name is part of a request, whose memory is reused.
		found, err := find(r.evaluation.cluster(), r.ctx, strings.Clone(name))
		if err != nil {
			err = redact.Public(fmt.Errorf("the %s %s cannot be looked up: %w", kind, name, err))
		}
		*m = memo{true, visible(found), err}
	}
	return m.value, m.err
}

// NamespaceLabels implements rule.NamespaceLabels.
func (r *refs) NamespaceLabels() (labels.Labels, error) {
	namespace, err := r.Ref(eval.Namespace)
	if namespace == nil {
		return labels.Set{corev1.LabelMetadataName: r.evaluation.req.Namespace}, err
	}
	return kube.Labels{Object: namespace}, nil
}

func nodeName(object *doc.Value) string {
	if kube.KindOf(object).GroupKind() != kube.PodKind {
		return ""
	}
	return cmp.Or(object.Get("spec", "nodeName").Text(), object.Get("metadata", "annotations", v1beta1.NodeNameAnnotation).Text())
}

func (r *refs) authored() *doc.Value {
	req := r.evaluation.req
	of := func(object *doc.Value) *doc.Value {
		if !req.FromFile {
			object = authored.Of(object, req.FieldManager)
		}
		return visible(object)
	}
	if r.judgingStored || req.Operation == v1beta1.Delete {
		if !r.storedAuthored.done {
			r.storedAuthored = memo{done: true, value: of(req.OldObject)}
		}
		return r.storedAuthored.value
	}
	if r.authoredValue == nil && !r.neverApplied {
		r.authoredValue = of(req.Object)
		r.neverApplied = r.authoredValue == nil
	}
	return r.authoredValue
}

// describeRequest returns $.syntheticRefs.request, with the fields that an AdmissionReview gives them.
func (e *evaluation) describeRequest() *doc.Value {
	text := func(key, value string) doc.Member { return doc.Member{Key: key, Value: doc.NewString(value)} }
	object := func(key string, members ...doc.Member) doc.Member {
		return doc.Member{Key: key, Value: doc.NewObject(members...)}
	}
	req, api := e.req, e.scope.API
	return doc.NewObject(
		text("operation", string(req.Operation)),
		object("userInfo", append([]doc.Member{text("username", ""), {Key: "groups", Value: doc.NewList()}}, req.UserInfo.Members()...)...),
		doc.Member{Key: "dryRun", Value: doc.NewBool(req.DryRun)},
		text("subResource", api.Subresource),
		text("name", cmp.Or(req.Name, e.input.Get("metadata", "name").Text())),
		text("namespace", req.Namespace),
		object("resource", text("group", api.Group), text("version", api.Version), text("resource", api.Name)),
		object("kind", text("group", api.Kind.Group), text("version", api.Kind.Version), text("kind", api.Kind.Kind)),
	)
}
