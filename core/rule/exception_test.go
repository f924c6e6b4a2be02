package rule_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/rule"
	"dragnet/core/yamldoc"
)

func TestMistakesInAnException(t *testing.T) {
	const valid = "rules: [a], reason: r, "
	for spec, want := range map[string]string{
		"reason: r":                        "spec.rules: Required",
		"rules: [a]":                       "spec.reason: Required",
		"rules: [a, a], reason: r":         "spec.rules[1]: Duplicate",
		"rules: ['*'], reason: r":          "with no namespace or wildcard",
		valid + "action: Enforce":          `supported values: "Skip", "Audit", "Warn"`,
		valid + "until: March":             "spec.until: Invalid",
		valid + "mach: []":                 `unknown field; did you mean "match"?`,
		valid + "targetNamespaceRegex: .*": "covers only its own namespace",
		valid + "namespaceSelector: {}":    "covers only its own namespace",

		valid + "match: [{select: '$.a['}]":                 "spec.match[0].select",
		valid + "match: [{select: $.syntheticRefs.secret}]": `the reference "secret" is neither built in`,
		valid + "match: [{select: '$.syntheticRefs[*].a'}]": "must name the reference",
	} {
		object, err := yamldoc.Parse("{metadata: {name: x, namespace: shop}, spec: {" + spec + "}}")
		require.NoError(t, err)
		_, errs := rule.LoadException(object.JSON(), "system", nil)
		assert.ErrorContains(t, errs.ToAggregate(), want, spec)
	}
}
