package scan

import (
	"context"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"dragnet/controllers/cluster"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/kube/guard"
)

// owners holds the controller of each ReplicaSet, or of each Job, that has one.
type owners map[engine.Ref]Object

// objectOf shares no memory with the object.
func objectOf(object *doc.Value) Object {
	return newObject(object, object.Get("metadata"), object.Get("metadata", "namespace"))
}

// controllerOf takes an object of a kind that kube.IsPartOfWorkload. It returns the zero Object if there is none.
func controllerOf(object *doc.Value) Object {
	owner := kube.ControllerOf(object)
	if owner == nil {
		return Object{}
	}
	return newObject(owner, owner, object.Get("metadata", "namespace"))
}

func newObject(typed, named, namespace *doc.Value) Object {
	text := func(v *doc.Value) string { return strings.Clone(v.Text()) }
	return Object{text(typed.Get("apiVersion")), text(typed.Get("kind")), text(namespace), text(named.Get("name")), text(named.Get("uid"))}
}

// workloadOf returns the object for which a judgement counts: the Deployment of a Pod, say, or else the object itself.
func (s *scan) workloadOf(ctx context.Context, of *job, j *judgement) Object {
	if j.controller == (Object{}) {
		return j.object
	}
	ref := j.controller.ref()
	if !kube.MakesPodsForWorkload(ref.GroupKind()) {
		return j.controller
	}
	from := source{kube.BuiltIn().Versions(ref.GroupKind())[0], of.namespace}
	if s.owners[from] == nil {
		s.owners[from] = s.listOwners(ctx, of, from)
	}
	if owner, found := s.owners[from][ref]; found {
		return owner
	}
	return j.controller
}

func (s *scan) listOwners(ctx context.Context, of *job, from source) owners {
	found, metadata := owners{}, from.listed()
	metadata.MetadataOnly = true
	parser := doc.Parser{Defer: func(_, key string) bool { return key == "managedFields" || key == "annotations" || key == "labels" }}
	err := s.client.api.Pages(ctx, metadata, s.client.pageSize, func(p cluster.Page) error {
		for _, item := range p.Items {
			object, err := parser.Parse(item)
			if err != nil {
				return err
			}
			if owner := controllerOf(object); owner != (Object{}) {
				name := strings.Clone(object.Get("metadata", "name").Text())
				found[engine.Ref{Group: from.Group, Kind: from.Kind.Kind, Namespace: owner.Namespace, Name: name}] = owner
			}
		}
		return nil
	})
	if apierrors.IsForbidden(err) {
		s.note(from.Resource.String() + " may not be listed, so Pods are grouped by " + from.Kind.Kind + " and not by its owner")
	} else if err != nil {
		s.gap(of, "the owners of "+from.String(), err)
	}
	return found
}

// isDeadReplicaSet reports whether an object that has a controller is an earlier revision, kept only for a rollback.
func isDeadReplicaSet(object *doc.Value) bool {
	isZero := func(count *doc.Value) bool { return count == nil || string(count.JSON()) == "0" }
	return kube.KindOf(object).GroupKind() == kube.ReplicaSetKind &&
		isZero(object.Get("spec", "replicas")) && isZero(object.Get("status", "replicas"))
}

// hasEnded reports whether a Pod or a Job has finished, or is being deleted.
func hasEnded(object *doc.Value) bool {
	isFinal := func(condition doc.Member) bool {
		kind := condition.Value.Get("type").Text()
		return (kind == "Complete" || kind == "Failed") && condition.Value.Get("status").Text() == "True"
	}
	phase := object.Get("status", "phase").Text()
	return guard.Terminating(object) || phase == "Succeeded" || phase == "Failed" ||
		slices.ContainsFunc(object.Get("status", "conditions").Members(), isFinal)
}

// isBuiltInRole reports whether an object is one of the roles and bindings that the API server makes. In other
// namespaces than these, whoever writes a Role could give it the label.
func isBuiltInRole(object *doc.Value) bool {
	metadata := object.Get("metadata")
	return kube.KindOf(object).Group == "rbac.authorization.k8s.io" &&
		metadata.Get("labels", "kubernetes.io/bootstrapping").Text() == "rbac-defaults" &&
		slices.Contains([]string{"", "kube-system", "kube-public"}, metadata.Get("namespace").Text())
}
