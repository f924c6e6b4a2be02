package guard

import (
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube"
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
	isApps := func(v *doc.Value, kind string) bool {
		return v.Get("kind").Text() == kind && kube.KindOf(v).Group == "apps"
	}
	owners := object.Get("metadata", "ownerReferences").Members()
	return isApps(object, "ReplicaSet") && slices.ContainsFunc(owners, func(owner doc.Member) bool {
		return isApps(owner.Value, "Deployment") && owner.Value.Get("controller").IsTrue()
	})
}

// NodeNeeds reports whether a node depends on writes of this kind in order to come up.
func NodeNeeds(group, kind string) bool {
	switch group + "/" + kind {
	case "/Node", "/Event", "/Binding", "events.k8s.io/Event", "coordination.k8s.io/Lease":
		return true
	}
	return false
}

// OptedOut reports whether a Namespace, which may be nil, is labelled to be left alone.
func OptedOut(namespace *doc.Value) bool {
	return namespace.Get("metadata", "labels", v1beta1.IgnoreLabel).Text() == "true"
}

// Terminating reports whether an object, which may be nil, is being deleted.
func Terminating(object *doc.Value) bool { return object.Get("metadata", "deletionTimestamp").IsSet() }

// These users are Kubernetes' own controllers. Each has an account in kube-system, unless they all share the manager's.
const (
	ControllerManager = "system:kube-controller-manager"
	ControllerPrefix  = "system:serviceaccount:kube-system:"
)

// IsController reports whether a user is one of Kubernetes' own controllers.
func IsController(user *doc.Value) bool {
	name := user.Get("username").Text()
	return name == ControllerManager || name == "system:apiserver" || strings.HasPrefix(name, ControllerPrefix)
}

// CriticalClasses are the priority classes of the Pods that a cluster needs in order to start.
var CriticalClasses = []string{"system-cluster-critical", "system-node-critical"}

// PodCreators are the users as which Kubernetes' own controllers create Pods.
var PodCreators = []string{
	ControllerManager, ControllerPrefix + "daemon-set-controller", ControllerPrefix + "job-controller",
	ControllerPrefix + "replicaset-controller", ControllerPrefix + "replication-controller", ControllerPrefix + "statefulset-controller",
}

// MakesFromTemplates reports whether an object is created by one of the controllers that make Pods, ReplicaSets and Jobs.
// Where they run with an administrator's credentials, their field manager tells. An administrator gains nothing by forging that.
func MakesFromTemplates(user, object *doc.Value) bool {
	name := user.Get("username").Text()
	isOwnerController := name == ControllerPrefix+"deployment-controller" || name == ControllerPrefix+"cronjob-controller"
	if isOwnerController || slices.Contains(PodCreators, name) {
		return true
	}
	isMasters := func(group doc.Member) bool { return group.Value.Text() == "system:masters" }
	return slices.ContainsFunc(user.Get("groups").Members(), isMasters) &&
		object.Get("metadata", "managedFields").At(0).Get("manager").Text() == "kube-controller-manager"
}

// IsCriticalPod reports whether a controller creates a Pod that the cluster may need in order to start.
func IsCriticalPod(pod, user *doc.Value) bool {
	return slices.Contains(CriticalClasses, pod.Get("spec", "priorityClassName").Text()) &&
		slices.Contains(PodCreators, user.Get("username").Text())
}
