package modrulehook

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/core/kube"
	"dragnet/core/rule"
)

var anything = kube.Resource{Group: "*", Name: "*"}

// need is a right that a rule uses, the field that uses it, and how.
type need struct {
	right
	at  *field.Path
	why string
}

// needList has each right once. Its refusals are for what no right allows.
type needList struct {
	needs    []need
	refusals field.ErrorList
}

func (l *needList) add(wanted right, at *field.Path, why string) {
	if !slices.ContainsFunc(l.needs, func(n need) bool { return n.right == wanted }) {
		l.needs = append(l.needs, need{wanted, at, why})
	}
}

func (l *needList) refuse(at *field.Path, why string) {
	l.refusals = append(l.refusals, field.Forbidden(at, why))
}

// addUnserved adds the right on whatever the rule names that the cluster does not serve as yet. does is what the rule would do to it.
func (l *needList) addUnserved(r *rule.Rule, apis []kube.API, wanted right, does string) {
	unserved := sets.New(r.Scope.Unserved(nil)...)
	for _, api := range apis {
		unserved.Delete(api.Kind.Kind, api.String())
	}
	for _, wanted.resource = range r.Scope.Resources {
		if unserved.Has(wanted.resource.String()) {
			l.add(wanted, field.NewPath("spec", "resources"), fmt.Sprintf("the rule can %s %s", does, wanted.resource))
		}
	}
	if wanted.resource = anything; r.Scope.Resources == nil && len(unserved) > 0 {
		l.add(wanted, field.NewPath("spec", "match"),
			fmt.Sprintf("the cluster does not serve %q, which without spec.resources may come to be any resource", sets.List(unserved)))
	}
}
