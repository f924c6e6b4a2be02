package engine_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/kube/guard"
)

// withManifest gives an object the annotation of a client-side apply of a manifest.
func withManifest(object, manifest *doc.Value) *doc.Value {
	return object.WithPath(kube.LastAppliedPath, doc.NewString(string(manifest.JSON())))
}

func TestAnUnchangedManifestAppliesAgainAndAChangedOneIsNotSwallowed(t *testing.T) {
	job := func(spec string) string {
		return `{apiVersion: batch/v1, kind: Job, spec: {template: {spec: ` + spec + `}}}`
	}
	image := func(name string) string { return `{containers: [{name: a, image: "` + name + `"}]}` }
	claim := func(size string) string {
		return `{apiVersion: v1, kind: PersistentVolumeClaim, status: {phase: Bound},
			spec: {resources: {requests: {storage: ` + size + `}}}}`
	}
	onCreate := func(operation string) string { return `{admissionOperations: [CREATE], patch: [{` + operation + `}]}` }
	const images = `op: replace, select: '$.syntheticRefs.containers[*].image', path: ., value: `
	const (
		fixImage = images + `fixed`
		fixSize  = `op: add, path: /spec/resources/requests/storage, value: 10Gi`
		mirror   = `{patch: [{` + images + `'{{ withRegistry "new.io" .SelectedItem }}'}]}`
		prefix   = `{patch: [{` + images + `'new/{{ trimPrefix "new/" .SelectedItem }}'}]}`
		tolerate = `op: merge, path: /syntheticRefs/podSpec/tolerations, value: [{key: spot}]`
		pin      = `op: merge, path: /syntheticRefs/podSpec/nodeSelector, value: {disk: ssd}`
	)
	const restored, warned, passedOn = "restored", "restored with a warning", "left to the API server"
	for name, c := range map[string]struct {
		rule, stored, requested string
		// manifest is what was applied before. It is empty for server-side apply.
		manifest, manager, want string
	}{
		"a rule that runs on CREATE": {rule: onCreate(tolerate), want: restored,
			stored: pod(`{tolerations: [{key: own}, {key: spot}]}`), requested: pod(`{tolerations: [{key: own}]}`)},
		"the same change by hand": {rule: onCreate(tolerate), want: passedOn, manager: "kubectl-patch",
			stored: pod(`{tolerations: [{key: own}, {key: spot}]}`), requested: pod(`{tolerations: [{key: own}]}`)},
		"a toleration of an earlier rule": {rule: onCreate(tolerate), want: restored, manifest: pod(`{tolerations: [{key: own}]}`),
			stored: pod(`{tolerations: [{key: own}, {key: old}]}`), requested: pod(`{tolerations: [{key: own}]}`)},
		"the author removes a toleration": {rule: onCreate(tolerate), want: passedOn, manifest: pod(`{tolerations: [{key: own}, {key: b}]}`),
			stored: pod(`{tolerations: [{key: own}, {key: b}, {key: spot}]}`), requested: pod(`{tolerations: [{key: own}]}`)},
		"a map that is replaced whole": {rule: onCreate(pin), want: restored,
			stored: job(`{nodeSelector: {a: b, disk: ssd}}`), requested: job(`{nodeSelector: {a: b}}`)},
		"a key of an earlier rule, or the author's": {rule: onCreate(pin), want: warned,
			stored: job(`{nodeSelector: {a: b, old: x}}`), requested: job(`{nodeSelector: {a: b}}`)},
		"a changed value beside the rule's": {rule: onCreate(pin), want: passedOn,
			stored: job(`{nodeSelector: {a: b, disk: ssd}}`), requested: job(`{nodeSelector: {a: c, disk: ssd}}`)},
		"an edited mirror, or the author's new registry": {rule: mirror, want: warned,
			stored: job(image("old.io/x/app:1")), requested: job(image("x/app:1"))},
		"which restarts no Pod": {rule: mirror, want: warned, stored: pod(image("old.io/x/app:1")), requested: pod(image("x/app:1"))},
		"the old manifest says that it is the mirror": {rule: mirror, want: restored, manifest: pod(image("x/app:1")),
			stored: pod(image("old.io/x/app:1")), requested: pod(image("x/app:1"))},
		"also for kubectl replace": {rule: prefix, want: restored, manager: "kubectl-replace", manifest: job(image("app")),
			stored: job(image("old/app")), requested: job(image("app"))},
		"a rule that overwrites a changed value": {rule: onCreate(fixImage), want: warned,
			stored: job(image("older")), requested: job(image("changed"))},
		"does not hide a changed manifest": {rule: onCreate(fixImage), want: passedOn, manifest: job(image("a")),
			stored: job(image("fixed")), requested: job(image("b"))},
		"nor keep a Pod from its new image": {rule: onCreate(fixImage), want: passedOn,
			stored: pod(image("app:1")), requested: pod(image("app:2"))},
		"a claim grows":     {rule: onCreate(fixSize), want: passedOn, stored: claim("10Gi"), requested: claim("20Gi")},
		"and cannot shrink": {rule: onCreate(fixSize), want: restored, stored: claim("10Gi"), requested: claim("1Gi")},
		"an unchanged manifest does not make it grow": {rule: onCreate(fixSize), want: restored, manifest: claim("20Gi"),
			stored: claim("10Gi"), requested: claim("20Gi")},
		"a new image":      {rule: mirror, want: passedOn, stored: job(image("new.io/x/app:1")), requested: job(image("x/app:2"))},
		"an edited prefix": {rule: prefix, want: warned, stored: job(image("old/app")), requested: job(image("app"))},
		"with the old manifest": {rule: prefix, want: restored,
			stored: job(image("old/app")), requested: job(image("app")), manifest: job(image("app"))},
		"with a changed manifest": {rule: prefix, want: passedOn,
			stored: job(image("old/app")), requested: job(image("b")), manifest: job(image("app"))},
		"a Pod is rolled back": {rule: addLabel, want: passedOn,
			stored: pod(image("v2")), requested: pod(image("v1")), manifest: pod(image("v1"))},
		"a field that no rule sets": {rule: mirror, want: passedOn, stored: pod(`{hostname: a}`), requested: pod(`{}`)},
		"a gate is lifted": {rule: onCreate(`op: merge, path: /spec/schedulingGates, value: [{name: g}]`), want: passedOn,
			stored: pod(`{schedulingGates: [{name: g}]}`), requested: pod(`{}`)},
	} {
		t.Run(name, func(t *testing.T) {
			req := update(t, c.stored, c.requested)
			req.FieldManager = c.manager
			if c.manifest != "" {
				req.OldObject = withManifest(req.OldObject, parse(t, c.manifest))
			}
			if c.manifest != "" && c.manager != "kubectl-replace" {
				req.Object = withManifest(req.Object, req.Object)
			}
			result, patched := admit(t, rulesOf(t, c.rule), req)
			got := passedOn
			if doc.Equal(patched.Get("spec"), req.OldObject.Get("spec")) {
				got = restored
			}
			if result.Warnings != nil {
				assert.Contains(t, result.Warnings[0], "keeps its stored value")
				got += " with a warning"
			}
			assert.Equal(t, c.want, got, "%s", patched.JSON())
		})
	}
}

