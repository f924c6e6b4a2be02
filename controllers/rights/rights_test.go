package rights

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	authenticationv1 "k8s.io/api/authentication/v1"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	authorization "k8s.io/client-go/kubernetes/typed/authorization/v1"

	"dragnet/core/kube"
	"dragnet/core/rule"
	"dragnet/core/yamldoc"
)

func compile(t *testing.T, namespace, spec string) *rule.Rule {
	modRule, err := yamldoc.Parse(fmt.Sprintf("{metadata: {namespace: %s, name: r}, spec: {%s}}", namespace, spec))
	require.NoError(t, err)
	compiled, errs := rule.Load(modRule.JSON(), "system", nil)
	require.Empty(t, errs)
	return compiled
}

var served = kube.NewKinds(kube.BuiltIn().All())

func kind(name string) string { return "match: [{select: $.kind, matchValue: " + name + "}]" }

func TestTheRightsThatARuleUses(t *testing.T) {
	const label = "type: Patch, patch: [{op: add, path: /metadata/labels/a, value: b}], "
	const inShop, everywhere = " in the namespace shop", " in the whole cluster"
	secrets := []string{"get secrets" + inShop, "update secrets" + inShop}
	onPods := func(source string) string { return "resources: [pods], match: [{select: " + source + "}]" }
	for name, c := range map[string]struct {
		namespace, spec string
		want            []string
	}{
		"rejecting Pods":       {"shop", "type: Reject, " + kind("Pod"), []string{"update pods" + inShop}},
		"rejecting Secrets":    {"shop", "type: Reject, " + kind("Secret"), secrets},
		"Secrets named in CEL": {"shop", `type: Reject, match: [{cel: 'object.kind == "Secret"'}]`, secrets},
		"Secrets by pattern": {
			"shop", "type: Reject, match: [{select: $.kind, matchRegex: ^Sec}]", append(secrets, "update *.*"+inShop),
		},
		"rejecting deletions": {"shop", "type: Reject, admissionOperations: [DELETE], " + kind("Pod"), []string{"delete pods" + inShop}},
		"rejecting both": {
			"shop", "type: Reject, admissionOperations: [CREATE, DELETE], " + kind("Widget"),
			[]string{"update *.*" + inShop, "delete *.*" + inShop},
		},
		"rejecting exec": {
			"shop", "type: Reject, admissionOperations: [CONNECT], resources: [pods/exec], match: [{select: $.a}]",
			[]string{"create pods/exec" + inShop},
		},
		"the labels of a Node": {"shop", label + onPods("$.syntheticRefs.node.metadata.labels.a"), []string{"update pods" + inShop}},
		"more of a Node": {
			"shop", label + onPods("$.syntheticRefs.node.spec"), []string{"get nodes" + everywhere, "update pods" + inShop},
		},
		"any reference, where there is no Node": {
			"shop", label + "resources: [services], match: [{select: '$.syntheticRefs[*].a'}]", []string{"update services" + inShop},
		},
		"patching Pods":  {"shop", label + kind("Pod"), []string{"update pods" + inShop}},
		"a system rule":  {"system", "targetNamespaceRegex: ^shop$, " + label + kind("Pod"), []string{"update pods" + everywhere}},
		"a kind to come": {"shop", label + kind("Widget"), []string{"update *.*" + inShop}},
		"a resource to come": {"shop", label + "resources: [widgets.x.io], match: [{select: $.a}]", []string{"update widgets.x.io" +
			inShop}},
		"a pattern for kinds": {
			"shop", label + "match: [{select: $.kind, matchRegex: ^Limit}]", []string{"update limitranges" + inShop, "update *.*" + inShop},
		},
		"labelling Roles": {"shop", label + kind("Role"), []string{"update roles.rbac.authorization.k8s.io" + inShop}},
		"widening Roles": {
			"shop", "type: Patch, patch: [{op: add, path: '/{{ .Namespace }}', value: x}], " + kind("Role"),
			[]string{"update roles.rbac.authorization.k8s.io" + inShop, "escalate roles.rbac.authorization.k8s.io" + inShop},
		},
		"merging into a whole Role": {
			"shop", "type: Patch, patch: [{op: merge, path: /, value: {rules: []}}], " + kind("Role"),
			[]string{"update roles.rbac.authorization.k8s.io" + inShop, "escalate roles.rbac.authorization.k8s.io" + inShop},
		},
		"lookups": {
			"shop", "type: Reject, refs: [{as: a, apiVersion: v1, kind: Secret, name: x}, {as: b, apiVersion: v1, kind: Node}, " +
				"{as: c, apiVersion: x.io/v1, kind: Widget}], " + kind("Pod"),
			[]string{"get secrets" + inShop, "list nodes" + everywhere, "list *.x.io" + everywhere, "update pods" + inShop},
		},
		"generating a binding": {
			"shop", "type: Generate, generate: [{object: {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, " +
				"metadata: {name: b}, roleRef: {kind: ClusterRole, name: view}}}], " + kind("Service"),
			[]string{
				"list services" + inShop, "create rolebindings.rbac.authorization.k8s.io" + inShop,
				"patch rolebindings.rbac.authorization.k8s.io" + inShop, "delete rolebindings.rbac.authorization.k8s.io" + inShop,
				"bind clusterroles.rbac.authorization.k8s.io view" + inShop,
			},
		},
	} {
		var got []string
		for _, needed := range rightsOf(compile(t, c.namespace, c.spec), served).rights {
			got = append(got, needed.String())
		}
		assert.Equal(t, c.want, got, name)
	}
}

