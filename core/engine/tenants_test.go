package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"dragnet/core/rule"
)

func systemRule(t *testing.T, name, fields string) *rule.Rule {
	return compile(t, system, name, `{targetNamespaceRegex: '.+', `+fields+`}`)
}

func TestTheSystemHasTheLastWord(t *testing.T) {
	const (
		always = `patch: [{op: add, select: '$.spec.containers[*]', path: ./imagePullPolicy, value: Always}]`
		agent  = `patch: [{op: add, path: /spec/containers/-, value: {name: agent}}]`
		prefix = `patch: [{op: add, path: /spec/hostname, value: 'x{{ .Target.spec.hostname | default "" }}'}]`
	)
	for name, c := range map[string]struct{ system, tenant, want string }{
		"a value is undone": {always, `op: add, path: /spec/containers/0/imagePullPolicy, value: Never`,
			`{containers: [{name: a, imagePullPolicy: Always}]}`},
		"a container is added": {always, `op: add, path: /spec/containers/-, value: {name: b}`,
			`{containers: [{name: a, imagePullPolicy: Always}, {name: b, imagePullPolicy: Always}]}`},
		"the object comes to match": {`match: [{select: $.spec.hostPID}], patch: [{op: remove, path: /spec/hostPID}]`,
			`op: add, path: /spec/hostPID, value: true`, `{containers: [{name: a}]}`},
		"an append is not repeated": {agent, `op: add, select: '$.spec.containers[*]', path: ./tty, value: true`,
			`{containers: [{name: a, tty: true}, {name: agent, tty: true}]}`},
		"unless it was taken out": {agent, `op: remove, path: /spec/containers/1`, `{containers: [{name: a}, {name: agent}]}`},
		"nor is a prefix":         {prefix, `op: add, path: /spec/subdomain, value: s`, `{containers: [{name: a}], hostname: x, subdomain: s}`},
		"a value beside an append is undone": {
			`patch: [{op: add, path: /spec/hostPID, value: false}, {op: add, path: /spec/tolerations/-, value: {key: a}}]`,
			`op: add, path: /spec/hostPID, value: true`, `{containers: [{name: a}], hostPID: false, tolerations: [{key: a}]}`},
		"a prefix goes only before what is new": {
			`patch: [{op: add, select: '$.spec.containers[*]', path: ./image, value: 'm/{{ .SelectedItem.image | default "a" }}'}]`,
			`op: add, path: /spec/containers/0, value: {name: b, image: evil}`, `{containers: [{name: b, image: m/evil}, {name: a, image: m/a}]}`},
		"a rule that fails on its own output": {
			`failurePolicy: Fail, patch: [{op: add, path: /spec/hostname, value: '{{ (first .Target.spec.containers).name }}'},
				{op: remove, path: /spec/containers/0/name}]`,
			`op: add, path: /spec/subdomain, value: s`, `{containers: [{}], hostname: a, subdomain: s}`},
		"unless it was overwritten": {prefix, `op: add, path: /spec/hostname, value: own`, `{containers: [{name: a}], hostname: xown}`},
	} {
		for _, tier := range []string{"0", "9"} {
			rules := snapshot(systemRule(t, "s", c.system), compile(t, "team", "t", `{executionTier: `+tier+`, patch: [{`+c.tenant+`}]}`))
			for _, trace := range []bool{false, true} {
				req := create(t, pod(`{containers: [{name: a}]}`))
				req.Trace = trace
				result, patched := admit(t, rules, req)
				assert.Empty(t, result.Rejections, name)
				assert.JSONEq(t, string(parse(t, c.want).JSON()), string(patched.Get("spec").JSON()), "%s, in tier %s", name, tier)
			}
		}
	}
}