func TestARuleIsHeldBackWhole(t *testing.T) {
	logs := func(name string) string {
		return `{patch: [{op: merge, path: /spec/volumeClaimTemplates/-, value: {metadata: {name: ` + name + `}}},
			{op: merge, path: /spec/template/spec/containers/0/volumeMounts/-, value: {name: ` + name + `, mountPath: /logs}}]}`
	}
	set := func(claims string) string {
		return `{apiVersion: apps/v1, kind: StatefulSet, spec: {template: {spec: {containers: [{name: c}]}}, volumeClaimTemplates: [` +
			`{metadata: {name: data}}` + claims + `]}}`
	}
	mounts := func(object *doc.Value) int {
		return object.Get("spec", "template", "spec", "containers").At(0).Get("volumeMounts").Len()
	}

	result, patched := admit(t, rulesOf(t, logs("logs"), addLabel), update(t, set(""), set("")))
	assert.Zero(t, mounts(patched))
	assert.NotNil(t, patched.Get("metadata", "labels"), "other rules apply")
	assert.Equal(t, engine.Exempt, result.Outcomes[0].Status)
	assert.Equal(t, "the rule is held back, as it would change /spec/volumeClaimTemplates of an object that exists", result.Outcomes[0].Reason)

	const stored = `, {metadata: {name: logs}, spec: {volumeMode: Filesystem}}`
	result, patched = admit(t, rulesOf(t, logs("logs")), update(t, set(stored), set("")))
	assert.Equal(t, 1, mounts(patched), "an object that was made under the rule is replaced by its manifest")
	assert.Empty(t, result.Warnings)
	_, patched = admit(t, rulesOf(t, logs("renamed")), update(t, set(stored), set("")))
	assert.Zero(t, mounts(patched), "the rule has been edited since")
	requireSame(t, parse(t, set(stored)), patched)
}

