package rule_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/rule"
	"dragnet/core/yamldoc"
)

func load(t *testing.T, spec string) *rule.Rule {
	v, err := yamldoc.Parse("spec: " + spec)
	require.NoError(t, err)
	r, errs := rule.Load(v.JSON(), "system", nil)
	require.Empty(t, errs)
	return r
}

func TestHears(t *testing.T) {
	served := []struct {
		resource         rule.Resource
		apiVersion, kind string
	}{
		{rule.Resource{Name: "pods"}, "v1", "Pod"},
		{rule.Resource{Name: "pods", Subresource: "resize"}, "v1", "Pod"},
		{rule.Resource{Name: "pods", Subresource: "status"}, "v1", "Pod"},
		{rule.Resource{Name: "pods", Subresource: "exec"}, "v1", "PodExecOptions"},
		{rule.Resource{Name: "secrets"}, "v1", "Secret"},
		{rule.Resource{Name: "events"}, "v1", "Event"},
		{rule.Resource{Group: "apps", Name: "deployments"}, "apps/v1", "Deployment"},
		{rule.Resource{Group: "apps", Name: "deployments", Subresource: "scale"}, "autoscaling/v1", "Scale"},
		{rule.Resource{Group: "a.io", Name: "widgets"}, "a.io/v1", "Widget"},
	}
	const reject, patch = `{type: Reject, `, `{type: Patch, patch: [{op: remove, path: /a}], `
	keys := map[string]string{}
	for spec, want := range map[string]string{
		reject + `match: [{select: $.kind, matchValue: Pod}]}`:                                          "pods pods/resize",
		patch + `match: [{select: $.kind, matchValue: Pod}]}`:                                           "pods",
		patch + `match: [{select: 'kind in ["Widget", "Event"] && $.spec.a > 1'}]}`:                     "events widgets.a.io",
		patch + `match: [{select: $.kind, matchRegex: '^Wid'}]}`:                                        "widgets.a.io",
		patch + `match: [{select: $.kind, matchRegex: '.*'}]}`:                                          "pods secrets deployments.apps",
		patch + `match: [{select: $.metadata.name}]}`:                                                   "pods secrets deployments.apps",
		patch + `match: [{select: $.kind != "Secret"}]}`:                                                "pods deployments.apps",
		patch + `match: [{select: $.apiVersion, matchValue: v1}]}`:                                      "pods secrets",
		patch + `match: [{select: $.apiVersion, matchValue: a.io/v1}]}`:                                 "widgets.a.io",
		patch + `match: [{select: '$.kind == "Widget" || $.spec.a'}]}`:                                  "pods secrets deployments.apps",
		reject + `forEach: $.syntheticRefs.containers}`:                                                 "pods pods/resize deployments.apps",
		patch + `match: [{select: $.syntheticRefs.podSpec}]}`:                                           "pods",
		patch + `match: [{select: $.syntheticRefs.podSpec}, {select: $.kind, matchValue: Deployment}]}`: "deployments.apps",
		patch + `match: [{select: '$.kind =~ "Widg" || $.apiVersion == "apps/v2"'}]}`:                   "widgets.a.io",
		patch + `match: [{select: '$.kind == "Widget"', matchValue: 'true'}]}`:                          "widgets.a.io",
		reject + `resources: [pods/exec, deployments/scale], match: [{select: $.metadata.name}]}`:       "pods/exec deployments.apps/scale",
	} {
		r := load(t, spec)
		var heard []string
		for _, s := range served {
			if r.Hears(s.resource, s.apiVersion, s.kind) {
				heard = append(heard, s.resource.String())
			}
		}
		assert.Equal(t, want, strings.Join(heard, " "), spec)
		if same, ok := keys[r.ReachKey()]; ok {
			assert.Equal(t, same, want, spec)
		}
		keys[r.ReachKey()] = want
	}
}

func TestTakesKind(t *testing.T) {
	r := load(t, `{type: Reject, match: [{select: $.kind}], resources: [gateways.a.io, policies.a.io, boxes.a.io, deployments/scale]}`)
	for kind, want := range map[string]bool{"Gateway": true, "Policy": true, "Box": true, "Scale": true, "Gate": false, "Deployment": false} {
		assert.Equal(t, want, r.TakesKind("a.io", kind), kind)
	}
}

func TestReadsRef(t *testing.T) {
	for spec, want := range map[string]bool{
		`match: [{select: '$.a[? @ == $.syntheticRefs.node.spec]'}]`:                          true,
		`match: [{select: $.syntheticRefs.*}]`:                                                true,
		`match: [{select: $.kind}], rejectMessage: '{{ .Target.syntheticRefs.node.spec }}'`:   true,
		`match: [{select: $.kind}], rejectMessage: '{{ index .Target "syntheticRefs" "a" }}'`: true,
		`match: [{select: $.syntheticRefs.namespace}], rejectMessage: '{{ .Target }}'`:        false,
		`match: [{select: $..node}]`:                                                          false,
	} {
		assert.Equal(t, want, load(t, `{type: Reject, `+spec+`}`).ReadsRef("node"), spec)
	}
}
