package engine_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/yamldoc"
)

const cronJob = `{apiVersion: batch/v1, kind: CronJob, spec: {jobTemplate: {spec: {template:
	{spec: {containers: [{name: a}], initContainers: [{name: i}]}}}}}}`

func TestViewsPatchTheObject(t *testing.T) {
	for _, c := range []struct{ operations, want string }{
		{
			`{op: add, select: $.syntheticRefs.podMetadata, path: ./labels/a, value: 1}`,
			`metadata: {labels: {a: "1"}}, spec: {containers: [{name: a}], initContainers: [{name: i}]}`,
		},
		{
			`{op: add, select: '$.syntheticRefs.containers[*]', path: ./image, value: 'v{{ .#0 }}'}`,
			`spec: {containers: [{name: a, image: v1}], initContainers: [{name: i, image: v0}]}`,
		},
		{
			`{op: remove, select: '$.syntheticRefs.containers[? @.name == "i"]', path: .}`,
			`spec: {containers: [{name: a}], initContainers: []}`,
		},
		{
			`{op: add, select: '$.syntheticRefs.containers[-1]', path: ./tty, value: true}`,
			`spec: {containers: [{name: a, tty: true}], initContainers: [{name: i}]}`,
		},
		{
			`{op: add, select: '$.syntheticRefs.containers[1:]', path: '/syntheticRefs/containers/#0/tty', value: true}`,
			`spec: {containers: [{name: a, tty: true}], initContainers: [{name: i}]}`,
		},
		{`{op: merge, path: /syntheticRefs/podSpec, value: {initContainers: null}}`, `spec: {containers: [{name: a}]}`},
		{
			`{op: replace, select: $.syntheticRefs.podSpec..name, path: ., value: x}`,
			`spec: {containers: [{name: x}], initContainers: [{name: x}]}`,
		},
	} {
		operations, want := c.operations, c.want
		result, patched := admit(t, rulesOf(t, `{patch: [`+operations+`]}`), create(t, cronJob))
		assert.Empty(t, result.Warnings)
		requireSame(t, parse(t, "{"+want+"}"), patched.Get("spec", "jobTemplate", "spec", "template"))
	}

	result, _ := admit(t, rulesOf(t, `{params: {a: {}}, patch: [{op: add, select: $.syntheticRefs.params.a, path: ./x, value: 1}]}`),
		create(t, cronJob))
	assert.Equal(t, []string{"ModRule team/r0 was skipped: spec.patch[0]: the path is relative, " +
		"but the selected item is not part of the object"}, result.Warnings)
}

func TestPrintedTextStaysInOneStepOfAPath(t *testing.T) {
	_, patched := admit(t, rulesOf(t, `{patch: [{op: add, path: '/a~1b/x-{{ .Target.key }}/{{ "#0" }}',
		value: {'{{ .Target.key }}': '{{ .Target.n }}'}}]}`),
		create(t, `{kind: W, key: ../~1/#0, "n": 1}`))
	requireSame(t, parse(t, `{x-../~1/#0: {"#0": {../~1/#0: "1"}}}`), patched.Get("a/b"))
}

func TestParamsAreARulesOwn(t *testing.T) {
	const match = `forEach: $.items, match: [{select: '@.size > $.syntheticRefs.params.most[@.name]'}], rejectMessage: '{{ .#0 }}'`
	const filter = `match: [{select: '$.items[? @.name in $.syntheticRefs.params[@.list][*]]'}]`
	result, _ := admit(t, rulesOf(t,
		`{type: Reject, params: {most: {a: 1, b: 9}}, `+match+`}`, `{type: Reject, params: {most: {a: 9, b: 1}}, `+match+`}`,
		`{type: Reject, params: {l: [x]}, `+filter+`}`, `{type: Reject, params: {l: [b]}, `+filter+`}`,
	), create(t, `{kind: W, items: [{name: a, size: 5, list: l}, {name: b, size: 5, list: l}]}`))
	assert.Equal(t, []string{`team/r0: "0"`, `team/r1: "1"`, "team/r3"}, result.Rejections)
}

