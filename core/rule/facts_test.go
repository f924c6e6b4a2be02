package rule_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFacts(t *testing.T) {
	facts := load(t, `{type: Patch,
		match: [{select: '$.spec.containers[*].image'}, {cel: 'oldObject.spec.replicas > 1 && namespaceObject.metadata.name != ""'}],
		patch: [{op: add, path: /metadata/labels/a, value: '{{ .Target.metadata.name }}'}]}`).Facts
	assert.Equal(t, [][]string{
		{"metadata", "name"}, {"spec", "containers"},
		{"syntheticRefs", "namespace", "metadata", "name"}, {"syntheticRefs", "oldObject", "spec", "replicas"},
	}, facts.Reads)
	assert.ElementsMatch(t, []string{"namespace", "oldObject"}, facts.Refs)
	assert.True(t, facts.MayWrite("metadata"))
	assert.False(t, facts.MayWrite("metadata", "annotations"))
	assert.False(t, facts.ReadsUser() || facts.Clock || facts.Random)
}

func TestFactsOnTheUserTheClockAndRandomValues(t *testing.T) {
	for fields, want := range map[string][3]bool{
		`match: [{cel: '"ops" in request.userInfo.groups'}]`:                                   {true, false, false},
		`match: [{cel: 'request.operation == "userInfo"'}]`:                                    {false, false, false},
		`match: [{select: '$.syntheticRefs["req" + $.a].userInfo'}]`:                           {true, false, false},
		`match: [{select: '$.syntheticRefs["namespace", "oldObject"].userInfo'}]`:              {false, false, false},
		`match: [{select: '$.syntheticRefs["namespace", "request"].userInfo'}]`:                {true, false, false},
		`match: [{select: '$.syntheticRefs["namespace", $.a].userInfo'}]`:                      {true, false, false},
		`forEach: $.a, rejectMessage: '{{ toJson .Target.syntheticRefs.request }}'`:            {true, false, false},
		`forEach: $.a, rejectMessage: '{{ now }}'`:                                             {false, true, false},
		`forEach: $.a, exceptions: [{match: [{select: $.b}], reason: r, until: '2030-01-01'}]`: {false, true, false},
		`forEach: $.a, refs: [{as: c, apiVersion: v1, kind: Pod, name: '{{ uuidv4 }}'}]`:       {false, false, true},
	} {
		facts := load(t, reject+fields+`}`).Facts
		assert.Equal(t, want, [3]bool{facts.ReadsUser(), facts.Clock, facts.Random}, fields)
	}
}
