package lint_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/lint"
	"dragnet/core/rule"
)

func onPods(t *testing.T, criterion string) *rule.Rule {
	return compile(t, "r", fmt.Appendf(nil, "{kinds: [Pod], match: [{%s}]}", criterion))
}

func TestASelectThatCanNeverHoldIsRefused(t *testing.T) {
	for criterion, want := range map[string]string{
		`select: '$.spec.containers[*].securityContext.privileged == true'`:                    "a list never equals a boolean",
		`select: '"app" != $..name'`:                                                           "a string never equals a list",
		`select: '$.spec.hostPID || $.spec.containers[*].name == "a"'`:                         "a list never equals a string",
		`select: '$.spec.containers[? @.securityContext.capabilities.add == "NET_RAW"]'`:       "a list never equals a string",
		`select: '$.syntheticRefs.request.userInfo.groups == "admins"'`:                        "a list never equals a string",
		`select: '$.metadata.labels == "a"'`:                                                   "a map never equals a string",
		`select: '$.metadata.labels.canary == true'`:                                           "a string never equals a boolean",
		`select: '$.spec.hostNetwork == "true"'`:                                               "a boolean never equals a string",
		`select: '$.spec.priority == "high"'`:                                                  "a number never equals a string",
		`select: '$.spec.containers[*].ports[*].hostPort > 0'`:                                 "> does not apply to a list and a number",
		`select: '$.spec.containers[? @.resources.limits.memory >= "1GB"]'`:                    "no quantity such as",
		`select: '$.spec.containers[? quantity(@.resources.limits.memory) < quantity("1GB")]'`: "a function yields undefined",
		`select: '$.spec.containers[*].resources.limits.cpu * 2 > 1'`:                          "* does not apply to a list and a number",
		`select: 'imageTag($.spec.containers[*].image) == "latest"'`:                           "imageTag does not apply to a list",
		`select: 'length($.spec.priority) > 0'`:                                                "length does not apply to a number",

		`select: '$.spec.containers[*].name in ["a", "b"]'`: "a list is never in a list of which each item is a string",
		`select: '"app" in $.spec.containers'`:              "a string is never in a list of which each item is a map",
		`select: '$.metadata.labels.build in [1, 2]'`:       "a string is never in a list of which each item is a number",

		`select: '"app" in $.metadata.labels'`:                                           "in takes a list on its right, not a map",
		`select: '$.spec.containers[*].image =~ "^docker"'`:                              "a list is the text [a b] to a pattern",
		`select: '$.spec.containers[*].image !~ ":(latest|main)$"'`:                      "a list is the text [a b] to a pattern",
		`select: 'isUndefined($.spec.containers[*].livenessProbe)'`:                      "a list of results is always defined",
		`select: 'isDefined($.spec.containers[*].livenessProbe)', negate: true`:          "a list of results is always defined",
		`select: '$.metadata.name == "a" && $.spec.hostPID && $.metadata.name in ["b"]'`: "$.metadata.name cannot have two values",
		`select: '$.spec.containers[*].ports[? @.hostPort < 80 && 443 < @.hostPort]'`:    "no value of @.hostPort is within both bounds",
		`select: '$.spec.overhead.memory >= "1Gi" && $.spec.overhead.memory < "1024Mi"'`: "is within both bounds",
		`select: '"$.kind" == "Pod"'`:                                                    "the select can never hold",
		`select: '$.spec.containers[*].args', matchValue: --debug`:                       "end the path with [*]",
		`select: '$.spec.containers', matchValues: [a, b]`:                               "each result is a map",
		`select: '$.spec.containers[*].args', matchRegex: ^--`:                           "matchRegex never matches",
		`select: '$.kind == "Pod"', matchValue: Pod`:                                     "each result is a boolean",
	} {
		refusals := lint.Refusals(onPods(t, criterion))
		if assert.Len(t, refusals, 1, criterion) {
			assert.Equal(t, "spec.match[0].select", refusals[0].Field)
			assert.Contains(t, refusals[0].Detail, want, criterion)
		}
	}
}

func TestASelectThatCanHoldIsLeftAlone(t *testing.T) {
	for _, criterion := range []string{
		`select: 'false'`,
		`select: 'true', negate: true`,
		`select: '$.spec.containers[*].securityContext.privileged'`,
		`select: '!$.spec.containers[? @.stdin] && $.spec.containers[*].tty'`,
		`select: '$.spec.containers[*].name == ["a"] || $.spec.containers[*].tty == []'`,
		`select: '$.spec.containers[? @.resources.limits.cpu > 4 || @.resources.limits.memory <= "1Gi" || @.resources.limits.cpu == 0.5]'`,
		`select: '$.metadata.labels.build == 12 && $.metadata.labels.build == "12" && $.spec.priority == "5"'`,
		`select: '$.metadata.name == "a" || $.metadata.name == "b"'`,
		`select: '!($.metadata.name in []) && "a" in $.spec.containers[*].name'`,
		`select: '$.spec.containers[*].image =~ "latest" && $.spec.containers[*].name =~ "^.a.$" && $.spec.containers[0].args =~ "^$"'`,
		`select: 'date($.metadata.creationTimestamp) < "2025" && $.metadata.name < "x"'`,
		`select: '($.spec.hostPID ? $.spec.containers[*].name : "a") == "a"'`,
		`select: '$.spec.priority >= 5 && 5 >= $.spec.priority && $.spec.activeDeadlineSeconds < 2 && $.spec.priority != 1'`,
		`select: 'inCIDR($.status.podIP, $.status.hostIPs[*].ip)'`,
		`select: '$.spec.containers[*].args', matchValue: '[--debug]'`,
		`select: '$.spec.containers[0].args', matchValue: --debug`,
		`select: '$.spec.hostPID', matchValue: 'false'`,
		`select: '$.spec.priority', matchValues: [high, '5']`,
	} {
		assert.Empty(t, lint.Among(onPods(t, criterion), installed(), time.Now()), criterion)
	}
}

func TestAUselessPartOfASelectThatCanHoldIsAWarning(t *testing.T) {
	r := onPods(t, `select: '$.spec.hostPID == true || $.spec.hostPID == "true"'`)
	assert.Empty(t, lint.Refusals(r))
	findings := lint.Among(r, installed(), time.Now())
	require.Len(t, findings, 1)
	assert.Equal(t, lint.Warning, findings[0].Severity)
	assert.Equal(t, len(`$.spec.hostPID == true || `), findings[0].Mark.Offset)
}
