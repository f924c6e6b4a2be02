package engine

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/guard"
)

// refs supplies $.syntheticRefs. Each lookup is made when a rule first reads it, and once for a request.
type refs struct {
	ctx             context.Context
	evaluation      *evaluation
	namespace, node lookup
}

type lookup struct {
	done  bool
	value *doc.Value
	err   error
}

func (*refs) Names() []string { return []string{"namespace", "node"} }

func (r *refs) Ref(name string) (*doc.Value, error) {
	e := r.evaluation
	switch name {
	case "namespace":
		return r.get(&r.namespace, "Namespace", e.req.Namespace, Cluster.Namespace)
	case "node":
		return r.get(&r.node, "Node", nodeName(e.input), Cluster.Node)
	}
	return nil, nil
}

func (r *refs) get(l *lookup, kind, name string, find func(Cluster, context.Context, string) (*doc.Value, error)) (*doc.Value, error) {
	if cluster := r.evaluation.req.Cluster; !l.done && name != "" && cluster != nil {
		// The name is part of a request, whose memory is reused.
		found, err := find(cluster, r.ctx, strings.Clone(name))
		if err != nil {
			err = fmt.Errorf("the %s %s cannot be looked up: %w", kind, name, err)
		}
		*l = lookup{true, visible(found), err}
	}
	return l.value, l.err
}

func nodeName(object *doc.Value) string {
	if group, kind := guard.GroupKind(object); group != "" || kind != "Pod" {
		return ""
	}
	return cmp.Or(object.Get("spec", "nodeName").Text(), object.Get("metadata", "annotations", v1beta1.NodeNameAnnotation).Text())
}
