package engine_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube/guard"
)

// runaways are rules that would take minutes, or all memory, on runawayObject.
func runaways() map[string]string {
	rules := map[string]string{}
	for name, value := range map[string]string{
		"range":          `{{ range 9000000000000 }}{{ end }}`,
		"nested range":   `{{ range 3000 }}{{ range 3000 }}{{ range 3000 }}{{ end }}{{ end }}{{ end }}`,
		"range calls":    `{{ range 100 }}{{ range 1000 }}{{ $_ := add 1 2 | toString | upper }}{{ end }}{{ end }}`,
		"range break":    `{{ range 50000 }}{{ range $.Target.wide }}{{ break }}{{ end }}{{ end }}`,
		"recursion":      `{{ define "a" }}{{ template "a" }}{{ template "a" }}{{ end }}{{ template "a" }}`,
		"repeat":         `{{ repeat 9000000000000 "x" }}`,
		"doubling":       `{{ $s := "x" }}{{ range 99 }}{{ $s = cat $s $s }}{{ end }}`,
		"shared lists":   `{{ $l := list 1 }}{{ range 99 }}{{ $l = list $l $l }}{{ end }}{{ toJson $l }}`,
		"shared keys":    `{{ $l := list 1 }}{{ range 99 }}{{ $l = list $l $l }}{{ end }}{{ dict $l 1 }}`,
		"self-merge":     `{{ $d := dict "a" 1 }}{{ range $i := 99 }}{{ $_ := set $d (toString $i) $d }}{{ end }}`,
		"until":          `{{ until 9000000000 }}`,
		"overflow":       `{{ untilStep 9223372036854775806 9223372036854775807 2 }}`,
		"indent":         `{{ indent 900000000000 "x" | len }}`,
		"layout":         `a: {{ nindent 900000000000 "x" }}`,
		"printf":         `{{ printf (repeat 1000 "%999999[1]d") 1 }}`,
		"replace":        `{{ replace "a" .Target.text .Target.text }}`,
		"regex replace":  `{{ regexReplaceAll "a" .Target.text .Target.text }}`,
		"regex rescan":   `{{ regexFindAll "a.*b|a" .Target.text -1 }}`,
		"regex compile":  `{{ range $i := 9000 }}{{ regexMatch (printf "[a-z]{900}%d" $i) "" }}{{ end }}`,
		"uniq":           `{{ uniq (until 90000) }}`,
		"rsa":            `{{ genPrivateKey "rsa" }}`,
		"ecdsa":          `{{ range 9000 }}{{ $_ := genPrivateKey "ecdsa" }}{{ end }}`,
		"certificate":    `{{ genCA "x" 1 }}`,
		"bcrypt":         `{{ range 99 }}{{ bcrypt "x" }}{{ end }}`,
		"random":         `{{ range 9000 }}{{ $_ := randAlpha 1000 }}{{ end }}`,
		"toYaml":         `{{ range 9000 }}{{ $_ := toYaml $.Target.wide }}{{ end }}`,
		"deepCopy":       `{{ range 9000 }}{{ $_ := deepCopy $.Target.wide }}{{ end }}`,
		"toJson":         `{{ range 9000 }}{{ $_ := toJson $.Target.wide }}{{ end }}`,
		"fromJson":       `{{ $j := toJson .Target.wide }}{{ range 9000 }}{{ $_ := fromJson $j }}{{ end }}`,
		"fromYaml":       `{{ $j := toJson .Target.wide }}{{ range 9000 }}{{ $_ := fromYaml $j }}{{ end }}`,
		"keys":           `{{ range 9000 }}{{ $_ := keys $.Target.wide }}{{ end }}`,
		"case":           `{{ range 9000 }}{{ $_ := swapcase $.Target.text }}{{ end }}`,
		"hash":           `{{ range 9000 }}{{ $_ := sha512sum $.Target.text }}{{ end }}`,
		"split":          `{{ range 9000 }}{{ $_ := splitList "" $.Target.text }}{{ end }}`,
		"index":          `{{ range 9000 }}{{ $_ := index $.Target.wide $.Target.text }}{{ end }}{{ range 900000 }}{{ end }}`,
		"printed output": `{{ range 9000 }}{{ $.Target.text }}{{ end }}`,
		"written output": "{{ range 20000 }}" + strings.Repeat("- a\n", 500) + "{{ end }}",
	} {
		rules[name] = fmt.Sprintf(`{patch: [{op: add, path: /out, value: %q}]}`, value)
	}
	for name, source := range map[string]string{
		"descent":         `$..*..*..*..*..*..*`,
		"filters":         `$.wide[? $.wide[? $.wide[? @ > 0]]]`,
		"descent filters": `$..[? $..[? $..x]]`,
		"unions":          `$.deep` + strings.Repeat(`["a","a","a","a"]`, 30),
		"regex":           `$.wide[? $.text =~ "(a|aa)+[bc]"]`,
		"dynamic regex":   `$.wide[? "x" =~ "[a-z]{900}" + @]`,
		"joins":           `$.wide[? $.text + $.text == @]`,
		"equal":           `$.wide[? $.wide == $.wide && $.wide =~ "x"]`,
		"arithmetic":      `$.wide[? $.wide[? @ / 3 * 7 - 1 < 0]]`,
	} {
		rules[name] = fmt.Sprintf(`{match: [{select: %q}], patch: [{op: add, path: /out, value: x}]}`, source)
	}
	for name, expression := range map[string]string{
		"loops":    `object.wide.all(a, object.wide.all(b, object.wide.all(c, true)))`,
		"replace":  `object.text.replace("", object.text) == ""`,
		"range":    `lists.range(9000000000).size() == 0`,
		"regex":    `object.wide.all(k, !object.text.matches("(a|aa)+[bc]"))`,
		"doubling": `[object.text]` + strings.Repeat(`.map(s, s + s)`, 30) + ` == []`,
		"sharing":  `[[1]]` + strings.Repeat(`.map(l, dyn(l) + dyn(l))`, 40) + `[0].sum() == 0`,
		"distinct": `lists.range(90000).distinct() == []`,
		"split":    `object.wide.all(k, object.text.split("").size() > 0)`,
		"equal":    `object.wide.all(k, object.wide == object.wide)`,
		"quantity": `isQuantity("1e-999999999")`,
	} {
		rules["CEL "+name] = fmt.Sprintf(`{match: [{cel: %q}], patch: [{op: add, path: /out, value: x}]}`, expression)
	}
	rules["copies"] = `{patch: [{op: add, select: $.wide.*, path: '/wide/#0', value: ` + strings.Repeat("x", 9000) + `}]}`
	return rules
}