func TestNamespaceSelector(t *testing.T) {
	c := &cluster{objects: map[string]*doc.Value{
		"Namespace/team":  parse(t, `{metadata: {labels: {tier: gold}}}`),
		"Namespace/other": parse(t, `{metadata: {labels: {tier: gold}}}`),
		"Namespace/plain": parse(t, `{metadata: {}}`),
	}}
	rules := snapshot(
		compile(t, system, "gold", `{type: Reject, namespaceSelector: {matchLabels: {tier: gold}}}`),
		compile(t, system, "gold-team", `{type: Reject, namespaceSelector: {matchLabels: {tier: gold}}, targetNamespaceRegex: team}`),
		compile(t, system, "no-tier", `{type: Reject, namespaceSelector: {matchExpressions: [{key: tier, operator: DoesNotExist}]}}`),
	)
	for namespace, want := range map[string]string{"team": "gold gold-team", "other": "gold", "plain": "no-tier", "unknown": "no-tier",
		"": ""} {
		for _, trace := range []bool{false, true} {
			req := create(t, configMap)
			req.Namespace, req.Cluster, req.Trace = namespace, c, trace
			result, _ := admit(t, rules, req)
			assert.Equal(t, want, strings.ReplaceAll(strings.Join(result.Rejections, " "), system+"/", ""), namespace)
		}
	}
}

func TestWarnAndAudit(t *testing.T) {
	const label = `patch: [{op: add, path: /metadata/labels/a, value: secret}]`
	result, _ := admit(t, rulesOf(t,
		`{action: Warn, `+label+`}`, `{action: Audit, `+label+`}`,
		`{type: Reject, action: Warn, forEach: $.*, rejectMessage: "{{ .#0 }}\n", match: [{select: '@ =~ "^[vC]"'}]}`, `{type: Reject,
			action: Audit}`,
		`{type: Reject, action: Warn, failurePolicy: Fail, match: [{cel: object.nope}]}`, `{type: Reject, action: Audit,
			match: [{cel: object.nope}]}`,
		`{type: Reject, match: [{select: $.metadata.labels}]}`,
	), create(t, configMap))
	assert.Empty(t, result.Patch)
	assert.Empty(t, result.Rejections)
	assert.Equal(t, []string{
		"ModRule team/r0 would patch this: add /metadata/labels",
		"ModRule team/r2 would reject this: apiVersion ; kind ",
		"ModRule team/r4 was skipped: the CEL expression failed: no such key: nope",
	}, result.Warnings)
	var statuses []engine.Status
	for _, outcome := range result.Outcomes {
		statuses = append(statuses, outcome.Status)
	}
	assert.Equal(t, []engine.Status{engine.WouldPatch, engine.WouldPatch, engine.WouldReject, engine.WouldReject, engine.Failed,
		engine.Failed}, statuses)
}

func TestExceptions(t *testing.T) {
	for exception, spared := range map[string]bool{
		`{match: [{select: $.kind, matchValue: ConfigMap}], reason: r, until: 2999-01-01}`: true,
		`{match: [{cel: 'true'}], reason: r}`:                                              true,
		`{match: [{select: $.kind}, {select: $.nope}], reason: r}`:                         false,
		`{match: [{select: $.kind}], reason: r, until: "2020-01-01T00:00:00+02:00"}`:       false,
	} {
		result, _ := admit(t, rulesOf(t, `{exceptions: [`+exception+`], patch: [{op: add, path: /a, value: b}]}`), create(t, configMap))
		assert.Equal(t, spared, len(result.Patch) == 0, exception)
	}
}

