package rule

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/core/doc"
	"dragnet/core/kube/schema"
)

// CheckFields reports every unknown field and wrong type in v, in the words that Decode has for a ModRule.
func CheckFields(v *doc.Value, t *schema.Type) field.ErrorList {
	var c checker
	c.check(v, t, nil)
	return c.errs
}