func runawayObject(t testing.TB) *engine.Request {
	var wide strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&wide, "k%d: %d,", i, i)
	}
	return create(t, `{kind: W, metadata: {}, wide: {`+wide.String()+`}, text: `+strings.Repeat("a", 100_000)+
		`, deep: `+strings.Repeat("{a: ", 200)+strings.Repeat("}", 200)+`}`)
}

func TestRunawayRuleIsStopped(t *testing.T) {
	req := runawayObject(t)
	for name, spec := range runaways() {
		t.Run(name, func(t *testing.T) {
			goroutines := runtime.NumGoroutine()
			result := engine.Evaluate(t.Context(), rulesOf(t, spec, addLabel), req)
			require.Len(t, result.Rejections, 1, result.Warnings)
			assert.Contains(t, result.Rejections[0], `team/r0: "could not be evaluated: the rule ran out of its budget`)
			assert.Equal(t, `[{"op":"add","path":"/metadata/labels","value":{"seen":"x"}}]`, string(result.Patch.JSON()),
				"the next rule has its own budget")
			assert.LessOrEqual(t, runtime.NumGoroutine(), goroutines)
		})
	}
}

// BenchmarkRunaway shows how long it takes to stop each.
func BenchmarkRunaway(b *testing.B) {
	req := runawayObject(b)
	for name, spec := range runaways() {
		rules := rulesOf(b, spec)
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				engine.Evaluate(b.Context(), rules, req)
			}
		})
	}
}

