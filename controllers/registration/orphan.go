package registration

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"dragnet/api/v1beta1"
)

// endsOrphaningEarly is the match condition for an update that takes the finalizer "orphan" off a deleted Generate rule
// which still has its own. Nothing else tells of --cascade=orphan, so the garbage collector must wait, also while
// Dragnet is down.
const endsOrphaningEarly = `(has(oldObject.metadata.deletionTimestamp) && ` +
	`"` + metav1.FinalizerOrphanDependents + `" in oldObject.metadata.?finalizers.orValue([]) && ` +
	`!("` + metav1.FinalizerOrphanDependents + `" in object.metadata.?finalizers.orValue([])) && ` +
	`"` + v1beta1.GenerateFinalizer + `" in object.metadata.?finalizers.orValue([]))`
