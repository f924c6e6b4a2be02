package engine_test

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/assert"

	"dragnet/core/engine"
	"dragnet/core/kube"
)

const (
	mirrorImages = `{patch: [{op: replace, select: '$..containers[? @.image !~ "^m/"].image', path: '/spec/containers/#1/image',
		value: 'm/{{ .SelectedItem }}'}]}`
	addSidecar = `{match: [{select: '$.spec.containers[*].name', matchValue: side, negate: true}],
		patch: [{op: add, path: /spec/containers/-, value: '{name: side, image: m/side}'}]}`
	addLabel = `{patch: [{op: add, path: /metadata/labels/seen, value: x}]}`
)

func pod(spec string) string {
	return `{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: ` + spec + `}`
}

func TestUpdateOfAPodKeepsFrozenFields(t *testing.T) {
	const tolerate = `{patch: [{op: add, path: /spec/tolerations/-, value: 'key: new'}]}`
	for _, c := range []struct{ name, rule, stored, requested, want string }{
		{name: "older than the rules", stored: `{containers: [{name: a, image: one}]}`},
		{name: "a new image is patched", stored: `{containers: [{name: a, image: one}, {name: b, image: one}]}`,
			requested: `{containers: [{name: a, image: two}, {name: b, image: one}]}`,
			want:      `{containers: [{name: a, image: m/two}, {name: b, image: one}]}`},
		{name: "replaced by its original manifest",
			stored:    `{containers: [{name: a, image: m/one}, {name: side, image: m/old, tty: false}]}`,
			requested: `{containers: [{name: a, image: one}]}`,
			want:      `{containers: [{name: a, image: m/one}, {name: side, image: m/old, tty: false}]}`},
		{name: "a toleration may be added", rule: tolerate, stored: `{tolerations: [{key: old}]}`,
			want: `{tolerations: [{key: old}, {key: new}]}`},
		{name: "but not taken away", rule: `{patch: [{op: add, path: /spec/tolerations, value: '[key: new]'}]}`,
			stored: `{tolerations: [{key: old}]}`},
		{name: "a deadline may not grow", rule: `{patch: [{op: add, path: /spec/activeDeadlineSeconds, value: '9'}]}`,
			stored: `{activeDeadlineSeconds: 5}`},
	} {
		t.Run(c.name, func(t *testing.T) {
			rules := rulesOf(t, mirrorImages, addSidecar, addLabel)
			if c.rule != "" {
				rules = rulesOf(t, c.rule, addLabel)
			}
			result, patched := admit(t, rules, update(t, pod(c.stored), pod(cmp.Or(c.requested, c.stored))))
			assert.Equal(t, c.name == "replaced by its original manifest", result.Warnings != nil, "the rule has been edited since")
			requireSame(t, parse(t, cmp.Or(c.want, c.stored)), patched.Get("spec"))
			assert.Equal(t, "x", patched.Get("metadata", "labels", "seen").Text())
		})
	}
}

func TestUpdateKeepsFrozenFieldsOfOtherKinds(t *testing.T) {
	for _, c := range []struct{ object, path string }{
		{`{apiVersion: batch/v1, kind: Job, spec: {}}`, "/spec/template/spec/hostname"},
		{
			`{apiVersion: apps/v1, kind: StatefulSet, spec: {volumeClaimTemplates: [{}]}}`,
			"/spec/volumeClaimTemplates/0/spec/storageClassName",
		},
		{`{apiVersion: apps/v1, kind: Deployment, spec: {}}`, "/spec/selector/matchLabels/a"},
		{`{apiVersion: v1, kind: PersistentVolumeClaim, spec: {}}`, "/spec/storageClassName"},
		{`{apiVersion: v1, kind: ConfigMap, immutable: true}`, "/data/a"},
		{`{apiVersion: v1, kind: Secret, metadata: {deletionTimestamp: "2025-01-01T00:00:00Z"}}`, "/metadata/finalizers/-"},
	} {
		object, path := c.object, c.path
		rules := rulesOf(t, `{patch: [{op: add, path: `+path+`, value: x}]}`)
		created, _ := admit(t, rules, create(t, object))
		assert.NotEmpty(t, created.Patch, object)
		updated, _ := admit(t, rules, update(t, object, object))
		assert.Empty(t, updated.Patch, object)
	}
}

