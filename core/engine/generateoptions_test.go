package engine_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"dragnet/core/doc"
	"dragnet/core/engine"
)

const generatingService = `{apiVersion: v1, kind: Service, metadata: {name: web, creationTimestamp: '2020-01-01T00:00:00Z'},
	spec: {selector: {app: web}, externalName: '{"app": "other"}',
		ports: [{name: http, port: 80}, {name: dns, port: 53}, {name: ssh, port: 22}]}}`

func generateForService(t *testing.T, fields string) *engine.Result {
	req := create(t, generatingService)
	req.Generate = true
	result, _ := admit(t, rulesOf(t, `{type: Generate, resources: [services], `+fields+`}`), req)
	return result
}

func TestGenerateForEach(t *testing.T) {
	result := generateForService(t, `forEach: '$.spec.ports[*]', match: [{select: '@.port > 22'}], generate: [
		{match: [{select: '@.name', matchValue: dns, negate: true}],
		 object: {apiVersion: v1, kind: ConfigMap, metadata: {name: '{{ .SelectedItem.name }}'}}},
		{object: {apiVersion: v1, kind: ConfigMap, metadata: {name: all}, data: {'{{ .SelectedItem.name }}': '{{ .#0 }}'}}}]`)
	requireSame(t, parse(t, `[{apiVersion: v1, kind: ConfigMap, metadata: {name: http, namespace: team}},
		{apiVersion: v1, kind: ConfigMap, metadata: {name: all, namespace: team}, data: {http: '0', dns: '1'}}]`),
		doc.NewList(result.Generated...))
}

func TestValuesAreCopiedWhole(t *testing.T) {
	copied := func(fields string) *engine.Result {
		return generateForService(t, `generate: [{object: {apiVersion: v1, kind: Service, metadata: {name: c}, `+fields+`}}]`)
	}
	for spec, want := range map[string]string{
		`{selector: '{{ .Target.spec.selector }}'}`:                       `{selector: {app: web}}`,
		`{selector: '{{ .Target.spec.selector | toJson }}'}`:              `{selector: {app: web}}`,
		`{selector: '{{- toYaml .Target.spec.selector -}}'}`:              `{selector: {app: web}}`,
		`{ports: [{port: '{{ (index .Target.spec.ports 0).port }}'}]}`:    `{ports: [{port: 80}]}`,
		`{externalName: '{{ toJson .Target.spec.selector }}'}`:            `{externalName: '{"app":"web"}'}`,
		`{unknown: '{{ .Target.spec.selector }}', text: '{{ len "a" }}'}`: `{unknown: {app: web}, text: '1'}`,
	} {
		result := copied("spec: " + spec)
		if assert.Len(t, result.Generated, 1, "%s: %v", spec, result.Warnings) {
			requireSame(t, parse(t, want), result.Generated[0].Get("spec"))
		}
	}
	assert.Contains(t, copied(`spec: {selector: '{{ .Target.spec.externalName }}'}`).Warnings[0], "takes a map", "text stays text")
	assert.Equal(t, engine.Failed, copied(`spec: {selector: '{{ .Target.spec.nope }}'}`).Outcomes[0].Status)
}

func TestGenerateOnlyForNewObjects(t *testing.T) {
	for created, want := range map[int]engine.Status{2019: engine.Generated, 2020: engine.Generated, 2021: engine.Exempt} {
		r := compile(t, "team", "r", `{type: Generate, resources: [services], generateOptions: {existing: false},
			generate: [{object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c}}}]}`)
		r.Created = time.Date(created, 1, 1, 0, 0, 0, 0, time.UTC)
		req := create(t, generatingService)
		req.Generate = true
		result, _ := admit(t, snapshot(r), req)
		assert.Equal(t, want, result.Outcomes[0].Status, created)
	}
}

func TestGenerateForAnOlderObjectOnceItIsUpdated(t *testing.T) {
	r := compile(t, "team", "r", `{type: Generate, resources: [services], generateOptions: {existing: false, existingOnUpdate: true},
		generate: [{object: {apiVersion: v1, kind: ConfigMap, metadata: {name: c}}}]}`)
	r.Created = time.Date(2021, 1, 1, 0, 0, 0, 0, time.UTC)
	for managedFields, want := range map[string]engine.Status{
		`[]`: engine.Exempt,
		`[{time: "2020-06-01T00:00:00Z"}, {time: "2022-01-01T00:00:00Z", subresource: status}]`: engine.Exempt,
		`[{time: "2022-01-01T00:00:00Z"}, {time: "2020-06-01T00:00:00Z"}]`:                      engine.Generated,
	} {
		req := create(t, generatingService)
		req.Generate, req.Object = true, req.Object.WithPath([]string{"metadata", "managedFields"}, parse(t, managedFields))
		result, _ := admit(t, snapshot(r), req)
		assert.Equal(t, want, result.Outcomes[0].Status, managedFields)
	}
}
