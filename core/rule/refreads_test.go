package rule_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/core/rule"
	"dragnet/core/yamldoc"
)

func loadReject(t *testing.T, spec string) (*rule.Rule, field.ErrorList) {
	modRule, err := yamldoc.Parse("{metadata: {namespace: shop, name: r}, spec: {type: Reject, " + spec + "}}")
	require.NoError(t, err)
	return rule.Load(modRule.JSON(), "system", nil)
}

func selecting(source string) string { return fmt.Sprintf("match: [{select: %q}]", source) }

func saying(message string) string {
	return fmt.Sprintf("match: [{select: $.a}], rejectMessage: %q", message)
}

func TestWhatIsReadOfTheObjectsOfALookup(t *testing.T) {
	const whole, named = "(whole)", ", name: x"
	for _, c := range []struct{ ref, spec, want string }{
		{named, selecting(`$.syntheticRefs.it`), ""},
		{named, selecting(`isUndefined($.syntheticRefs.it) || $.syntheticRefs.it.spec.a > 1`), "spec.a"},
		{named, selecting(`$.syntheticRefs.it.spec.containers[*].image`), "spec.containers"},
		{named, selecting(`$.syntheticRefs.it.data[$.a]`), "data"},
		{named, selecting(`$.syntheticRefs.it..image`), whole},
		{named, selecting(`$.syntheticRefs.it[? @.a]`), whole},
		{named, selecting(`$.syntheticRefs.it == $.a`), whole},
		{named, selecting(`$.syntheticRefs[$.a].spec`), whole},
		{named, selecting(`$[$.a].it.spec`), whole},
		{named, selecting(`$.syntheticRefs..spec`), whole},
		{named, "match: [{select: $.syntheticRefs.it, matchRegex: x}]", whole},
		{named, saying(`{{ .Target.syntheticRefs.it.data.a }}`), "data.a"},
		{named, saying(`{{ with .Target.syntheticRefs.it }}{{ .data.a }}{{ end }}`), whole},
		{named, saying(`{{ $t := .Target }}{{ $t.syntheticRefs.it.data }}`), whole},
		{named, selecting(`$.syntheticRefs.it`) + ", rejectMessage: '{{ .Target.syntheticRefs.it }}'", whole},
		{"", selecting(`$.syntheticRefs.it[? @.spec.a == $.a]`), "spec.a"},
		{"", selecting(`$.a in $.syntheticRefs.it[? @.spec.a].spec.rules[*].host`), "spec.a spec.rules"},
		{"", selecting(`$.syntheticRefs["it", "params"][0].spec.a`), "spec.a"},
		{"", selecting(`$.syntheticRefs.it[? @ == $.a]`), whole},
		{"", selecting(`$.syntheticRefs.it..a`), whole},
		{"", selecting(`$.syntheticRefs.it[$.a].spec.a`), "spec.a"},
		{"", "forEach: '$.syntheticRefs.it[*].spec', match: [{select: '@.a'}]", "spec"},
		{"", "forEach: $.syntheticRefs.it, match: [{select: '@.a'}]", whole},
		{"", saying(`{{ range .Target.syntheticRefs.it }}{{ .a }}{{ end }}`), whole},
		{", selector: a=b", selecting(`$.syntheticRefs.it`), "metadata.labels"},
		{", where: {field: '@.spec.rules[*].host', in: $.a}", selecting(`isNotEmpty($.syntheticRefs.it)`), "spec.rules"},
	} {
		r, errs := loadReject(t, "refs: [{as: it, apiVersion: v1, kind: Pod"+c.ref+"}], "+c.spec)
		require.Empty(t, errs, c.spec)
		var paths []string
		for _, path := range r.Lookups[0].Reads {
			if len(path) == 0 {
				paths = []string{whole}
				break
			}
			paths = append(paths, strings.Join(path, "."))
		}
		want := append(strings.Fields(c.want), "apiVersion", "kind", "metadata.name", "metadata.namespace")
		if c.want == whole {
			want = []string{whole}
		}
		assert.ElementsMatch(t, want, paths, c.spec)
	}
}