func TestAllowExisting(t *testing.T) {
	rules := rulesOf(t,
		`{type: Reject, allowExisting: true, match: [{select: '$.l[? @.bad]'}]}`,
		`{type: Reject, allowExisting: true, forEach: '$.l[*]', match: [{select: '@.bad'}], rejectMessage: '{{ .SelectedItem.name }}'}`,
		`{type: Reject, allowExisting: true, match: [{select: $.ips, matchFor: All, matchRegex: '^ok', negate: true}]}`,
	)
	const stored = `{kind: W, l: [{name: a, bad: 1}, {name: b}], ips: [ok1, no1]}`
	for requested, want := range map[string][]string{
		`{kind: W, l: [{name: b}, {name: a, bad: 1, image: new}], ips: [no1, ok2]}`: nil,
		`{kind: W, l: [{name: a, bad: 1}, {name: b, bad: 1}], ips: [no1]}`:          {"team/r0", `team/r1: "b"`},
		`{kind: W, l: [{name: a, bad: 1}, {name: a, bad: 1}], ips: [no2]}`:          {"team/r0", `team/r1: "a"`, "team/r2"},
	} {
		result, _ := admit(t, rules, update(t, stored, requested))
		assert.Equal(t, want, result.Rejections, requested)
	}
	result, _ := admit(t, rules, create(t, stored))
	assert.Len(t, result.Rejections, 3)
}

func TestAllowExistingTellsViolationsApart(t *testing.T) {
	const stored = `{l: [{name: a, image: old, on: true, host: {path: /var}}, {name: b, image: ok, on: false}]}`
	for _, c := range []struct{ rule, requested string }{
		{`forEach: '$.l[*].host'`, `{l: [{name: a, host: {path: /}}]}`},
		{`match: [{select: '$.l[*].true', matchValue: 'true'}]`, `{l: [{name: a, on: false}, {name: b, on: true}]}`},
		{`match: [{select: '$.l[? @.image != "ok"]'}]`, `{l: [{name: a, image: evil}]}`},
		{`forEach: '$.l[*].image', match: [{select: '@ != "ok"'}]`, `{l: [{name: a, image: evil}]}`},
		{`forEach: '$.l[*]', match: [{select: '@.host[? @ != "ok"]'}]`, `{l: [{name: a, host: {path: /}}]}`},
		{`forEach: $.l, match: [{cel: 'item.?image.orValue("") != "ok"'}]`, `{l: [{name: a, image: evil}]}`},
	} {
		rules := rulesOf(t, `{type: Reject, allowExisting: true, match: [{select: $.l}], `+c.rule+`}`)
		result, _ := admit(t, rules, update(t, stored, c.requested))
		assert.Equal(t, []string{"team/r0"}, result.Rejections, c.rule)
		result, _ = admit(t, rules, update(t, stored, strings.Replace(stored, "name: a", "name: a, other: 1", 1)))
		assert.Empty(t, result.Rejections, c.rule)
	}
}

func TestAListIsCollectedOnceForAllItems(t *testing.T) {
	rule := func(params string) string {
		return `{type: Reject, forEach: '$.l[*]', match: [{select: '@ in $.syntheticRefs.params.l[*].k'}], params: {l: [` + params + `]}}`
	}
	rules := rulesOf(t, rule(strings.Repeat("{k: x}, ", 5000)+"{k: b}"), rule("{k: x}"),
		`{type: Reject, forEach: '$.l[*]', match: [{select: '@ in $.m[@][*]'}], rejectMessage: '{{ .SelectedItem }}'}`)
	result, _ := admit(t, rules, create(t, `{l: [`+strings.Repeat("a, ", 100)+`b], m: {a: [], b: [b]}}`))
	assert.Equal(t, []string{"team/r0", `team/r2: "b"`}, result.Rejections)
}

func TestAuthoredIsTheSameInBothPhases(t *testing.T) {
	rules := rulesOf(t, addLabel, `{type: Reject, match: [{select: $.syntheticRefs.authored.metadata.labels}]}`)
	req := create(t, `{}`)
	req.Object = applied(t, `{kind: W}`, `{kind: W}`)
	first, patched := admit(t, rules, req)
	req.Object, req.RejectOnly = patched, true
	second, _ := admit(t, rules, req)
	assert.Len(t, first.Patch, 1)
	assert.Empty(t, append(first.Rejections, second.Rejections...))
}

func TestAuditOnASecretRecordsNoValue(t *testing.T) {
	result, _ := admit(t, rulesOf(t, `{action: Audit, patch: [{op: add, path: '/data/{{ .Target.data.k }}', value: eA==}]}`),
		create(t, `{apiVersion: v1, kind: Secret, data: {k: hunter2}}`))
	assert.Equal(t, "add /data/(hidden 1)", result.Outcomes[0].Reason)
}

