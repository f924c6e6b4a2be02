package guard

import (
	"slices"

	"dragnet/core/doc"
)

// Housekeeping reports whether an update must get through even if the stored object breaks a rule:
// one that changes only finalizers or owner references, so that an object can finish deleting, or
// one of a Deployment's ReplicaSet that leaves the template alone, so that a rollout can replace it.
func Housekeeping(requested, stored *doc.Value) bool {
	if deploymentOwns(stored) && doc.Equal(requested.Get("spec", "template"), stored.Get("spec", "template")) {
		return true
	}
	before, after := stored.Get("metadata"), requested.Get("metadata")
	if doc.Equal(before.Get("finalizers"), after.Get("finalizers")) &&
		doc.Equal(before.Get("ownerReferences"), after.Get("ownerReferences")) {
		return false
	}
	return doc.Equal(withoutBookkeeping(requested), withoutBookkeeping(stored))
}

func withoutBookkeeping(object *doc.Value) *doc.Value {
	for _, key := range []string{"finalizers", "ownerReferences", "managedFields", "resourceVersion", "generation"} {
		object = object.WithPath([]string{"metadata", key}, nil)
	}
	return object
}

func deploymentOwns(object *doc.Value) bool {
	if group, kind := GroupKind(object); group != "apps" || kind != "ReplicaSet" {
		return false
	}
	return slices.ContainsFunc(object.Get("metadata", "ownerReferences").Members(), func(owner doc.Member) bool {
		group, kind := GroupKind(owner.Value)
		return group == "apps" && kind == "Deployment" && owner.Value.Get("controller").IsTrue()
	})
}
