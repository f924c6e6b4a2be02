package cluster

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOneAnswerListsEveryError(t *testing.T) {
	t.Parallel()
	const spec = `type: Mend, colour: red, executionTier: 40000, admissionOperations: [READ],
		match: [{select: '$.[', matchValu: x}, {select: $.kind, matchRegex: '('}]`
	paths := []string{
		"spec.type", "spec.colour", "spec.executionTier", "spec.admissionOperations[0]",
		"spec.match[0].select", "spec.match[0].matchValu", "spec.match[1].matchRegex",
	}
	for command, namespace := range map[string]string{
		"apply":                   "default",
		"apply --server-side":     system,
		"create --validate=false": "kube-system",
	} {
		_, err := try(modRule(namespace, "invalid", spec), command+" -f -")
		require.ErrorContains(t, err, `The ModRule "invalid" is invalid`, command)
		for _, path := range paths {
			assert.Contains(t, err.Error(), path+":", command)
		}
	}
}

func TestTheSchemaDoesNotAnswerFirst(t *testing.T) {
	t.Parallel()
	_, err := try(modRule("default", "invalid", `type: Patch, match: [{matchValue: 5}, {select: $.kind, matchRegex: '('}],
		patch: [{op: add, path: /a, valeu: x}]`), "apply -f -")
	for _, path := range []string{"spec.match[0].select", "spec.match[0].matchValue", "spec.match[1].matchRegex", "spec.patch[0].valeu"} {
		assert.ErrorContains(t, err, path+":")
	}
}

func TestARuleMayHaveAGeneratedName(t *testing.T) {
	t.Parallel()
	file := strings.Replace(modRule(newNamespace(t), "rule-", labelling("probe", "x")), " name: rule-", " generateName: rule-", 1)
	assert.Regexp(t, `/rule-\w{5} created`, pipe(t, file, "create -f -"))
}

func TestExplainAndColumns(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	applyRule(t, ns, "label", "executionTier: 3, "+labelling("probe", "x"))
	assert.Regexp(t, `^NAME +TYPE +ACTION +TIER +READY +REASON +VIOLATIONS +MATCHED +FAILED +AGE\nlabel +Patch +3 +True +Active +(\d+ +)?\w+$`,
		kubectl(t, "get modrules -n "+ns))

	explained := kubectl(t, "explain modrule.spec.match")
	assert.Regexp(t, `select\s+<string>\s+Select is an expression`, explained)
	assert.NotContains(t, explained, "<no description>")
}
