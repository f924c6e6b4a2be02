package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube/authored"
	"dragnet/core/kube/guard"
	"dragnet/core/lang/eval"
	"dragnet/core/rule"
)

// refs supplies $.syntheticRefs. Each is worked out when a rule first reads it.
type refs struct {
	ctx        context.Context
	evaluation *evaluation

	namespace, node                   memo
	request, oldObject, authoredValue *doc.Value

	// rule is the rule that is running. lookups holds its own, as made for the object lookupsOf.
	rule      *rule.Rule
	lookups   []memo
	lookupsOf *doc.Value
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
			r.request = describe(e.req, e.input)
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
		return r.rule.Params(), nil
	}
	return r.lookup(name)
}

func (r *refs) get(m *memo, kind, name string, find func(Cluster, context.Context, string) (*doc.Value, error)) (*doc.Value, error) {
	if cluster := r.evaluation.req.Cluster; !m.done && name != "" && cluster != nil {
		// The name is part of a request, whose memory is reused.
		found, err := find(cluster, r.ctx, strings.Clone(name))
		if err != nil {
			err = fmt.Errorf("the %s %s cannot be looked up: %w", kind, name, err)
		}
		*m = memo{true, visible(found), err}
	}
	return m.value, m.err
}

func nodeName(object *doc.Value) string {
	if group, kind := guard.GroupKind(object); group != "" || kind != "Pod" {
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
		return of(req.OldObject)
	}
	if r.authoredValue == nil {
		r.authoredValue = of(req.Object)
	}
	return r.authoredValue
}

var errNoLookups = errors.New("there is no cluster")

func (r *refs) lookup(as string) (*doc.Value, error) {
	i := slices.IndexFunc(r.rule.Lookups, func(l rule.Lookup) bool { return l.As == as })
	if i < 0 {
		return nil, nil
	}
	s := &r.evaluation.env.Context
	if r.lookupsOf != s.Object {
		r.lookups, r.lookupsOf = make([]memo, len(r.rule.Lookups)), s.Object
	}
	m := &r.lookups[i]
	if m.done {
		return m.value, m.err
	}
	// A template that reads all references finds this one undefined.
	m.done = true
	q, ok, err := r.rule.Lookups[i].Query(s)
	if objects := r.evaluation.req.Objects; ok && objects == nil {
		err = errNoLookups
	} else if ok {
		m.value, err = objects.Find(r.ctx, r.rule, q)
	}
	if err != nil {
		m.err = fmt.Errorf("spec.refs[%d]: %w", i, err)
	}
	s.Budget.Spend(20 + m.value.Len())
	return m.value, m.err
}

// describe returns $.syntheticRefs.request, with the fields that an AdmissionReview gives them.
func describe(req *Request, object *doc.Value) *doc.Value {
	text := func(key, value string) doc.Member { return doc.Member{Key: key, Value: doc.NewString(value)} }
	kind := runtimeschema.FromAPIVersionAndKind(object.Get("apiVersion").Text(), object.Get("kind").Text())
	resource := cmp.Or(req.Resource, rule.Resource{Group: kind.Group, Name: rule.Plural(kind.Kind)})
	user := doc.NewObject(append([]doc.Member{text("username", ""), {Key: "groups", Value: doc.NewList()}}, req.UserInfo.Members()...)...)
	return doc.NewObject(
		text("operation", string(req.Operation)), doc.Member{Key: "userInfo", Value: user},
		doc.Member{Key: "dryRun", Value: doc.NewBool(req.DryRun)}, text("subResource", req.Resource.Subresource),
		text("name", cmp.Or(req.Name, object.Get("metadata", "name").Text())), text("namespace", req.Namespace),
		doc.Member{Key: "resource", Value: doc.NewObject(text("group", resource.Group), text("version", kind.Version), text("resource", resource.Name))},
		doc.Member{Key: "kind", Value: doc.NewObject(text("group", kind.Group), text("version", kind.Version), text("kind", kind.Kind))},
	)
}
