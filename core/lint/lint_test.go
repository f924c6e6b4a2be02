package lint_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/lint"
	"dragnet/core/rule"
	"dragnet/core/store"
	"dragnet/core/yamldoc"
)

const system = v1beta1.DefaultSystemNamespace

// fixtures is a file testdata/ID.yaml. No check at all may warn of those that pass.
type fixtures struct{ Pass, Fail []fixture }

// fixture is a rule, and another that is installed beside it. Both are specs, with "kinds" for a
// criterion on $.kind and "in" for the namespace. The default is a Patch rule in the namespace shop
// or, without patch and generate, a Reject rule.
type fixture struct {
	Rule, Beside json.RawMessage
	// Want has the field, message and hint of each warning. The hint is left out if it is the check's own.
	Want []string
}

func compile(t testing.TB, name string, fields []byte) *rule.Rule {
	spec, err := yamldoc.Parse(string(fields))
	require.NoError(t, err)
	if kinds := spec.Get("kinds"); kinds != nil {
		criterion := doc.NewObject().With("select", doc.NewString("$.kind")).With("matchValues", kinds)
		spec = spec.With("match", doc.ListOf(append(slices.Clone(spec.Get("match").Members()), doc.Member{Value: criterion})))
	}
	ruleType := v1beta1.TypeReject
	switch {
	case spec.Get("patch") != nil:
		ruleType = v1beta1.TypePatch
	case spec.Get("generate") != nil:
		ruleType = v1beta1.TypeGenerate
	case spec.Get("verify") != nil:
		ruleType = v1beta1.TypeVerify
	}
	data := doc.NewObject().With("spec", spec.Without("kinds").Without("in").With("type", doc.NewString(string(ruleType)))).JSON()
	r, errs := rule.Load(data, system, func(m *v1beta1.ModRule) { m.Namespace, m.Name = cmp.Or(spec.Get("in").Text(), "shop"), name })
	require.Empty(t, errs, "%s", fields)
	return r
}

func installed(rules ...*rule.Rule) *store.Snapshot {
	s := store.New(system)
	s.Put(rules...)
	return s.Snapshot()
}

// findings leaves out no-kind for the other checks, as many of their fixtures name no kind on purpose.
func (f fixture) findings(t *testing.T, check string) []lint.Finding {
	ignored := "no-kind"
	if check == ignored {
		ignored = ""
	}
	rules := []*rule.Rule{compile(t, "this", f.Rule)}
	if f.Beside != nil {
		rules = append(rules, compile(t, "other", f.Beside))
	}
	findings := lint.Rules(rules, system, time.Now())
	assert.Equal(t, findings[0], lint.Among(rules[0], installed(rules...), time.Now()), "a cluster warns of the same: %s", f.Rule)
	findings[0] = lint.Without(findings[0], ignored)
	if f.Beside != nil {
		assert.Empty(t, lint.Without(findings[1], ignored), "%s", f.Beside)
		second := lint.Without(lint.Among(rules[1], installed(rules[0]), time.Now()), ignored)
		assert.Len(t, second, len(findings[0]), "whichever rule comes second: %s", f.Rule)
	}
	return findings[0]
}

func TestEveryCheckHasFixturesAndIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../docs/lint.md")
	require.NoError(t, err)
	var files []string
	for _, check := range lint.Checks() {
		file := filepath.Join("testdata", check.ID+".yaml")
		files = append(files, file)
		t.Run(check.ID, func(t *testing.T) {
			assert.NotEmpty(t, check.Summary)
			assert.NotEmpty(t, check.Hint)
			assert.Contains(t, string(page), "| `"+check.ID+"` |")
			data, err := os.ReadFile(file)
			require.NoError(t, err)
			var all fixtures
			require.NoError(t, yaml.UnmarshalStrict(data, &all))
			require.NotEmpty(t, all.Pass)
			require.NotEmpty(t, all.Fail)
			for _, f := range all.Pass {
				assert.Empty(t, f.findings(t, check.ID), "%s", f.Rule)
			}
			for _, f := range all.Fail {
				var got []string
				for _, finding := range f.findings(t, check.ID) {
					line := strings.TrimSuffix(finding.String(), " ["+check.ID+"]")
					got = append(got, strings.TrimSuffix(line, "; "+check.Hint))
				}
				assert.NotEmpty(t, got, "%s", f.Rule)
				assert.Equal(t, f.Want, got, "%s", f.Rule)
			}
		})
	}
	present, err := filepath.Glob("testdata/*.yaml")
	require.NoError(t, err)
	assert.ElementsMatch(t, files, present)
}