// recorder answers a query with objects that say what was asked. They differ in their labels.
type recorder struct{ cluster }

func (r *recorder) Find(_ context.Context, q engine.Query) (found []*doc.Value, err error) {
	for _, labels := range []string{`{app: web}`, `{app: web, old: "1"}`, `{a: b, c: web}`, `{a: b, c: e}`} {
		object, _ := yamldoc.Parse(fmt.Sprintf(`{asked: "%s/%s", metadata: {labels: %s}}`, q.Namespace, q.Name, labels))
		found = append(found, object)
	}
	return found, r.err
}

func TestLookupQueries(t *testing.T) {
	for ref, want := range map[string]string{
		`name: a`:                    "team/a",
		`name: '{{ .Target.nope }}'`: "undefined",
		`name: '{{ .Target.nope | lower }}{{ "" }}'`:            "undefined",
		`name: '{{ (first .Target.nope).name }}'`:               "undefined",
		`name: '{{ "" }}'`:                                      "undefined",
		`name: '{{ .Target.syntheticRefs.first.asked | len }}'`: "team/10",
		`namespace: '*'`:                                        "4 in /",
		`namespace: '{{ .Target.app }}', name: a`:               "web/a",
		`namespace: '{{ "" }}'`:                                 "undefined",
		`selector: 'app={{ .Target.app }},!old'`:                "1 in team/",
		`selector: {app: '{{ .Target.app }}'}`:                  "2 in team/",
		`selector: 'app={{ .Target.hostile }}'`:                 "undefined",

		`selector: {matchLabels: {a: b}, matchExpressions: [{key: c, operator: NotIn, values: [d, '{{ .Target.app }}']}]}`: "1 in team/",
	} {
		req := create(t, `{apiVersion: v1, kind: Pod, app: web, hostile: "a,b!=c"}`)
		req.Cluster = &recorder{}
		result, _ := admit(t, snapshot(compile(t, system, "r", `{type: Reject, targetNamespaceRegex: team,
			refs: [{as: first, apiVersion: v1, kind: A, name: first}, {as: it, apiVersion: v1, kind: A, `+ref+`}],
			rejectMessage: '{{ with .Target.syntheticRefs.it }}{{ if kindIs "map" . }}{{ .asked }}
				{{- else }}{{ len . }} in {{ (first .).asked }}{{ end }}{{ else }}undefined{{ end }}'}`)), req)
		assert.Equal(t, []string{system + `/r: "` + want + `"`}, result.Rejections, "%s %v", ref, result.Warnings)
	}

	req := create(t, configMap)
	req.Cluster = &recorder{err: errors.New("not yet listed")}
	result, _ := admit(t, rulesOf(t, `{type: Reject, refs: [{as: a, apiVersion: v1, kind: A}],
		match: [{select: isEmpty($.syntheticRefs.a)}]}`), req)
	assert.Equal(t, []string{`team/r0: "could not be evaluated: spec.refs[0]: not yet listed"`}, result.Rejections)
}

