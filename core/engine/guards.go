package engine

import (
	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube/guard"
	"dragnet/core/redact"
	"dragnet/core/rule"
)

// beginUpdate compares the request with the stored object, before any rule patches it.
func (e *evaluation) beginUpdate() {
	if e.stored() == nil {
		return
	}
	definition, _ := e.define() // a rule that needs it reports the error
	e.update = guard.NewUpdate(e.input, e.stored(), definition)
	if e.scope.API.Subresource != "" {
		return
	}
	for _, field := range e.update.FindOldPatches(e.req.FieldManager, e.patchAsCreated) {
		warning := field.String() + " keeps its stored value, which may come from an earlier ModRule. " +
			"If you have changed it, recreate the object."
		e.result.Warnings = append(e.result.Warnings, redact.Line(warning, maxWarning))
	}
}

// patchAsCreated returns what the Patch rules would make of an object if it were new.
func (e *evaluation) patchAsCreated(object *doc.Value) *doc.Value {
	req := *e.req
	req.Operation, req.Object, req.OldObject = v1beta1.Create, object, nil
	return e.evaluateWithin(&req, func(inner *evaluation) { inner.onlyPatching = true }).Object
}

// guardChange returns the object that may be made of a rule's patch, and the reason if that is not all of it.
func (e *evaluation) guardChange(r *rule.Rule, before, patched *doc.Value) (after *doc.Value, heldBack string) {
	if patched == before {
		return before, ""
	}
	name := func(field doc.Pointer) string {
		if e.readsSecret(r, r.Facts.Reads) {
			field = field[:min(len(field), 1)] // a key may have come from a Secret
		}
		return redact.Line(field.String(), tracedSize)
	}
	after = guard.WithoutReplicaSetPatch(before, patched)
	if after != patched {
		heldBack = "the template and selector of a Deployment's ReplicaSet are never patched"
	}
	if e.stored() != nil && e.scope.API.AddsToPod() {
		if !doc.Equal(before.Get("spec", "volumes"), after.Get("spec", "volumes")) {
			return before, "the rule is held back, as it would change /spec/volumes of an object that exists"
		}
		return e.withinAddition(before, after), ""
	}
	if e.update != nil {
		checked, frozen := e.update.Check(before, after)
		if frozen != nil {
			return before, "the rule is held back, as it would change " + name(frozen) + " of an object that exists"
		}
		if checked != after {
			after, heldBack = checked, "the images that the request leaves alone are not patched"
		}
	}
	if field := guard.RestrictedChange(before, after, e.req.Operation == v1beta1.Update, e.req.UserInfo); field != nil {
		return before, "the rule is held back, as NodeRestriction does not let a kubelet change " + name(field)
	}
	if heldBack != "" && doc.Equal(before, after) {
		return before, heldBack
	}
	return after, heldBack
}

// escapes reports whether the request brings a new image or container to a Pod that a rule which is held back would have patched.
func (e *evaluation) escapes(before, patched *doc.Value) bool {
	if e.update != nil && e.scope.API.AddsToPod() {
		return e.withinAddition(before, patched) != before
	}
	return e.update != nil && e.update.PatchesNewImage(before, patched)
}