func TestAHarmlessRuleOfTheNamespaceChangesNoSystemRulesResult(t *testing.T) {
	system := []*rule.Rule{
		systemRule(t, "a", `patch: [{op: remove, path: /spec/containers/0/args/0}, {op: add, path: /spec/containers/0/args/-, value: info}]`),
		systemRule(t, "b", `executionTier: 1, patch: [{op: replace, select: '$..args[? @ == "info"]', path: ., value: debug}]`),
	}
	req := create(t, pod(`{containers: [{name: a, args: [x, z]}]}`))
	_, alone := admit(t, snapshot(system...), req)
	for _, path := range []string{"/metadata/labels/team", "/spec/containers/0/workingDir"} {
		own := compile(t, "team", "t", `{executionTier: 1, patch: [{op: add, path: `+path+`, value: x}]}`)
		_, patched := admit(t, snapshot(append(system, own)...), req)
		requireSame(t, alone.Get("spec", "containers").At(0).Get("args"), patched.Get("spec", "containers").At(0).Get("args"))
	}
}

func TestASystemRuleWarnsOnce(t *testing.T) {
	rules := snapshot(systemRule(t, "fails", `patch: [{op: replace, path: /nope, value: x}]`),
		systemRule(t, "warns", `action: Warn, patch: [{op: add, path: /spec/hostname, value: x}]`), compile(t, "team", "t", addLabel))
	result, _ := admit(t, rules, create(t, pod(`{}`)))
	assert.Len(t, result.Warnings, 2)
	assert.Len(t, result.Outcomes, 3)
}

func TestSystemOnlyLeavesOutTheRulesOfTheNamespace(t *testing.T) {
	req := create(t, pod(`{}`))
	req.SystemOnly = true
	rules := snapshot(compile(t, "team", "a", addLabel), compile(t, "team", "b", `{type: Reject}`), systemRule(t, "s", `type: Reject`))
	result, _ := admit(t, rules, req)
	assert.Empty(t, result.Patch)
	assert.Equal(t, []string{system + "/s"}, result.Rejections)
}

// queue records who waits.
type queue struct {
	waits []bool
	full  bool
}

func (q *queue) Wait(system bool) bool {
	q.waits = append(q.waits, system)
	return !q.full
}

const (
	runaway    = `failurePolicy: Ignore, patch: [{op: add, path: /spec/hostname, value: '{{ range 3000 }}{{ range 3000 }}{{ end }}{{ end }}'}]`
	lastSystem = `executionTier: 9, failurePolicy: Ignore, patch: [{op: add, path: /spec/subdomain, value: '{{ repeat 100 "x" }}'}]`
)

func TestTheRulesOfANamespaceShareABudgetThatIsNotTheSystems(t *testing.T) {
	rules := []*rule.Rule{systemRule(t, "s", lastSystem)}
	for i := range 20 {
		rules = append(rules, compile(t, "team", fmt.Sprintf("r%02d", i), `{`+runaway+`}`))
	}
	req, q := create(t, pod(`{}`)), &queue{}
	req.Queue = q
	result, patched := admit(t, snapshot(rules...), req)
	assert.Contains(t, result.Warnings[0], "ran out of its budget of steps")
	for _, warning := range result.Warnings[3:] {
		assert.Contains(t, warning, "the rules of the namespace ran out of their shared budget")
	}
	assert.NotNil(t, patched.Get("spec", "subdomain"))
	assert.Equal(t, []bool{false}, q.waits)

	req.Late = func(system bool) bool { return !system }
	_, patched = admit(t, snapshot(rules...), req)
	assert.NotNil(t, patched.Get("spec", "subdomain"), "nor does its time")
}

func TestANamespaceCannotUseUpTheOutputOfTheSystem(t *testing.T) {
	large := func(i int) *rule.Rule {
		return compile(t, "team", fmt.Sprint(i), fmt.Sprintf(`{patch: [{op: add, path: /x%d, value: '{{ repeat 1048550 "x" }}'}]}`, i))
	}
	result, patched := admit(t, snapshot(large(0), large(1), large(2), large(3), systemRule(t, "s", lastSystem)), create(t, pod(`{}`)))
	assert.Empty(t, result.Warnings)
	assert.NotNil(t, patched.Get("spec", "subdomain"))
}

