package convert

import (
	"slices"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/lang/eval"
)

// everywhere is the targetNamespaceRegex that covers every namespace, and cluster-scoped objects.
const everywhere = ".*"

// targets is what is known of the kinds that a rule covers.
type targets struct {
	apis []kube.API
	// others says that it covers unknown kinds too, and all that these are not only custom ones.
	others, all bool
}

func (t targets) every(test func(kube.API) bool) bool {
	return !t.others && len(t.apis) > 0 && every(t.apis, test)
}

func isNamespace(api kube.API) bool { return api.Resource == kube.Namespaces }

func (t targets) allNamespaced() bool {
	return t.every(func(api kube.API) bool { return api.Namespaced })
}

func (t targets) allClusterScoped() bool {
	return t.every(func(api kube.API) bool { return !api.Namespaced })
}

// isNamespace tests whether the object is a Namespace.
func (t targets) isNamespace() cel.Expr {
	switch {
	case t.every(isNamespace):
		return cel.True
	case t.all || slices.ContainsFunc(t.apis, isNamespace):
		return cel.Compare(cel.Name("request.resource.resource"), "==", cel.Text(kube.Namespaces.Name))
	}
	return cel.False
}

// namespaceName is the namespace of the request as the API server has it: for a Namespace, that is its own name.
func (t targets) namespaceName() cel.Expr {
	return cel.If(t.isNamespace(), requestName, requestNamespace)
}

// isOutsideNamespaces tests whether the object is cluster-scoped, and no Namespace.
func (t targets) isOutsideNamespaces() cel.Expr {
	if t.every(func(api kube.API) bool { return api.Namespaced || isNamespace(api) }) {
		return cel.False
	}
	return cel.And(cel.Compare(requestNamespace, "==", cel.Text("")), cel.Not(t.isNamespace()))
}

var (
	requestName      = cel.Name("request.name")
	requestNamespace = cel.Name("request.namespace")
	requestOperation = cel.Name("request.operation")
	namespaceObject  = cel.Name("namespaceObject")
	noLabels         = cel.Map(nil, nil)
)

// object is the object that the source engine matches: on DELETE, the stored one.
func (d *draft) object() cel.Expr {
	if d.runsOn(v1beta1.Delete) {
		return cel.Name("refs.object")
	}
	return cel.Name("object")
}

// selectKey returns a select one key further.
func selectKey(selected, key string) string {
	if cel.IsField(key) {
		return selected + "." + key
	}
	return selected + "[" + string(doc.NewString(key).JSON()) + "]"
}

// workloads returns the built-in kinds with a pod template that the names stand for, as kinds or as resources.
func workloads(at node, names []string) (apis []kube.API) {
	for _, name := range names {
		i := slices.IndexFunc(kube.BuiltIn().All(), func(api kube.API) bool {
			return hasPodTemplate(api) && api.Resource != kube.Pods && (api.Kind.Kind == name || api.Name == name)
		})
		if i < 0 {
			at.refuse("rules for Pods are extended only to the built-in workloads, not to %q", name)
		}
		apis = append(apis, kube.BuiltIn().All()[i])
	}
	return apis
}

func hasPodTemplate(api kube.API) bool {
	_, has := eval.TemplateOf(api.Kind.ToAPIVersionAndKind())
	return has
}

// objectName is what the globs are matched with. Patches and digests come before the name is generated, so there generateName counts.
func (d *draft) objectName(globs ...string) cel.Expr {
	if !d.mutates() || !slices.ContainsFunc(globs, hasWildcard) {
		return requestName
	}
	return cel.Call("firstNonEmpty", requestName, cel.Name(d.object().String()+`.metadata.?generateName.orValue("")`))
}

func (d *draft) mutates() bool { return d.Type == v1beta1.TypePatch || d.Type == v1beta1.TypeVerify }