func TestCEL(t *testing.T) {
	req := update(t, `{kind: W, spec: {size: 1}}`, `{apiVersion: a.io/v1, kind: W, metadata: {name: w, managedFields: []},
		spec: {size: 2, big: 9007199254740993, ratio: 0.5, none: null, m: {b: 1, a: 2}, l: [{cpu: 500m}, {ip: 10.0.0.1}]}}`)
	req.Cluster = &cluster{objects: map[string]*doc.Value{"Namespace/team": parse(t, `{metadata: {name: team}}`)}}
	for _, expression := range []string{
		`object.spec.size > oldObject.spec.size && object.spec.ratio < 1 && object.spec.big == 9007199254740993`,
		`request.operation == "UPDATE" && request.name == "w" && request.resource.resource == "ws"
			&& request.kind.group == "a.io" && request.userInfo.groups == []`,
		`namespaceObject.metadata.name == "team" && params.most == 3 && !has(object.metadata.managedFields)`,
		`object.spec.none == null && object.?spec.?nope.orValue(7) == 7 && "m" in object.spec`,
		`object.spec.m.map(k, k) == ["b", "a"] && object.spec.m == {"a": 2, "b": 1} && object.spec.m.all(k, v, v > 0)`,
		`quantity(object.spec.l[0].cpu).isLessThan(quantity("1")) && cidr("10.0.0.0/8").containsIP(object.spec.l[1].ip)`,
		`(object.spec.l + [1]).size() == 3 && object.spec.l.exists(item, has(item.ip) && item.ip.matches("^10"))`,
		`object.kind.lowerAscii().replace("w", "x").matches("^" + "x") && sets.contains([1, 2], [object.spec.size])`,
	} {
		result, _ := admit(t, rulesOf(t, fmt.Sprintf(`{type: Reject, params: {most: 3}, match: [{cel: %q}]}`, expression)), req)
		assert.Equal(t, []string{"team/r0"}, result.Rejections, expression)
	}

	result, _ := admit(t, rulesOf(t,
		`{type: Reject, match: [{cel: object.nope}, {select: $.kind == "Other"}]}`,
		`{type: Reject, match: [{cel: object.nope, negate: true}]}`,
		`{type: Reject, match: [{cel: object.kind}], failurePolicy: Ignore}`,
		`{type: Reject, forEach: $.spec.l, match: [{cel: has(item.ip)}], rejectMessage: '{{ .SelectedItem.ip }}'}`,
	), req)
	assert.Equal(t, []string{`team/r1: "could not be evaluated: the CEL expression failed: no such key: nope"`, `team/r3: "10.0.0.1"`},
		result.Rejections)
	assert.Equal(t, []string{"ModRule team/r2 was skipped: the CEL expression failed: it gives string, not a bool"}, result.Warnings)

	req.Operation, req.Object = v1beta1.Delete, nil
	result = engine.Evaluate(t.Context(), rulesOf(t,
		`{type: Reject, admissionOperations: [DELETE], match: [{cel: 'object == null && oldObject.kind == "W"'}]}`), req)
	assert.Equal(t, []string{"team/r0"}, result.Rejections)
}

func TestAuthored(t *testing.T) {
	rules := rulesOf(t, `{type: Reject, rejectMessage: '{{ toJson .Target.syntheticRefs.authored }}'}`)
	const spec = `spec: {dnsPolicy: Default, nodeSelector: {a: b}, containers: [{name: a, ports: [{containerPort: 80, protocol: TCP}],
		resources: {limits: {cpu: "1"}, requests: {cpu: "1"}}}, {name: injected}]}`
	const fields = `{operation: Apply, manager: ci, fieldsV1: {"f:metadata": {"f:finalizers": {'v:"f"': {}}},
		"f:spec": {"f:nodeSelector": {}, "f:containers": {
		'k:{"name":"a"}': {".": {}, "f:name": {}, "f:resources": {"f:limits": {"f:cpu": {}}, "f:requests": {}},
			"f:ports": {'k:{"containerPort":80,"protocol":"TCP"}': {".": {}, "f:containerPort": {}}}}}}}}`
	const annotated = `annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"kind":"%s"}'}`
	const projected = `{apiVersion: v1, kind: Pod, metadata: {name: p, finalizers: [f]}, spec: {nodeSelector: {a: b},
		containers: [{name: a, ports: [{containerPort: 80}], resources: {limits: {cpu: "1"}, requests: {}}}]}}`
	for _, c := range []struct{ metadata, manager, want string }{
		{`managedFields: [{operation: Update, fieldsV1: {"f:spec": {}}}]`, "", `null`},
		{fmt.Sprintf(annotated, "Pod"), "", `{kind: Pod}`},
		{fmt.Sprintf(annotated, "Deployment"), "", `null`},
		{`managedFields: [` + fields + `]`, "kubectl-label", projected},
		{fmt.Sprintf(annotated, "Pod") + `, managedFields: [` + fields + `]`, "ci", projected},
	} {
		req := create(t, `{apiVersion: v1, kind: Pod, metadata: {name: p, finalizers: [other, f], `+c.metadata+`}, `+spec+`}`)
		req.FieldManager = c.manager
		result, _ := admit(t, rules, req)
		require.Len(t, result.Outcomes, 1)
		requireSame(t, parse(t, c.want), parse(t, result.Outcomes[0].Reason))
	}
}
