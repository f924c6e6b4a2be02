package webapp

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	nativePolicy = `apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: no-web}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
  validations: [{expression: object.metadata.name != 'web', message: not web}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: no-web}
spec: {policyName: no-web, validationActions: [Deny]}
`
	oddPolicy = "apiVersion: kyverno.io/v1\nkind: ClusterPolicy\nmetadata: {name: \"odd\\u2028a: b\"}\nspec:\n  unheardOf: true\n"
)

func TestAPolicyIsOfferedAndConverted(t *testing.T) {
	rules := "# Mine\n" + labelText + "---\n" + nativePolicy + "---\n" + oddPolicy
	assert.Equal(t, convertPolicies, askText(t, 200, texts{"modRules": rules}).Problems[0].Fix)

	var got conversion
	post(t, convertPath, 200, texts{"modRules": rules}, &got)
	assert.Equal(t, 2, got.Policies)
	require.Len(t, got.LeftOut, 1)
	assert.True(t, strings.HasPrefix(got.Rules, "# "+got.LeftOut[0]+"\n# Mine\n"+labelText), got.Rules)

	run := askText(t, 200, texts{"modRules": got.Rules})
	assert.Empty(t, run.Problems)
	assert.Equal(t, []string{`system/no-web: "not web"`}, run.Rejections)
}

func TestAGatekeeperMutatorIsConverted(t *testing.T) {
	var got conversion
	post(t, convertPath, 200, texts{"modRules": `{apiVersion: mutations.gatekeeper.sh/v1, kind: AssignMetadata, metadata: {name: team}, spec: {
  match: {kinds: [{apiGroups: [''], kinds: [Pod]}]}, location: metadata.labels.team, parameters: {assign: {value: shop}}}}`}, &got)
	assert.Contains(t, askText(t, 200, texts{"modRules": got.Rules}).PatchedText, "team: shop")
}

func TestWhatCannotBeConvertedIsOnItsLine(t *testing.T) {
	for rules, want := range map[string]string{
		oddPolicy: "modRules:5: ClusterPolicy odd",
		labelText: "modRules: no policy found",
		"a: 'b":   "modRules:1: invalid YAML",
		strings.Repeat("---\n"+oddPolicy, maxPolicies+1): "more than 200 policies",
	} {
		var got textReply
		post(t, convertPath, 400, texts{"modRules": rules}, &got)
		assert.Contains(t, got.Error, want)
	}
}
