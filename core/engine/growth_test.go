package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"dragnet/core/engine"
)

func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestAnOldViolationMayNotGrow(t *testing.T) {
	const privileged = `cel: 'object.spec.containers.exists(c, c.?privileged.orValue(false))'`
	const badKey = `cel: 'object.spec.data.exists(key, key.startsWith("bad"))'`
	keys := func(count int) string { return numbered("k%d: x, ", count) }
	containers := func(count int) string { return numbered("{name: c%d}, ", count) }
	for i, c := range []struct {
		criterion, stored, requested string
		grows                        bool
	}{
		{`select: '$.spec.replicas > 3'`, `replicas: 4`, `replicas: 400`, true},
		{`select: '$.spec.replicas > 3'`, `replicas: 400`, `replicas: 4`, false},
		{`select: '$.spec.replicas > 3'`, `replicas: 4`, `replicas: 4, other: 9`, false},
		{`cel: 'object.spec.replicas >= 3', negate: true`, `replicas: 2`, `replicas: 1`, true},
		{`cel: 'object.spec.replicas >= 3', negate: true`, `replicas: 1`, `replicas: 2`, false},
		{`select: '$.spec.size > "1Gi"'`, `size: 2Gi`, `size: 1Ti`, true},
		{`select: '$.spec.size > "1Gi"'`, `size: 2Gi`, `size: 1500Mi`, false},
		{`select: $.spec.type, matchValues: [NodePort, LoadBalancer]`, `type: NodePort`, `type: LoadBalancer`, true},
		{`select: '$.spec.hostPID == true || $.spec.hostIPC == true'`, `hostPID: true`, `hostPID: true, hostIPC: true`, true},
		{`select: '$.spec.hostPID == true || $.spec.hostIPC == true'`, `hostPID: true, hostIPC: true`, `hostPID: true`, false},
		{`select: 'length($.spec.ports) > 1'`, `ports: [1, 2]`, `ports: [1, 2, 3]`, true},
		{`select: 'length($.spec.ports) > 1'`, `ports: [1, 2, 3]`, `ports: [1, 2]`, false},
		{`select: 'length($.spec.data) > 1'`, `data: {a: x, b: x, c: x}`, `data: {a: x, b: x, c: x, d: x}`, true},
		{`cel: 'object.spec.data.size() > 1'`, `data: {a: x, b: x, c: x}`, `data: {a: z, b: x, d: x}`, false},
		{`select: 'length($.spec.text) > 2'`, `text: abc`, `text: abcd`, true},
		{`select: 'length($.spec.text) > 2'`, `text: abcd`, `text: xyz`, false},
		{`select: '$.spec.a || $.spec.b || $.spec.c'`, `a: true, b: true`, `a: true, b: true, c: true`, true},
		{`select: '$.spec.a || $.spec.b && !$.spec.safe'`, `a: true, safe: true`, `a: true, safe: true, b: true`, false},
		{badKey, `data: {bad1: x, bad2: x}`, `data: {bad1: x, bad2: x, bad3: x}`, true},
		{badKey, `data: {bad1: x, bad2: x}`, `data: {bad1: z, bad2: x, fine: x}`, false},
		{badKey, `data: {` + keys(300) + `bad1: x}`, `data: {` + keys(300) + `bad1: x, bad2: x}`, true},
		{badKey, `data: {` + keys(100) + `bad1: x}`, `data: {` + keys(100) + `bad1: x, fine: x}`, false},
		{badKey, `data: {` + keys(5000) + `bad1: x}`, `data: {` + keys(5000) + `bad1: x, bad2: x}`, true},
		{badKey, `data: {` + keys(5000) + `bad1: x}`, `data: {` + keys(5000) + `bad1: x}, other: 1`, false},
		{privileged, `containers: [` + containers(300) + `{name: a, privileged: true}]`,
			`containers: [` + containers(300) + `{name: a, privileged: true}, {name: b, privileged: true}]`, true},
		{privileged, `containers: [` + containers(300) + `{name: a, privileged: true}]`,
			`containers: [{name: b}, ` + containers(300) + `{name: a, privileged: true}]`, false},
		{privileged, `containers: [{name: a, privileged: true}]`, `containers: [{name: a, privileged: true}, {name: b, privileged: true}]`, true},
		{privileged, `containers: [{name: a, privileged: true}]`, `containers: [{name: b}, {name: a, privileged: true, image: new}]`, false},
	} {
		rules := rulesOf(t, `{type: Reject, allowExisting: true, match: [{`+c.criterion+`}]}`)
		result, _ := admit(t, rules, update(t, `{kind: A, spec: {`+c.stored+`}}`, `{kind: A, spec: {`+c.requested+`}}`))
		assert.Equal(t, map[bool]engine.Status{true: engine.Rejected, false: engine.Exempt}[c.grows], result.Outcomes[0].Status,
			"%d: %s: %.80s", i, c.criterion, c.requested)
	}

	warning := rulesOf(t, `{type: Reject, action: Warn, allowExisting: true, match: [{select: $.bad}]}`)
	result, _ := admit(t, warning, update(t, `{kind: A, bad: 1}`, `{kind: A, bad: 1, other: 1}`))
	assert.Len(t, result.Warnings, 1, "under Warn, an old violation warns")
}

func TestAChangeThatIsTooLargeToCompareIsRefused(t *testing.T) {
	rules := rulesOf(t, `{type: Reject, allowExisting: true, match: [{select: 'length($..[? @ == "bad"]) > 0'}]}`)
	object := func(more string) string { return `{kind: A, data: {` + numbered("k%d: x, ", 5000) + more + `}}` }
	result, _ := admit(t, rules, update(t, object("a: bad"), object("a: bad")))
	assert.Empty(t, result.Denial(), "an unchanged object applies again")
	result, _ = admit(t, rules, update(t, object("a: bad"), object("a: bad, b: fine")))
	assert.NotEmpty(t, result.Denial())
	assert.Equal(t, []string{"ModRule team/r0 cannot tell whether so large a change makes the old violation worse"}, result.Warnings)
}