func TestAFullQueueNeverSkipsASystemRule(t *testing.T) {
	req, q := create(t, pod(`{}`)), &queue{full: true}
	req.Queue = q
	ordinary, _ := admit(t, snapshot(systemRule(t, "s", lastSystem), compile(t, "team", "t", addLabel)), req)
	assert.Empty(t, ordinary.Rejections)
	assert.Empty(t, q.waits, "an ordinary request does not wait")

	result, _ := admit(t, snapshot(systemRule(t, "s", runaway), compile(t, "team", "t", `{`+runaway+`}`)), req)
	assert.Len(t, result.Rejections, 1)
	assert.Contains(t, result.Denial(), system+`/s: "could not be evaluated: too many costly requests`)
	assert.Contains(t, result.Warnings[0], "team/t was skipped")
}

func TestARuleThatSaysFailRefusesWhatItCannotPatch(t *testing.T) {
	for _, operation := range []string{
		`op: replace, path: /nope, value: x`, `op: add, path: /spec/hostname, value: '{{ .Target.nope }}'`,
		`op: add, path: /spec/priority, value: text`, `op: add, path: /kind, value: Other`,
	} {
		for policy, refused := range map[string]bool{"failurePolicy: Fail,": true, "failurePolicy: Fail, action: Warn,": false, "": false} {
			result, _ := admit(t, rulesOf(t, `{`+policy+` patch: [{`+operation+`}]}`), create(t, pod(`{}`)))
			assert.Equal(t, refused, strings.Contains(result.Denial(), "could not be applied"), "%s %s", policy, operation)
			assert.Equal(t, !refused, result.Warnings != nil, "%s %s", policy, operation)
		}
	}
}

func TestARuleThatSaysFailRefusesWhatItCannotRead(t *testing.T) {
	const heavy = `$.metadata.labels.weight * 2 > 10`
	for _, fields := range []string{
		`type: Reject, match: [{select: '` + heavy + `'}]`,
		`type: Reject, match: [{select: 'quantity($.metadata.labels.weight) > 5'}]`,
		`type: Reject, forEach: '$.metadata.labels[*]', match: [{select: '@ * 2 > 10'}]`,
		`type: Reject, forEach: '$.metadata.labels[? @ > 5]'`,
		`patch: [{op: add, select: '$.metadata.labels[? @ * 2 > 10]', path: /spec/hostname, value: x}]`,
		`exceptions: [{reason: x, match: [{select: '` + heavy + `'}]}], patch: [{op: remove, path: /x}]`,
	} {
		refused := func(policy, labels string) bool {
			// Two rules, so that the index is asked.
			rules := rulesOf(t, `{`+policy+fields+`}`, `{`+policy+fields+`}`)
			result, _ := admit(t, rules, create(t, `{kind: A, metadata: {labels: {`+labels+`}}}`))
			return result.Rejections != nil
		}
		assert.True(t, refused("failurePolicy: Fail, ", "weight: heavy"), fields)
		assert.False(t, refused("failurePolicy: Fail, ", "weight: '1'"), fields)
		assert.False(t, refused("failurePolicy: Fail, ", ""), "a missing value leaves no doubt: %s", fields)
		assert.False(t, refused("", "weight: heavy"), fields)
	}
}

func TestAnOperandThatSurelyDecidesRemovesADoubtInEitherOrder(t *testing.T) {
	for _, text := range []string{`$.port < 1024 && $.udp`, `$.udp && $.port < 1024`} {
		rules := rulesOf(t, `{type: Reject, failurePolicy: Fail, match: [{select: '`+text+`'}]}`)
		result, _ := admit(t, rules, create(t, `{kind: A, port: http}`))
		assert.Empty(t, result.Rejections, text)
	}
}
