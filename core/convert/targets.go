package convert

import (
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/lang/eval"
)

// everywhere is the targetNamespaceRegex that covers every namespace, and cluster-scoped objects.
const everywhere = ".*"

var createAndUpdate = []v1beta1.Operation{v1beta1.Create, v1beta1.Update}

// targets is what is known of the kinds that a rule covers.
type targets struct {
	apis []kube.API
	// others says that it covers unknown kinds too, and all that these are not only custom ones.
	others, all bool
}

func (t targets) every(test func(kube.API) bool) bool {
	return !t.others && len(t.apis) > 0 && !slices.ContainsFunc(t.apis, func(api kube.API) bool { return !test(api) })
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
	return cel.Compare(t.namespaceName(), "==", cel.Text(""))
}

var (
	requestName      = cel.Name("request.name")
	requestNamespace = cel.Name("request.namespace")
	requestOperation = cel.Name("request.operation")
	noLabels         = cel.Map(nil, nil)
)

// object is the object that the source engine matches: on DELETE, the stored one.
func (d *draft) object() cel.Expr {
	if d.runsOn(v1beta1.Delete) {
		return cel.Name("refs.object")
	}
	return cel.Name("object")
}

func metadataOf(object cel.Expr, key string) cel.Expr {
	return object.OptionalField("metadata").OptionalField(key).Method("orValue", noLabels)
}

// labelSelector reads one, and returns nil if it selects everything.
func (n node) labelSelector() *metav1.LabelSelector {
	n.only("matchLabels matchExpressions")
	s := &metav1.LabelSelector{MatchLabels: map[string]string{}}
	for _, key := range n.get("matchLabels").keys() {
		s.MatchLabels[key] = n.get("matchLabels", key).text()
	}
	for _, e := range n.get("matchExpressions").items() {
		e.only("key operator values")
		s.MatchExpressions = append(s.MatchExpressions, metav1.LabelSelectorRequirement{
			Key: e.get("key").text(), Operator: metav1.LabelSelectorOperator(e.get("operator").text()), Values: e.get("values").texts(),
		})
	}
	if len(s.MatchLabels)+len(s.MatchExpressions) == 0 {
		return nil
	}
	if _, err := metav1.LabelSelectorAsSelector(s); err != nil {
		n.refuse("%v", err)
	}
	return s
}

func selects(s *metav1.LabelSelector, labels cel.Expr) cel.Expr {
	if s == nil {
		return cel.True
	}
	return cel.Call("selectorMatches", cel.Literal(documentOf(s)), labels)
}

// selectNamespaces applies a selector as the API server does: a Namespace is judged by its own labels, and any other
// cluster-scoped object always passes.
func (d *draft) selectNamespaces(s *metav1.LabelSelector) {
	switch {
	case s == nil:
	case d.targets.allNamespaced() || d.namespace != "":
		d.addNamespaceSelector(s)
	default:
		owner := cel.If(d.targets.isNamespace(), d.object(), cel.Name("namespaceObject"))
		d.require(cel.If(d.targets.isOutsideNamespaces(), cel.True, selects(s, metadataOf(owner, "labels"))))
	}
}

func (d *draft) addNamespaceSelector(s *metav1.LabelSelector) {
	if d.NamespaceSelector == nil {
		d.NamespaceSelector = s
		return
	}
	all := d.NamespaceSelector
	for _, m := range documentOf(s.MatchLabels).Members() {
		all.MatchExpressions = append(all.MatchExpressions,
			metav1.LabelSelectorRequirement{Key: m.Key, Operator: metav1.LabelSelectorOpIn, Values: []string{m.Value.Text()}})
	}
	all.MatchExpressions = append(all.MatchExpressions, s.MatchExpressions...)
}

// excludeNamespaces prefers a selector, with which the API server does not send those namespaces at all.
func (d *draft) excludeNamespaces(globs []string) {
	switch {
	case len(globs) == 0:
	case d.targets.allNamespaced() && d.namespace == "" && !slices.ContainsFunc(globs, hasWildcard):
		d.addNamespaceSelector(&metav1.LabelSelector{MatchExpressions: []metav1.LabelSelectorRequirement{
			{Key: corev1.LabelMetadataName, Operator: metav1.LabelSelectorOpNotIn, Values: globs},
		}})
	default:
		d.require(cel.Not(matchesGlobs(d.targets.namespaceName(), globs...)))
	}
}

// selectObjects applies a selector as the API server does: the object or the stored one must have the labels.
func (d *draft) selectObjects(s *metav1.LabelSelector) {
	if s == nil {
		return
	}
	has := func(name string, always bool) cel.Expr {
		test := selects(s, metadataOf(cel.Name(name), "labels"))
		if always || s.MatchExpressions == nil { // a missing object has none of matchLabels
			return test
		}
		return cel.And(cel.Compare(cel.Name(name), "!=", cel.Null), test)
	}
	test := has("object", !d.runsOn(v1beta1.Delete))
	if d.Type != v1beta1.TypeGenerate && (d.runsOn(v1beta1.Update) || d.runsOn(v1beta1.Delete)) {
		test = cel.Or(test, has("oldObject", false))
	}
	d.require(test)
}