func TestWithoutKeepsErrors(t *testing.T) {
	findings := []lint.Finding{{Check: "a", Severity: lint.Warning}, {Check: "b", Severity: lint.Warning}, {Check: lint.Invalid,
		Severity: lint.Error}}
	assert.Equal(t, findings[1:], lint.Without(slices.Clone(findings), "a, invalid"))
}

func TestATenantLearnsNothingOfOtherTenants(t *testing.T) {
	const reader = `{match: [{select: $.metadata.labels.a, matchValue: x}], patch: [{op: add, path: /metadata/labels/b, value: x}]}`
	const writer = `match: [{select: $.kind}], patch: [{op: add, path: /metadata/labels/a, value: x}]`
	others := installed(compile(t, "w", []byte("{in: bank, "+writer+"}")), compile(t, "w",
		[]byte("{in: "+system+", targetNamespaceRegex: ^bank$, "+writer+"}")))
	assert.Empty(t, lint.Without(lint.Among(compile(t, "r", []byte(reader)), others, time.Now()), "no-kind"))
}

func TestAHugeRuleGetsABoundedReport(t *testing.T) {
	repeat := func(format string) string {
		items := make([]string, 3000)
		for i := range items {
			items[i] = fmt.Sprintf(format, i)
		}
		return strings.Join(items, ", ")
	}
	r := compile(t, "huge", []byte(`{match: [`+repeat(`{select: '$.spec.containers[*].nam%d', matchFor: All}`)+
		`], patch: [`+repeat(`{op: add, path: /spec/containers/0/args/-, value: a%d}`)+`]}`))
	assert.Len(t, lint.Among(r, installed(), time.Now()), 100)
}

func TestARepeatedKindIsReportedOnce(t *testing.T) {
	r := compile(t, "huge", []byte("{kinds: ["+strings.Repeat("pod, ", 30_000)+"]}"))
	assert.Len(t, lint.Among(r, installed(), time.Now()), 1)
}

// chain returns rules of one namespace and tier, each of which waits for the label that the one before writes.
func chain(t testing.TB, count int) []*rule.Rule {
	rules := make([]*rule.Rule, count)
	for i := range rules {
		rules[i] = compile(t, fmt.Sprint("r", i), fmt.Appendf(nil,
			`{kinds: [Pod, Deployment], match: [{select: $.metadata.labels.l%d, matchValue: x}],
			patch: [{op: add, path: /metadata/labels/l%d, value: x}, {op: merge, path: /syntheticRefs/podSpec/containers, value: `+
				`[{name: a, image: '{{ .Namespace }}'}]}]}`, i, i+1))
	}
	return rules
}

func TestADependencyIsFoundAmongManyRules(t *testing.T) {
	rules := chain(t, 300)
	for i, findings := range lint.Rules(rules, system, time.Now())[1:] {
		require.Len(t, findings, 1)
		assert.Contains(t, findings[0].Message, fmt.Sprintf("shop/r%d writes", i))
	}
	assert.Len(t, lint.Among(rules[250], installed(rules...), time.Now()), 2)
}

func BenchmarkLint(b *testing.B) {
	for _, count := range []int{10, 1000, 10_000} {
		rules := chain(b, count)
		snapshot := installed(rules...)
		b.Run(fmt.Sprint("all/", count), func(b *testing.B) {
			for b.Loop() {
				lint.Rules(rules, system, time.Now())
			}
		})
		b.Run(fmt.Sprint("one-among/", count), func(b *testing.B) {
			for b.Loop() {
				lint.Among(rules[count/2], snapshot, time.Now())
			}
		})
	}
}