func TestHousekeepingGetsThrough(t *testing.T) {
	const owner = `ownerReferences: [{apiVersion: apps/v1, kind: Deployment, controller: true}]`
	replicaSet := func(spec string) string {
		return `{apiVersion: apps/v1, kind: ReplicaSet, metadata: {` + owner + `}, spec: ` + spec + `}`
	}
	rules := rulesOf(t, addLabel, `{type: Reject, match: [{select: $..bad}]}`)
	for _, c := range []struct {
		name, stored, requested string
		exempt                  bool
	}{
		{"finalizer", `{kind: A, bad: 1, metadata: {finalizers: [f]}}`, `{kind: A, bad: 1, metadata: {resourceVersion: "2"}}`, true},
		{"owner", `{kind: A, bad: 1, metadata: {}}`, `{kind: A, bad: 1, metadata: {` + owner + `}}`, true},
		{"finalizer and more", `{kind: A, bad: 1, metadata: {finalizers: [f]}}`, `{kind: A, bad: 2, metadata: {}}`, false},
		{"no change", `{kind: A, bad: 1, metadata: {}}`, `{kind: A, bad: 1, metadata: {}}`, false},
		{"scaling a ReplicaSet", replicaSet(`{replicas: 1, template: {bad: 1}}`), replicaSet(`{replicas: 0, template: {bad: 1}}`), true},
		{"changing its template", replicaSet(`{template: {bad: 1}}`), replicaSet(`{template: {bad: 2}}`), false},
	} {
		result, _ := admit(t, rules, update(t, c.stored, c.requested))
		assert.Equal(t, c.exempt, len(result.Rejections) == 0, c.name)
		assert.Equal(t, c.exempt, result.Outcomes[0].Status == engine.Exempt, c.name)
	}

	failing, _ := admit(t, rulesOf(t, `{type: Reject, match: [{cel: object.nope}]}`),
		update(t, `{metadata: {finalizers: [f]}}`, `{metadata: {}}`))
	assert.Empty(t, failing.Rejections, "a rule that cannot judge the object does not keep it from being deleted")

	result, _ := admit(t, rules, update(t, replicaSet(`{template: {}}`), replicaSet(`{template: {}, bad: 1}`)))
	assert.NotEmpty(t, result.Rejections, "the stored object did not break the rule")

	_, patched := admit(t, rulesOf(t, addLabel, `{patch: [{op: add, path: /spec/template/spec/hostname, value: h}]}`),
		create(t, replicaSet(`{template: {}}`)))
	requireSame(t, parse(t, `{template: {}}`), patched.Get("spec"))
	assert.NotNil(t, patched.Get("metadata", "labels"))
}

func TestSubresourcesAreJudgedByWhatTheyAdd(t *testing.T) {
	rules := rulesOf(t,
		`{type: Reject, admissionOperations: [CREATE], match: [{select: '$..[? @.privileged]'}]}`,
		`{type: Reject, match: [{select: '$.spec.containers[? @.resources.cpu > 2]'}]}`,
		`{type: Reject, match: [{select: $.metadata.labels.app, negate: true}]}`,
		addLabel,
		`{type: Reject, match: [{select: '$.syntheticRefs.containers[*].name', matchFor: All, matchValues: [b, debug], negate: true}]}`,
		`{type: Reject, match: [{cel: 'object.spec.containers.exists(c, !has(c.resources) || c.resources.cpu > 3)'}]}`,
	)
	const old = `containers: [{name: a, privileged: true, resources: {cpu: 4}}, {name: b, privileged: true, resources: {cpu: `
	for _, c := range []struct {
		subresource, requested string
		want                   []string
	}{
		{"ephemeralcontainers", `1}}], ephemeralContainers: [{name: debug}]`, nil},
		{"ephemeralcontainers", `1}}], ephemeralContainers: [{name: debug, privileged: true}]`, []string{"team/r0"}},
		{"ephemeralcontainers", `1}}], ephemeralContainers: [{name: evil}]`, []string{"team/r4"}},
		{"resize", `2}}]`, nil},
		{"resize", `4}}]`, []string{"team/r1", "team/r5"}},
		{"resize", `3}}]`, []string{"team/r1"}},
		{"status", `3}}]`, nil},
	} {
		req := update(t, pod(`{`+old+`1}}]}`), pod(`{`+old+c.requested+`}`))
		req.Resource = kube.Resource{Name: "pods", Subresource: c.subresource}
		result, _ := admit(t, rules, req)
		assert.Equal(t, c.want, result.Rejections, c.requested)
		assert.Empty(t, result.Patch)
	}
}
