package engine_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube"
)

func TestScaleIsJudgedAsTheWholeWorkload(t *testing.T) {
	rules := rulesOf(t,
		`{type: Reject, match: [{select: $.kind, matchValue: Deployment}, {select: '$.spec.replicas > 5'}]}`,
		`{type: Reject, match: [{select: $.metadata.labels.tier, matchValue: db}, {cel: 'object.spec.replicas < oldObject.spec.replicas'}]}`,
		`{type: Reject, match: [{select: $.metadata.labels.tier}]}`,
		`{type: Reject, match: [{select: $..privileged}]}`,
		`{type: Reject, match: [{select: $.kind, matchValue: Widget}, {select: '$.spec.instances > 5'}]}`,
	)
	stored := func(name, tier string) *doc.Value {
		return parse(t, `{`+deployment+`, metadata: {name: `+name+`, labels: {tier: `+tier+`}}, spec: {replicas: 3, privileged: true}}`)
	}
	scale := func(resource kube.Resource, name, spec string) *engine.Result {
		const format = `{apiVersion: autoscaling/v1, kind: Scale, metadata: {name: %s}, spec: {%s}}`
		req := update(t, fmt.Sprintf(format, name, "replicas: 3"), fmt.Sprintf(format, name, spec))
		req.Resource, req.AnyKind = resource, false
		result, _ := admit(t, rules, withWidgets(t, req, stored("web", "web"), stored("db", "db")))
		return result
	}
	deployments := kube.Resource{Group: "apps", Name: "deployments", Subresource: "scale"}
	assert.Equal(t, []string{"team/r0"}, scale(deployments, "web", "replicas: 6").Rejections)
	assert.Empty(t, scale(deployments, "web", "").Rejections, "the other rules do not read replicas, or were broken before")
	assert.Equal(t, []string{"team/r1"}, scale(deployments, "db", "").Rejections, "a Scale leaves out 0")
	widgets := kube.Resource{Group: "a.io", Name: "widgets", Subresource: "scale"}
	assert.Equal(t, []string{"team/r4"}, scale(widgets, "w", "replicas: 6").Rejections)

	unread := scale(deployments, "missing", "replicas: 6")
	assert.Equal(t, "team/r0", unread.Rejections[0], "the Scale tells all that this rule reads")
	assert.Len(t, unread.Rejections, 2, "a rule that does not name the replicas lets it through")
	assert.Contains(t, unread.Rejections[1], `team/r1: "could not be evaluated: the Deployment missing is needed`)
}

func TestMetadataIsJudgedWhicheverWayItIsWritten(t *testing.T) {
	rules := rulesOf(t,
		`{type: Reject, match: [{select: $.metadata.labels.trusted}]}`,
		`{type: Reject, forEach: '$.metadata.annotations[? @ == "bad"]'}`,
		`{type: Reject, match: [{select: $.spec.hostPID}]}`,
	)
	for _, c := range []struct {
		stored, requested string
		want              []string
	}{
		{``, `labels: {trusted: x}`, []string{"team/r0"}},
		{`labels: {trusted: x}`, `labels: {trusted: z}`, []string{"team/r0"}},
		{`labels: {trusted: x}`, `labels: {trusted: x, other: x}`, nil},
		{`annotations: {a: bad}`, `annotations: {a: bad, network: x}`, nil},
		{`annotations: {a: bad}`, `annotations: {a: bad, b: bad}`, []string{"team/r1"}},
		{`annotations: {a: bad}`, `annotations: {a: bad}`, nil},
	} {
		const format = `{apiVersion: v1, kind: Pod, metadata: {%s}, spec: {hostPID: true}}`
		req := update(t, fmt.Sprintf(format, c.stored), fmt.Sprintf(format, c.requested))
		req.Resource = kube.Resource{Name: "pods", Subresource: "status"}
		result, _ := admit(t, rules, req)
		assert.Equal(t, c.want, result.Rejections, "%v", c)
	}
}
