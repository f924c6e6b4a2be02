package rule_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"dragnet/api/v1beta1"
	"dragnet/core/kube"
	"dragnet/core/rule"
	"dragnet/core/yamldoc"
)

func compileIn(t *testing.T, namespace, spec string) (*rule.Rule, error) {
	v, err := yamldoc.Parse("spec: " + spec)
	require.NoError(t, err)
	r, errs := rule.Load(v.JSON(), "system", func(m *v1beta1.ModRule) { m.Namespace = namespace })
	return r, errs.ToAggregate()
}

func load(t *testing.T, spec string) *rule.Rule {
	r, err := compileIn(t, "system", spec)
	require.NoError(t, err, spec)
	return r
}

func api(group, name, subresource, apiVersion, kind string) kube.API {
	gvk := schema.FromAPIVersionAndKind(apiVersion, kind)
	return kube.API{Group: group, Name: name, Subresource: subresource, Version: gvk.Version, Kind: gvk, Namespaced: true}
}

var served = kube.NewKinds([]kube.API{
	api("", "events", "", "v1", "Event"),
	api("", "pods", "", "v1", "Pod"),
	api("", "pods", "exec", "v1", "PodExecOptions"),
	api("", "pods", "resize", "v1", "Pod"),
	api("", "pods", "status", "v1", "Pod"),
	api("", "secrets", "", "v1", "Secret"),
	api("a.io", "widgets", "", "a.io/v1", "Widget"),
	api("apps", "deployments", "", "apps/v1", "Deployment"),
	api("apps", "deployments", "scale", "autoscaling/v1", "Scale"),
})

const (
	reject = `{type: Reject, targetNamespaceRegex: shop, `
	patch  = `{type: Patch, targetNamespaceRegex: shop, patch: [{op: remove, path: /a}], `
)

func TestTargets(t *testing.T) {
	const defaults, all = "pods secrets deployments.apps", "events pods secrets widgets.a.io deployments.apps"
	match := func(criteria string) string { return patch + `match: [` + criteria + `]}` }
	cel := func(source string) string { return match(`{cel: '` + source + `'}`) }
	keys := map[string]string{}
	for _, c := range []struct{ spec, want string }{
		{reject + `match: [{select: $.kind, matchValue: Pod}]}`, "pods pods/resize"},
		{reject + `forEach: $.syntheticRefs.containers}`, "pods pods/resize deployments.apps"},
		{reject + `resources: [pods/exec, deployments/scale], match: [{select: $.a}]}`, "pods/exec deployments.apps/scale"},
		{patch + `resources: ['*'], match: [{select: $.a}]}`, all},
		{patch + `resources: ['*', pods/exec], match: [{select: $.kind != "Secret"}]}`,
			"events pods pods/exec widgets.a.io deployments.apps"},
		{match(`{select: $.kind, matchValue: Pod}`), "pods"},
		{match(`{select: 'kind in ["Widget", "Event"] && $.spec.a > 1'}`), "events widgets.a.io"},
		{match(`{select: $.kind, matchRegex: '^Wid'}`), "widgets.a.io"},
		{match(`{select: $.kind, matchRegex: '.*'}`), all},
		{match(`{select: '$.kind =~ "^[^S]"'}`), "events pods widgets.a.io deployments.apps"},
		{match(`{select: $.metadata.name}`), defaults},
		{match(`{select: $.kind != "Secret"}`), "pods deployments.apps"},
		{match(`{select: $.apiVersion, matchValue: v1}`), "pods secrets"},
		{match(`{select: $.apiVersion, matchValue: a.io/v1}`), "widgets.a.io"},
		{match(`{select: '$.kind == "Widget" || $.spec.a'}`), defaults},
		{match(`{select: $.syntheticRefs.podSpec}`), "pods"},
		{match(`{select: $.syntheticRefs.podSpec}, {select: $.kind, matchValue: Deployment}`), "deployments.apps"},
		{match(`{select: '$.kind =~ "Widg" || $.apiVersion == "apps/v2"'}`), "widgets.a.io"},
		{match(`{select: '$.kind == "Widget"', matchValue: 'true'}`), "widgets.a.io"},
		{cel(`object.kind == "Widget"`), "widgets.a.io"},
		{cel(`object.a > 1 && request.kind.kind in ["Event", "Pod"]`), "events pods"},
		{cel(`oldObject.kind.startsWith("Wid") || "Event" == object["kind"]`), "events widgets.a.io"},
		{cel(`object.kind == "Event" ? object.a : object.kind == "Widget" ? object.b : false`), "events widgets.a.io"},
		{cel(`object.apiVersion == "a.io/v1"`), "widgets.a.io"},
		{cel(`object.kind == "Widget" || object.a`), defaults},
		{cel(`object.kind != "Widget"`), defaults},
		{cel(`object.spec.kind == "Widget"`), defaults},
		{cel(`object.owners.exists(object, object.kind == "Widget")`), defaults},
		{match(`{cel: 'object.kind != "Widget" || object.a', negate: true}`), "widgets.a.io"},
		{match(`{cel: 'object.kind == "Widget"', negate: true}`), defaults},
	} {
		scope := &load(t, c.spec).Scope
		var names []string
		for _, target := range scope.Targets(served) {
			names = append(names, target.String())
			mismatch, err := scope.Check(&rule.Request{Operation: v1beta1.Create, API: target.API, Namespace: "shop"})
			require.NoError(t, err)
			assert.Equal(t, rule.InScope, mismatch, "%s is registered for %s", target, c.spec)
		}
		assert.Equal(t, c.want, strings.Join(names, " "), c.spec)
		if same, ok := keys[scope.TargetsKey()]; ok {
			assert.Equal(t, same, c.want, c.spec)
		}
		keys[scope.TargetsKey()] = c.want
	}
}

