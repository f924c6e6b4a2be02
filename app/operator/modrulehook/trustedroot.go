package modrulehook

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/controllers/images"
	"dragnet/core/rule"
)

// checkTrustedRoot reads the keys and certificates of a Verify rule's trusted root, of which Compile sees only the outline.
func checkTrustedRoot(r *rule.Rule) field.ErrorList {
	if r.Verify == nil {
		return nil
	}
	if err := images.CheckTrustedRoot(r.Verify.Trust.TrustedRoot); err != nil {
		return field.ErrorList{field.Invalid(field.NewPath("spec", "verify", "trustedRoot"), field.OmitValueType{}, err.Error())}
	}
	return nil
}
