package modrulehook

import (
	"encoding/json"
	"slices"

	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"dragnet/api/v1beta1"
	"dragnet/controllers/rules"
)

// endsOrphaningEarly reports whether an update takes the finalizer "orphan" off a Generate rule that would then clean up.
// The garbage collector tries again.
func endsOrphaningEarly(request admission.Request) bool {
	var before, after rules.Stored
	if json.Unmarshal(request.OldObject.Raw, &before) != nil || !before.Orphans() || json.Unmarshal(request.Object.Raw, &after) != nil {
		return false
	}
	return !after.Orphans() && slices.Contains(after.Finalizers, v1beta1.GenerateFinalizer)
}
