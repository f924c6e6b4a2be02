package rule_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestMistakesInAGenerateRule(t *testing.T) {
	const constant = "Required value: apiVersion and kind must be written out, with no template action, " +
		"since they decide what is watched and who may write the rule"
	assert.Equal(t, []string{
		`spec.generate[0].object: Required value: the manifest of the object`,
		`spec.generate[1].object: ` + constant,
		`spec.generate[2].object: ` + constant,
		`spec.generate[3].object.kind: Forbidden: a rule cannot generate ModRules, which would have Dragnet as their author`,
		`spec.generate[4].object.metadata.namespace: Forbidden: outside the system namespace, a rule can generate objects only in its own`,
		`spec.generate[5].match[0].select: Required value: a criterion needs a select, such as $.kind, or cel`,
		`spec.generate[5].object.kind: Invalid value: "secret": must be a kind, as in ConfigMap`,
		`spec.rejectMessage: Forbidden: only a Reject rule has this field`,
		`spec.admissionOperations: Forbidden: only a Patch or Reject rule has this field`,
	}, errorsOf(t, `
metadata: {namespace: team}
spec:
  type: Generate
  rejectMessage: never
  admissionOperations: [CREATE]
  match: [{select: $.kind, matchValue: Service}]
  generate:
    - {}
    - object: {apiVersion: v1, kind: '{{ .Target.kind }}'}
    - object: '{{ toJson .Target }}'
    - object: {apiVersion: api.kubemod.io/v1beta1, kind: ModRule}
    - object: {apiVersion: v1, kind: Secret, metadata: {namespace: other}}
    - {object: {apiVersion: v1, kind: secret}, match: [{}]}
`))
	const entry = "generate: [{object: {apiVersion: v1, kind: Secret}}]"
	for spec, want := range map[string]string{
		"type: Generate, match: [{select: $.kind, matchValue: Pod}]": "spec.generate: Required value: " +
			"a Generate rule needs at least one entry",
		"type: Reject, match: [{select: $.kind}], " + entry: "spec.generate: Forbidden: only a Generate rule has this field",
		"type: Generate, match: [{select: $.metadata.name}], " +
			entry: "spec.match: Required value: a Generate rule must name the kinds that it matches, " +
			"as with {select: $.kind, matchValue: Namespace}",
	} {
		assert.Equal(t, []string{want}, errorsOf(t, "spec: {"+spec+"}"))
	}
}
