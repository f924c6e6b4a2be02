package kube

import (
	"k8s.io/apimachinery/pkg/runtime/schema"

	"dragnet/core/doc"
)

// The kinds through which a Deployment and a CronJob make their Pods.
var (
	ReplicaSetKind = schema.GroupKind{Group: "apps", Kind: "ReplicaSet"}
	JobKind        = schema.GroupKind{Group: "batch", Kind: "Job"}
)

// MakesPodsForWorkload reports whether objects of a kind may stand between a workload and its Pods.
func MakesPodsForWorkload(kind schema.GroupKind) bool {
	return kind == ReplicaSetKind || kind == JobKind
}

// IsPartOfWorkload reports whether people know an object of a kind by the name of its controller, if it has one.
func IsPartOfWorkload(kind schema.GroupKind) bool {
	return kind == PodKind || MakesPodsForWorkload(kind)
}

// ControllerOf returns the owner reference to an object's controller, or nil. The Node of a static Pod is none.
func ControllerOf(object *doc.Value) *doc.Value {
	for _, owner := range object.Get("metadata", "ownerReferences").Members() {
		if owner.Value.Get("controller").IsTrue() && KindOf(owner.Value).GroupKind() != NodeKind {
			return owner.Value
		}
	}
	return nil
}