func TestPinnedVersions(t *testing.T) {
	kinds := kube.NewKinds([]kube.API{
		api("a.io", "widgets", "", "a.io/v1", "Widget"),
		api("a.io", "widgets", "", "a.io/v1beta1", "Widget"),
		api("a.io", "widgets", "", "a.io/v2alpha1", "Widget"),
	})
	scope := load(t, reject+`match: [{select: $.kind, matchValues: [Widget, Gadget]}]}`).Scope
	assert.Equal(t, []rule.Target{{API: kinds.All()[0]}}, scope.Targets(kinds))
	assert.Equal(t, []string{"Gadget"}, scope.Unserved(scope.Targets(kinds)))

	scope = load(t, reject+`match: [{select: $.apiVersion, matchRegex: 'a.io/v.+a1'}]}`).Scope
	assert.Equal(t, []rule.Target{{API: kinds.All()[1], Versions: []string{"v1beta1", "v2alpha1"}}}, scope.Targets(kinds))
}

func TestWhoMayCoverEverything(t *testing.T) {
	_, err := compileIn(t, "shop", reject+`resources: ['*'], match: [{select: $.a}]}`)
	assert.EqualError(t, err, "spec.resources[0]: Forbidden: only a rule in the system namespace may cover all resources; "+
		"list them instead")

	for _, scope := range []string{`resources: ['*'], match: [{select: $.a}]`, `match: [{select: $.kind, matchRegex: '.*'}]`} {
		_, err = compileIn(t, "system", `{type: Generate, generate: [{object: {apiVersion: v1, kind: Secret}}], `+scope+`}`)
		assert.ErrorContains(t, err, "a Generate rule must name the kinds that it matches")
	}
}

func TestResourcesWithoutACluster(t *testing.T) {
	scope := load(t, reject+`match: [{select: $.a}], resources: [policies.a.io, boxes.a.io, statefulsets/scale]}`).Scope
	check := func(apiVersion, kind string) (rule.Mismatch, error) {
		api, _ := kube.BuiltIn().Of(schema.FromAPIVersionAndKind(apiVersion, kind))
		return scope.Check(&rule.Request{Operation: v1beta1.Create, API: api, Namespace: "shop", FromKind: true})
	}
	for typed, want := range map[[2]string]rule.Mismatch{
		{"a.io/v1", "Policy"}: rule.InScope, {"a.io/v1", "Box"}: rule.InScope, {"autoscaling/v1", "Scale"}: rule.InScope,
		{"b.io/v1", "Policy"}: rule.OtherResource, {"apps/v1", "StatefulSet"}: rule.OtherResource,
	} {
		mismatch, err := check(typed[0], typed[1])
		require.NoError(t, err)
		assert.Equal(t, want, mismatch, typed)
	}
	_, err := check("a.io/v1", "Crate")
	assert.EqualError(t, err, "the CustomResourceDefinition of Crate.a.io is needed, and was not given")
}

type namespaceLabels labels.Set

func (l namespaceLabels) NamespaceLabels() (labels.Labels, error) {
	if l == nil {
		return nil, assert.AnError
	}
	return labels.Set(l), nil
}

func TestNamespaceSelector(t *testing.T) {
	check := func(selector string, known namespaceLabels) (rule.Mismatch, error) {
		r := load(t, `{type: Reject, match: [{select: $.a}], namespaceSelector: {matchLabels: `+selector+`}}`)
		return r.Scope.Check(&rule.Request{Operation: v1beta1.Create, API: served.All()[1], Namespace: "shop", Labels: known})
	}
	mismatch, err := check(`{tier: prod}`, namespaceLabels{"tier": "test"})
	require.NoError(t, err)
	assert.Equal(t, rule.OtherNamespaceLabels, mismatch)

	_, err = check(`{tier: prod}`, nil)
	require.ErrorIs(t, err, assert.AnError)

	mismatch, err = check(`{kubernetes.io/metadata.name: shop}`, nil)
	require.NoError(t, err, "every namespace has its name as a label")
	assert.Equal(t, rule.InScope, mismatch)
}

func TestExclusions(t *testing.T) {
	ignoring := rule.Exclusions{SystemNamespace: "system", IgnoredNamespaces: []string{"kube-system"}}
	assert.Empty(t, ignoring.Excludes(kube.Pods, "shop", "p"))
	assert.Empty(t, ignoring.Excludes(kube.Nodes, "", "kube-system"))
	assert.Contains(t, ignoring.Excludes(kube.Pods, "kube-system", "p"), "--ignored-namespaces")
	assert.Contains(t, ignoring.Excludes(kube.Namespaces, "", "system"), "system namespace")
	assert.NotEmpty(t, ignoring.Excludes(kube.Resource{Group: "rbac.authorization.k8s.io", Name: "clusterroles"}, "", "dragnet"))

	managing := rule.Exclusions{SystemNamespace: "system", ManagedNamespaces: []string{"shop"}}
	assert.True(t, managing.Sends("shop"))
	assert.False(t, managing.Sends("blog"))
}
