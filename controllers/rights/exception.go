package rights

import (
	"context"

	authenticationv1 "k8s.io/api/authentication/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/api/v1beta1"
	"dragnet/core/kube"
	"dragnet/core/rule"
)

// MissingForExceptions tells, for each of a user's ModRuleExceptions, which rights for it the user lacks.
func (c Checker) MissingForExceptions(
	ctx context.Context, user authenticationv1.UserInfo, systemNamespace string, exceptions ...*rule.Exception,
) []Answer {
	all := make([][]neededRight, len(exceptions))
	for i, e := range exceptions {
		var needed neededRights
		for index, name := range e.Rules {
			needed.addRight(Right{v1beta1.ExceptVerb, kube.ModRules, systemNamespace, name},
				field.NewPath("spec", "rules").Index(index), "the exception turns the rule off")
		}
		if e.Facts.NodeDetails {
			needed.addRight(Right{Verb: "get", Resource: kube.Nodes}, field.NewPath("spec", "match"),
				"the exception can read more of $.syntheticRefs.node than metadata.name and metadata.labels")
		}
		all[i] = needed.rights
	}
	return c.answer(ctx, user, all)
}