// reviews allows the verbs that it holds. It fails if it is nil, and cannot tell of the others if it holds "unsure".
type reviews sets.Set[string]

var _ authorization.SubjectAccessReviewInterface = reviews{}

func (r reviews) Create(
	_ context.Context, review *authorizationv1.SubjectAccessReview, _ metav1.CreateOptions,
) (*authorizationv1.SubjectAccessReview, error) {
	if r == nil {
		return nil, errors.New("down")
	}
	_, review.Status.Allowed = r[review.Spec.ResourceAttributes.Verb]
	if _, unsure := r["unsure"]; unsure {
		review.Status.EvaluationError = "the authorizer is down"
	}
	return review, nil
}

func TestEachMissingRightIsNamed(t *testing.T) {
	check := func(allowed reviews, spec string) (field.ErrorList, error) {
		c := Checker{Reviews: allowed, Kinds: func() *kube.Kinds { return served }}
		return c.Missing(t.Context(), compile(t, "shop", spec), authenticationv1.UserInfo{Username: "tenant"})
	}
	patch := "type: Patch, patch: [{op: remove, path: /data}], " + kind("Secret")
	errs, err := check(reviews{"update": {}}, patch)
	require.NoError(t, err)
	assert.EqualError(t, errs.ToAggregate(),
		`spec.match: Forbidden: the rule can match Secrets, and "tenant" may not get secrets in the namespace shop`)

	errs, err = check(reviews{"*": {}}, patch)
	require.NoError(t, err)
	assert.Empty(t, errs)

	_, err = check(nil, patch)
	assert.EqualError(t, err, "down", "a failure must not pass for a right")

	errs, err = check(reviews{"*": {}}, "type: Generate, generate: [{object: {apiVersion: v1, kind: Namespace}}], "+kind("Pod"))
	require.NoError(t, err)
	assert.EqualError(t, errs.ToAggregate(),
		"spec.generate[0]: Forbidden: Namespace is cluster-scoped, and only a rule in the system namespace reaches beyond its own")
}

func TestOnlyAnAnswerLosesARight(t *testing.T) {
	lookingUp := func(ref string) *rule.Rule {
		return compile(t, "shop", "type: Reject, refs: [{as: a, "+ref+"}], "+kind("Pod"))
	}
	rules := []*rule.Rule{
		lookingUp("apiVersion: v1, kind: Secret, name: s"), lookingUp("apiVersion: v1, kind: Secret"),
		lookingUp("apiVersion: gone.io/v1, kind: Widget"),
	}
	lost := func(allowed reviews) (answers []string) {
		c := Checker{Reviews: allowed, Kinds: func() *kube.Kinds { return served }}
		for _, a := range c.Lost(t.Context(), authenticationv1.UserInfo{Username: "tenant"}, rules) {
			answers = append(answers, fmt.Sprint(len(a.Lost), a.Err))
		}
		return answers
	}
	assert.Equal(t, []string{"0 <nil>", "1 <nil>", "0 " + ErrNotServed.Error()}, lost(reviews{"get": {}}))
	assert.Equal(t, []string{"0 <nil>", "0 <nil>", "0 <nil>"}, lost(reviews{"get": {}, "list": {}}))
	assert.Equal(t, []string{"0 down", "0 down", "0 down"}, lost(nil))
	const unsure = "0 the authorizer is down"
	assert.Equal(t, []string{"0 <nil>", unsure, unsure}, lost(reviews{"get": {}, "unsure": {}}))
}