func TestACRDFreezesFields(t *testing.T) {
	for _, c := range []struct {
		spec, path string
		patched    bool
	}{
		{`{class: slow}`, "/spec/class", false},
		{`{}`, "/spec/class", true},
		{`{}`, "/spec/size", false},
		{`{size: 1}`, "/spec/size", true},
		{`{class: slow}`, "/spec/other", true},
		{`{listeners: [{port: 1, name: a}]}`, "/spec/listeners/0/name", false},
		{`{listeners: [{port: 1, name: a}]}`, "/spec/listeners/0/other", true},
	} {
		object := `{` + widget + `, spec: ` + c.spec + `}`
		result, _ := admit(t, rulesOf(t, `{patch: [{op: add, path: `+c.path+`, value: x}]}`), withWidgets(t, update(t, object, object)))
		assert.Equal(t, c.patched, result.Patch != nil, "%v", c)
	}
}

func TestNoPatchMakesNodeRestrictionRefuseAKubelet(t *testing.T) {
	const node = `{apiVersion: v1, kind: Node, metadata: {name: n1}}`
	for _, c := range []struct {
		req     *engine.Request
		path    string
		allowed bool
	}{
		{create(t, node), "/metadata/labels/pool", true},
		{create(t, node), "/metadata/labels/node-role.kubernetes.io~1worker", false},
		{create(t, node), "/spec/taints/0/key", true},
		{update(t, node, node), "/spec/taints/0/key", false},
		{create(t, pod(`{}`)), "/metadata/labels/a", true},
		{create(t, pod(`{}`)), "/spec/imagePullSecrets/0/name", false},
	} {
		rules := rulesOf(t, `{patch: [{op: add, path: `+c.path+`, value: x}]}`)
		byAdministrator, _ := admit(t, rules, c.req)
		assert.NotEmpty(t, byAdministrator.Patch, c.path)
		c.req.UserInfo = parse(t, `{username: "system:node:n1", groups: ["system:nodes"]}`)
		byKubelet, _ := admit(t, rules, c.req)
		assert.Equal(t, c.allowed, byKubelet.Patch != nil, c.path)
	}
}

func TestHousekeepingDoesNotOpenARuleThatReadsTheUser(t *testing.T) {
	rules := rulesOf(t, `{type: Reject, match: [{select: $.syntheticRefs.request.userInfo.username, matchValue: owner, negate: true}]}`)
	const deleted = `deletionTimestamp: "2025-01-01T00:00:00Z"`
	for _, c := range []struct {
		user, metadata string
		allowed        bool
	}{
		{"tenant", "name: a", false},
		{"tenant", deleted, true},
		{guard.ControllerPrefix + "generic-garbage-collector", "name: a", true},
		{guard.ControllerManager, "name: a", true},
	} {
		req := update(t, `{kind: A, metadata: {finalizers: [f], `+c.metadata+`}}`, `{kind: A, metadata: {`+c.metadata+`}}`)
		req.UserInfo = doc.NewObject().With("username", doc.NewString(c.user))
		result, _ := admit(t, rules, req)
		assert.Equal(t, c.allowed, result.Rejections == nil, "%v", c)
	}
}

func TestNoNewImageEscapesARuleThatSaysFailAndIsHeldBack(t *testing.T) {
	const mirror = `patch: [{op: replace, path: /spec/containers/0/image, value: mirrored},
		{op: merge, path: /spec/imagePullSecrets/-, value: {name: mirror}}]}`
	old, fresh := pod(`{containers: [{name: a, image: old}]}`), pod(`{containers: [{name: a, image: new}]}`)
	result, _ := admit(t, rulesOf(t, `{failurePolicy: Fail, `+mirror), update(t, old, fresh))
	assert.Contains(t, result.Denial(), "could not be applied: the rule is held back, as it would change /spec/imagePullSecrets")
	result, _ = admit(t, rulesOf(t, `{failurePolicy: Fail, `+mirror), update(t, old, old))
	assert.Empty(t, result.Rejections)
	result, _ = admit(t, rulesOf(t, `{`+mirror), update(t, old, fresh))
	assert.Empty(t, result.Rejections)
}
