package convert

import (
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"

	"dragnet/api/v1beta1"
)

// params looks up the parameters. It returns a further rule if requests are to be denied while there are none.
func (p *celPolicy) params(kind, ref node) []*draft {
	if !kind.isSet() || !ref.isSet() {
		return nil
	}
	kind.only("apiVersion kind")
	ref.only("name namespace selector parameterNotFoundAction")
	d := p.d
	lookup := v1beta1.Ref{
		As: "parameters", APIVersion: kind.get("apiVersion").required().text(), Kind: kind.get("kind").required().text(),
		Name: ref.get("name").text(), Namespace: ref.get("namespace").text(),
	}
	api, _ := p.Kinds.Of(runtimeschema.FromAPIVersionAndKind(lookup.APIVersion, lookup.Kind))
	if lookup.Namespace == "" && api.Namespaced && !api.Guessed && !d.targets.allNamespaced() && !d.targets.others {
		ref.refuse("parameters in the namespace of the request are not converted for cluster-scoped resources")
	}
	found := v1beta1.Criterion{Select: "$.syntheticRefs.parameters"}
	byName := ref.oneOf("name", "selector") == "name"
	if selector := ref.get("selector").labelSelector(); selector != nil {
		lookup.Selector = rawJSON(documentOf(selector))
	}
	d.addRef(lookup)

	missing := d.clone()
	missing.name, missing.Type = d.name+"-needs-parameters", v1beta1.TypeReject
	missing.Match = append(missing.Match, v1beta1.Criterion{Select: "isEmpty(" + found.Select + ")"})
	missing.RejectMessage = escapeTemplate("the parameters of " + d.policy + " are missing: there is no such " + lookup.Kind)
	switch {
	case byName:
		d.Match, p.renames = append(d.Match, found), append(p.renames, "params", "refs.parameters")
	case d.Type == v1beta1.TypeReject:
		d.ForEach, p.renames = found.Select+"[*]", append(p.renames, "params", "item")
		d.Match = append(d.Match, v1beta1.Criterion{Select: "isNotEmpty(" + found.Select + ")"})
	default:
		ref.get("selector").refuse("a mutation is converted only if its parameters are named")
	}
	if ref.get("parameterNotFoundAction").choice("Allow", "Deny") == "Allow" || d.FailurePolicy == v1beta1.Ignore {
		return nil
	}
	if d.Type == v1beta1.TypePatch {
		missing.dropDelete()
	}
	return []*draft{missing}
}