func hasWildcard(glob string) bool { return strings.ContainsAny(glob, "*?") }

// matchesGlobs tests a string.
func matchesGlobs(text cel.Expr, globs ...string) cel.Expr {
	var values []cel.Expr
	for _, glob := range globs {
		values = append(values, cel.Text(glob))
	}
	switch {
	case slices.Contains(globs, "*"):
		return cel.True
	case !slices.ContainsFunc(globs, hasWildcard):
		return cel.OneOf(text, values...)
	case len(globs) == 1 && globs[0] == "?*":
		return cel.Compare(text, "!=", cel.Text(""))
	}
	return cel.Call("matchesGlob", text, oneOrList(values))
}

func oneOrList(values []cel.Expr) cel.Expr {
	if len(values) == 1 {
		return values[0]
	}
	return cel.List(values...)
}

var globToRegex = strings.NewReplacer(`\*`, ".*", `\?`, ".")

// regexOf returns a pattern for what any of the globs matches.
func regexOf(globs []string) string {
	alternatives := make([]string, len(globs))
	for i, glob := range globs {
		alternatives[i] = globToRegex.Replace(regexp.QuoteMeta(glob))
	}
	if len(globs) == 1 {
		return "^" + alternatives[0] + "$"
	}
	return "^(" + strings.Join(alternatives, "|") + ")$"
}

// criterionOn asks that a select gives text which one of the globs matches.
func criterionOn(selected string, globs ...string) v1beta1.Criterion {
	switch {
	case slices.ContainsFunc(globs, hasWildcard):
		return v1beta1.Criterion{Select: selected, MatchRegex: new(regexOf(globs))}
	case len(globs) == 1:
		return v1beta1.Criterion{Select: selected, MatchValue: &globs[0]}
	}
	return v1beta1.Criterion{Select: selected, MatchValues: globs}
}

// selectKey returns a select one key further.
func selectKey(selected, key string) string {
	if cel.IsField(key) {
		return selected + "." + key
	}
	return selected + "[" + string(doc.NewString(key).JSON()) + "]"
}

func distinct[T comparable](values []T) (unique []T) {
	for _, v := range values {
		if !slices.Contains(unique, v) {
			unique = append(unique, v)
		}
	}
	return unique
}

// operations reads a list of them, in which * stands for all.
func (n node) operations() (operations []v1beta1.Operation) {
	var named []string
	for _, item := range n.items() {
		named = append(named, item.required().choice("CREATE", "UPDATE", "DELETE", "CONNECT", "*"))
	}
	for _, o := range []v1beta1.Operation{v1beta1.Create, v1beta1.Update, v1beta1.Delete, v1beta1.Connect} {
		if slices.Contains(named, string(o)) || slices.Contains(named, "*") {
			operations = append(operations, o)
		}
	}
	return operations
}

// setOperations needs the resources. Only a subresource has a CONNECT.
func (d *draft) setOperations(operations []v1beta1.Operation) {
	hasSubresource := slices.ContainsFunc(d.Resources, func(r string) bool { return strings.Contains(r, "/") })
	d.AdmissionOperations = nil
	for _, o := range []v1beta1.Operation{v1beta1.Create, v1beta1.Update, v1beta1.Delete, v1beta1.Connect} {
		if slices.Contains(operations, o) && (o != v1beta1.Connect || hasSubresource) {
			d.AdmissionOperations = append(d.AdmissionOperations, o)
		}
	}
	if d.AdmissionOperations == nil {
		d.at.refuse("it runs on no operation that its resources have")
	}
}

// operationTest tests for some of the rule's operations.
func (d *draft) operationTest(operations []v1beta1.Operation) cel.Expr {
	var names []string
	for _, o := range d.Operations() {
		if slices.Contains(operations, o) {
			names = append(names, string(o))
		}
	}
	if len(names) == len(d.Operations()) {
		return cel.True
	}
	return matchesGlobs(requestOperation, names...)
}

// workloads returns the built-in kinds with a pod template that the names stand for, as kinds or as resources.
func workloads(at node, names []string) (apis []kube.API) {
	for _, name := range names {
		i := slices.IndexFunc(kube.BuiltIn().All(), func(api kube.API) bool {
			_, hasTemplate := eval.TemplateOf(api.Kind.ToAPIVersionAndKind())
			return hasTemplate && api.Resource != kube.Pods && (api.Kind.Kind == name || api.Name == name)
		})
		if i < 0 {
			at.refuse("rules for Pods are extended only to the built-in workloads, not to %q", name)
		}
		apis = append(apis, kube.BuiltIn().All()[i])
	}
	return apis
}
