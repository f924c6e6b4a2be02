package rights

import (
	"context"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/api/v1beta1"
	"dragnet/core/kube"
	"dragnet/core/rule"
)

// MissingForException is Missing for a ModRuleException.
func (c Checker) MissingForException(
	ctx context.Context, e *rule.Exception, systemNamespace string, user authenticationv1.UserInfo,
) (field.ErrorList, error) {
	var needed neededRights
	for i, name := range e.Rules {
		needed.addRight(Right{v1beta1.ExceptVerb, kube.ModRules, systemNamespace, name},
			field.NewPath("spec", "rules").Index(i), "the exception turns the rule off")
	}
	if e.Facts.NodeDetails {
		needed.addRight(Right{Verb: "get", Resource: kube.Nodes}, field.NewPath("spec", "match"),
			"the exception can read more of $.syntheticRefs.node than metadata.name and metadata.labels")
	}
	answer := c.answer(ctx, user, [][]neededRight{needed.rights})[0]
	return answer.Lost, answer.Err
}
