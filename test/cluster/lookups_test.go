package cluster

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
)

const asServiceAccount = " --serviceaccount " + system + ":dragnet"

// copying is the spec of a rule that sets the label "seen" of the ConfigMap "probe" from a lookup.
func copying(ref, template string) string {
	return `type: Patch, resources: [configmaps], refs: [{as: it, ` + ref + `}], match: [{select: $.metadata.name, matchValue: probe}],
		patch: [{op: add, path: /metadata/labels/seen, value: '` + template + `'}]`
}

// watches returns the API server's count of open watches on a resource in single namespaces.
func watches(t require.TestingT, resource string) string {
	for line := range strings.Lines(kubectl(t, "get --raw /metrics")) {
		if strings.HasPrefix(line, "apiserver_longrunning_requests") &&
			strings.Contains(line, `resource="`+resource+`",scope="namespace"`) {
			return strings.Fields(line)[1]
		}
	}
	return "0"
}

func TestALookupHasACacheWhileARuleNeedsIt(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	template := func(name, colour string) string {
		return manifest("v1", "PodTemplate", "namespace: "+ns+", name: "+name+", labels: {colour: "+colour+"}",
			"template: {spec: {"+plainContainer+"}}")
	}
	pipe(t, template("b", "red")+template("a", "red")+template("c", "blue"), "apply -f -")
	pipe(t, modRule(ns, "r", copying("apiVersion: v1, kind: PodTemplate, name: c",
		"{{ .Target.syntheticRefs.it.metadata.labels.colour }}")), "apply -f -")
	awaitReason(t, ns, "r", v1beta1.ReasonLookupForbidden)
	_, grant, _ := strings.Cut(get(t, "modrule r -n "+ns, "{.status.conditions[0].message}"), "with:\n")
	pipe(t, grant, "apply -f -")
	// No controller here aggregates roles. That the binding holds in one namespace shows that the watch does too.
	assert.Contains(t, kubectl(t, "get clusterroles -o name -l "+v1beta1.AggregateLabel+"=true"), "dragnet-read-podtemplates")
	assert.Equal(t, `{"`+v1beta1.AggregateLabel+`":"true"}`,
		get(t, "clusterrole dragnet-extra", "{.aggregationRule.clusterRoleSelectors[0].matchLabels}"))
	kubectl(t, "create rolebinding lookups --clusterrole dragnet-read-podtemplates -n "+ns+asServiceAccount)
	awaitReason(t, ns, "r", v1beta1.ReasonActive)
	assert.Equal(t, "blue", seen(t, ns, "probe"))

	pipe(t, template("c", "green"), "apply -f -")
	eventually(t, func(c *assert.CollectT) { assert.Equal(c, "green", seen(c, ns, "probe")) })

	applyRule(t, ns, "r", copying("apiVersion: v1, kind: PodTemplate, selector: colour=red",
		"{{ range .Target.syntheticRefs.it }}{{ .metadata.name }}{{ end }}"))
	assert.Equal(t, "ab", seen(t, ns, "probe"))
	assert.Equal(t, "1", watches(t, "podtemplates"))

	kubectl(t, "delete modrule r -n "+ns)
	eventually(t, func(c *assert.CollectT) { assert.Equal(c, "0", watches(c, "podtemplates")) })
}

func TestALookupWaitsForItsKind(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	pipe(t, manifest("rbac.authorization.k8s.io/v1", "ClusterRole", "name: palettes",
		"rules: [{apiGroups: [paint.example.com], resources: [palettes], verbs: [list, watch]}]"), "apply -f -")
	kubectl(t, "create clusterrolebinding palettes --clusterrole palettes"+asServiceAccount)
	pipe(t, modRule(ns, "r", copying("apiVersion: paint.example.com/v1, kind: Palette", "n{{ len .Target.syntheticRefs.it }}")),
		"apply -f -")
	awaitReason(t, ns, "r", v1beta1.ReasonLookupNotReady)
	pipe(t, manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", "name: palettes.paint.example.com",
		`spec: {group: paint.example.com, scope: Cluster, names: {kind: Palette, plural: palettes},
		versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}`), "apply -f -")
	awaitReason(t, ns, "r", v1beta1.ReasonActive)
	assert.Equal(t, "n0", seen(t, ns, "probe"))
}

func TestARuleBorrowsNoRights(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	for _, in := range []string{ns, system} {
		kubectl(t, "create role borrower --verb get,create,update --resource modrules,configmaps -n "+in)
		kubectl(t, "create rolebinding borrower --role borrower --user borrower -n "+in)
	}
	write := func(namespace, spec string) error {
		_, err := try(modRule(namespace, "r", spec), "create --dry-run=server --as borrower -f -")
		return err
	}
	rejecting := func(kind string) string { return "type: Reject, match: [{select: $.kind, matchValue: " + kind + "}]" }
	own := copying("apiVersion: v1, kind: ConfigMap, name: settings", "x")
	eventually(t, func(c *assert.CollectT) { assert.NoError(c, write(ns, own)) })
	require.NoError(t, write(ns, rejecting("ConfigMap")))

	for _, c := range []struct{ namespace, spec, at, lacks string }{
		{ns, copying("apiVersion: v1, kind: Secret, name: token", "x"), "spec.refs[0]", "get secrets in the namespace " + ns},
		{ns, copying("apiVersion: v1, kind: ConfigMap", "x"), "spec.refs[0]", "list configmaps in the namespace " + ns},
		{ns, copying("apiVersion: v1, kind: Node, name: n1", "x"), "spec.refs[0]", "get nodes in the whole cluster"},
		{ns, copying("apiVersion: later.example.com/v1, kind: Key, name: k", "x"), "spec.refs[0]",
			"get *.later.example.com in the whole cluster"},
		{ns, labelling("any", "x"), "spec.match", "update pods in the namespace " + ns},
		{ns, strings.Replace(own, "[configmaps]", "[keys.later.example.com]", 1), "spec.resources",
			"update keys.later.example.com in the namespace " + ns},
		{ns, strings.Replace(labelling("Later", "x"), "$.metadata.name", "$.kind", 1), "spec.match", "update *.* in the namespace " + ns},
		{ns, rejecting("Pod"), "spec.match", "update pods in the namespace " + ns},
		{ns, rejecting("ConfigMap") + ", admissionOperations: [DELETE]", "spec.match", "delete configmaps in the namespace " + ns},
		{ns, rejecting("Pod") + ", rejectMessage: '{{ toJson .Target.syntheticRefs.node }}'", "spec", "get nodes in the whole cluster"},
		{ns, rejecting("Secret"), "spec.match", "get secrets in the namespace " + ns},
		{ns, copying("apiVersion: v1, kind: ConfigMap, namespace: default, name: c", "x"), "spec.refs[0].namespace", "only into its own"},
		{system, own + ", targetNamespaceRegex: .*", "spec.resources", "update configmaps in the whole cluster"},
		{system, own + ", targetNamespaceRegex: .*", "spec.refs[0]", "get configmaps in the whole cluster"},
	} {
		err := write(c.namespace, c.spec)
		require.ErrorContains(t, err, c.at+": Forbidden", c.spec)
		require.ErrorContains(t, err, c.lacks, c.spec)
	}
}