func TestFailurePolicy(t *testing.T) {
	const runaway = `patch: [{op: add, path: /a, value: '{{ repeat 900000000 "x" }}'}]`
	const critical = `{apiVersion: v1, kind: Pod, spec: {priorityClassName: system-node-critical}}`
	for _, c := range []struct {
		stated, fallback v1beta1.FailurePolicy
		object, user     string
		denied           bool
	}{
		{"", "", configMap, "", true},
		{"Ignore", "", configMap, "", false},
		{"", "Ignore", configMap, "", false},
		{"Fail", "Ignore", configMap, "", true},
		{"", "", `{apiVersion: v1, kind: Node}`, "", false},
		{"Fail", "", `{apiVersion: v1, kind: Node}`, "", true},
		{"", "", critical, guard.ControllerPrefix + "daemon-set-controller", true},
		{"", "", critical, "someone", true},
	} {
		req := create(t, c.object)
		req.DefaultFailurePolicy, req.UserInfo = c.fallback, doc.NewObject(doc.Member{Key: "username", Value: doc.NewString(c.user)})
		result, _ := admit(t, rulesOf(t, fmt.Sprintf(`{failurePolicy: %q, %s}`, c.stated, runaway)), req)
		assert.Equal(t, c.denied, len(result.Rejections) == 1, "%+v", c)
		assert.Equal(t, !c.denied, len(result.Warnings) == 1, "%+v", c)
	}
}

func TestRulesStopAtTheDeadline(t *testing.T) {
	req := runawayObject(t)
	req.Late = func(bool) bool { return true }
	result, _ := admit(t, rulesOf(t, `{type: Reject, match: [{select: '$..*', negate: true}]}`,
		`{type: Reject, match: [{select: $.nope}]}`), req)
	assert.Equal(t, []string{`team/r1: "could not be evaluated: the request ran out of time"`}, result.Rejections)
}

// A rule of the ordinary kind must get through the largest objects that etcd stores.
func TestBudgetCoversLargeObjects(t *testing.T) {
	var data, items strings.Builder
	for i := range 12_000 {
		fmt.Fprintf(&data, "key-%d: %s,", i, strings.Repeat("v", 70))
		fmt.Fprintf(&items, "{name: n%d, image: docker.io/i%d, ports: [{port: 80}], env: {a: b}},", i, i)
	}
	for object, spec := range map[string]string{
		`{kind: W, data: {` + data.String() + `}}`: `{patch: [{op: replace, select: $.data.*, path: '/data/#0', value: x}]}`,
		`{kind: W, items: [` + items.String() + `]}`: `{match: [{select: '$..image', matchRegex: '^docker\.io/i[0-9]+$', matchFor: All}],
			patch: [{op: replace, select: '$..image', path: '/#0/#1/image', value: 'm/{{ trimPrefix "docker.io/" .SelectedItem }}'}]}`,
		`{kind: X, data: {` + data.String() + `}}`: `{match: [{select: $.data.*, matchRegex: 'AKIA[0-9A-Z]{16}', negate: true},
			{select: $.data, matchRegex: vv}],
			patch: [{op: merge, select: $.data.*, path: /data, value: {'{{ .#0 }}': x}}]}`,
		`{kind: X, text: ` + strings.Repeat("a", 1<<20) +
			`}`: `{match: [{cel: '!object.text.matches("AKIA[0-9A-Z]{16}")'}], patch: [{op: add, path: /a, value: b}]}`,
		`{kind: W, text: "` + strings.Repeat("some words ",
			100_000) + `password = 1"}`: `{match: [{select: $.text, matchRegex: '(?i)(password|token)\s*='}],
			patch: [{op: add, path: /copy, value: '{{ .Target.text | b64enc }}'}]}`,
	} {
		result := engine.Evaluate(t.Context(), rulesOf(t, spec), create(t, object))
		assert.Empty(t, result.Rejections, spec)
		assert.Empty(t, result.Warnings, spec)
		assert.NotZero(t, len(result.Patch), spec)
	}
}