func TestWhetherARuleReadsMoreOfANodeThanItsNameAndLabels(t *testing.T) {
	for spec, want := range map[string]bool{
		selecting(`$.syntheticRefs.node`):                                           false,
		selecting(`isDefined($.syntheticRefs.node)`):                                false,
		selecting(`$.syntheticRefs.node.metadata.labels[$.a] == "x"`):               false,
		selecting(`$.syntheticRefs["podSpec", "params"].a`):                         false,
		selecting(`$..annotations`):                                                 false,
		saying(`{{ index .Target.syntheticRefs.node.metadata.labels "zone" }}`):     false,
		saying(`{{ .Target.syntheticRefs.node.metadata.name }}`):                    false,
		saying(`{{ toJson .Target }}`):                                              false,
		selecting(`$.syntheticRefs.node.spec.taints`):                               true,
		selecting(`$.syntheticRefs.node.metadata["name", "annotations"]`):           true,
		selecting(`$.syntheticRefs.node[? @.providerID]`):                           true,
		selecting(`$.syntheticRefs[*].status`):                                      true,
		selecting(`$["syntheticRefs", "a"].node.spec`):                              true,
		selecting(`$[$.a].node.spec`):                                               true,
		selecting(`$.a[? $.syntheticRefs.node.status.addresses]`):                   true,
		"match: [{select: $.syntheticRefs.node, matchRegex: private}]":              true,
		"forEach: $.syntheticRefs.node, match: [{select: '@.spec'}]":                true,
		saying(`{{ toJson .Target.syntheticRefs.node.metadata }}`):                  true,
		saying(`{{ index .Target "syntheticRefs" "node" }}`):                        true,
		saying(`{{ with .Target.syntheticRefs }}{{ .node.spec }}{{ end }}`):         true,
		saying(`{{ toJson . }}{{/* syntheticRefs */}}`):                             true,
		selecting("$.a") + ", refs: [" + lookupBy("name: '{{ "+nodeID+" }}'") + "]": true,
		selecting("$.a") + ", refs: [" + lookupBy(whereNodeID) + "]":                true,
	} {
		r, errs := loadReject(t, spec)
		require.Empty(t, errs, spec)
		assert.Equal(t, want, r.Facts.NodeDetails, spec)
	}
}

const (
	nodeID      = ".Target.syntheticRefs.node.spec.providerID"
	whereNodeID = "where: {field: '@.a', in: $.syntheticRefs.node.spec.providerID}"
)

func lookupBy(fields string) string { return "{as: it, apiVersion: v1, kind: Pod, " + fields + "}" }

func TestMistakesInWhere(t *testing.T) {
	const notAPath = "must be a path of keys and wildcards from @"
	for fields, want := range map[string]string{
		"where: {field: '@.a'}":                            "spec.refs[0].where: Required value: field and in",
		"where: {field: $.a, in: $.a}":                     notAPath,
		"where: {field: '@..a', in: $.a}":                  notAPath,
		"where: {field: '@.a[? @.b]', in: $.a}":            notAPath,
		"where: {field: '@.a[$.b]', in: $.a}":              notAPath,
		"where: {field: '@.a', in: '@.a'}":                 "write $ for the object",
		"where: {field: '@.a', in: $.syntheticRefs.it}":    "a lookup can read only those before it",
		"where: {field: '@.a', in: $.a, compareAs: Hosts}": `supported values: "Text", "Host"`,
		"where: {field: '@.a', in: $.a}, name: x":          "a lookup has a name or where, not both",
	} {
		_, errs := loadReject(t, selecting("$.a")+", refs: ["+lookupBy(fields)+"]")
		assert.ErrorContains(t, errs.ToAggregate(), want, fields)
	}
}
