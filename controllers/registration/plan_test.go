package registration

import (
	"encoding/json"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"maps"
	"math/rand/v2"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"pgregory.net/rapid"

	"dragnet/api/v1beta1"
	"dragnet/core/kube"
	"dragnet/core/rule"
	"dragnet/core/store"
)

var settings = Settings{SystemNamespace: "system", IgnoredNamespaces: []string{"ignored"}, Paths: Paths{ModRule: "/modrule"}}

// seeded makes a property test repeatable.
func seeded(t *testing.T, property func(*rapid.T)) {
	for _, setting := range [][2]string{{"seed", "1"}, {"checks", "1000"}, {"nofailfile", "true"}} {
		require.NoError(t, flag.Set("rapid."+setting[0], setting[1]))
	}
	rapid.Check(t, property)
}

func api(group, version, kind string, namespaced bool) kube.API {
	return kube.API{
		Group: group, Name: strings.ToLower(kind) + "s", Version: version,
		Kind: schema.GroupVersionKind{Group: group, Version: version, Kind: kind}, Namespaced: namespaced,
	}
}

func compile(t require.TestingT, namespace, name, kind string, adjust func(*v1beta1.ModRuleSpec)) *rule.Rule {
	m := &v1beta1.ModRule{Namespace: namespace, Name: name}
	m.Spec = v1beta1.ModRuleSpec{Type: v1beta1.TypeReject, Match: []v1beta1.Criterion{{Select: fmt.Sprintf("$.kind == %q", kind)}}}
	if kind == "" {
		m.Spec.Match[0].Select = "$.metadata.labels.any"
	}
	adjust(&m.Spec)
	r, errs := rule.Compile(m, settings.SystemNamespace)
	require.Empty(t, errs)
	return r
}

// holds evaluates a formula, whose syntax is also Go's.
func holds(formula ast.Expr, namespace string) bool {
	switch e := formula.(type) {
	case *ast.ParenExpr:
		return holds(e.X, namespace)
	case *ast.UnaryExpr:
		return !holds(e.X, namespace)
	case *ast.BinaryExpr:
		if e.Op == token.LAND {
			return holds(e.X, namespace) && holds(e.Y, namespace)
		}
		return holds(e.X, namespace) || holds(e.Y, namespace)
	}
	pattern, _ := strconv.Unquote(formula.(*ast.CallExpr).Args[0].(*ast.BasicLit).Value)
	return regexp.MustCompile(pattern).MatchString(namespace)
}

// calls returns the failure policy of each call that the API server would make, by the version sent.
func calls(
	t require.TestingT, entries []entry, resource, operation, namespace string, has labels.Set,
) map[string][]admissionv1.FailurePolicyType {
	made := map[string][]admissionv1.FailurePolicyType{}
	for _, e := range entries {

		selector, err := metav1.LabelSelectorAsSelector(&metav1.LabelSelector{MatchExpressions: e.namespaces})
		require.NoError(t, err)
		selected := namespace == "" || selector.Matches(labels.Merge(has, labels.Set{corev1.LabelMetadataName: namespace}))
		for _, condition := range e.conditions {
			if strings.HasSuffix(condition.Name, "critical") {
				selected = selected && condition.Name == "not-critical"
				continue
			}
			formula, err := parser.ParseExpr(condition.Expression)
			require.NoError(t, err)
			selected = selected && holds(formula, namespace)
		}
		for _, r := range e.rules {
			if selected && slices.Contains(r.Resources, resource) && slices.Contains(r.Operations, admissionv1.OperationType(operation)) {
				made[r.APIVersions[0]] = append(made[r.APIVersions[0]], e.failurePolicy)
				break
			}
		}
	}
	return made
}

func TestExactlyWhatTheRulesCoverIsSentOnce(t *testing.T) {
	apis := []kube.API{api("", "v1", "Node", false), api("", "v1", "Pod", true), api("x.io", "v1", "Widget", true), api("x.io", "v2",
		"Widget", true)}
	namespaces := []string{"a", "ab", "b", "ignored", "system", "new", "a-new"}
	seeded(t, func(t *rapid.T) {
		pick := func(options ...string) string { return rapid.SampledFrom(options).Draw(t, "") }
		s, rules := settings, store.New("system")
		s.DefaultFailurePolicy = v1beta1.FailurePolicy(pick("", "", "Ignore"))
		if pick("all", "all", "managed") == "managed" {
			s.ManagedNamespaces = []string{"a", "b"}
		}
		p, pins := planner{settings: s}, map[*rule.Rule]string{}
		for i := range rapid.IntRange(0, 12).Draw(t, "rules") {
			kind, pin := pick("Node", "Pod", "Widget", "Widget", ""), ""
			r := compile(t, pick("a", "ab", "b", "ignored", "system", "system", "system"), fmt.Sprint(i), kind,
				func(spec *v1beta1.ModRuleSpec) {
					spec.FailurePolicy = v1beta1.FailurePolicy(pick("", "Fail", "Ignore"))
					spec.TargetNamespaceRegex = pick("", ".*", ".+", "^a", "b$", "^(a|new)$")
					if text := pick("", "", "x", "!x", "x=1", "x=", "x in (1,2)", "x notin (2)", "x,x notin (1)", "y=1",
						"x=2,y notin (1)", "x notin (1),!y"); text != "" {
						spec.NamespaceSelector = selectorOf(t, text)
					}
					spec.AdmissionOperations = []v1beta1.Operation{v1beta1.Update, v1beta1.Operation(pick("CREATE", "CREATE", "DELETE"))}
					if pin = pick("", "v1", "v2"); kind != "Widget" || pin == "" {
						pin = ""
						return
					}
					spec.Match = append(spec.Match, v1beta1.Criterion{Select: `$.apiVersion == "x.io/` + pin + `"`})
				})
			pins[r] = pin
			rules.Put(r)
			p.plan(rules.Snapshot(), kube.NewKinds(apis), nil) // what it remembers must not matter
		}
		entries := p.plan(rules.Snapshot(), kube.NewKinds(apis), namespaces[:rapid.IntRange(0, 5).Draw(t, "known")]).entries
		assert.Empty(t, entries[mutating])

		for _, a := range apis[:3] {
			for _, namespace := range namespaces {
				if !a.Namespaced {
					namespace = ""
				}
				closed, has := map[string]bool{}, labels.Set{"x": pick("-", "", "1", "2", "3"), "y": pick("-", "1", "2")}
				maps.DeleteFunc(has, func(_, value string) bool { return value == "-" })
				systemPins, systemWantsAny := false, false
				for r, pin := range pins {
					receives := r.Scope.MatchesAPI(a) || pin != "" && a.Name == "widgets"
					if r.Scope.NamespaceSelector != nil {
						selector, err := metav1.LabelSelectorAsSelector(r.Scope.NamespaceSelector)
						require.NoError(t, err)
						receives = receives && selector.Matches(has)
					}
					if receives && r.Scope.RunsOn(v1beta1.Create) && r.Scope.CoversNamespace(namespace) && (namespace == "" ||
						s.Sends(namespace)) {
						closed[pin] = closed[pin] || r.FailurePolicy == v1beta1.Fail ||
							r.FailurePolicy+s.DefaultFailurePolicy == "" && a.Name != "nodes"
						systemPins = systemPins || r.Namespace == "system" && pin != ""
						systemWantsAny = systemWantsAny || r.Namespace == "system" && pin == ""
					}
				}
				want := map[string][]admissionv1.FailurePolicyType{}
				for pin := range closed {
					policy := admissionv1.Ignore
					if closed[pin] || closed[""] {
						policy = admissionv1.Fail
					}
					if pin != "" {
						want[pin] = append(want[pin], policy)
					} else if len(closed) == 1 || systemWantsAny && !systemPins {
						want["*"] = append(want["*"], policy)
					}
				}
				require.Equal(t, want, calls(t, entries[validating], a.Name, "CREATE", namespace, has), "%s in %q with %v", a.Name,
					namespace, has)
			}
		}
	})
}

func TestParsedNamespacesAgreeWithTheirPattern(t *testing.T) {
	parts := rapid.SliceOfN(rapid.SampledFrom([]string{
		"a", "B", "-", "1", ".", ".*", ".+", "^", "$", "|", "?", "(a|b1)", "(?i)", "(?m)", `\d`, `\pL`, "[^a]", "(?<n>b)", `\b`, `"`,
		`\\`, "é", "a{2}", "()",
	}), 1, 5)
	seeded(t, func(t *rapid.T) {
		source := rapid.SampledFrom([]string{"%s", "^%s", "^(%s)$"}).Draw(t, "form")
		source = fmt.Sprintf(source, strings.Join(parts.Draw(t, "parts"), ""))
		pattern, err := regexp.Compile(source)
		if err != nil {
			return
		}
		covered := union([]ruleNamespaces{parseNamespaceRegex(source)})
		for _, name := range []string{"a", "b", "1", "aa", "ab", "b1", "a-1", "bab1", "z"} {
			require.Equal(t, pattern.MatchString(name), covered.has(name), "%s on %s", source, name)
		}
	})
	for _, source := range []string{".*", ".+", ".", "^.*$", "^(.+)$", "^"} {
		assert.Equal(t, ruleNamespaces{all: true}, parseNamespaceRegex(source), source)
	}
	assert.Equal(t, ruleNamespaces{names: []string{"shop-dev", "shop-prod"}}, parseNamespaceRegex("^shop-(dev|prod)$"))
}

func TestTooManyPatternsCoverEverything(t *testing.T) {
	var covers []ruleNamespaces
	for i := range 1000 {
		covers = append(covers, parseNamespaceRegex(fmt.Sprint("^team-", i, "-")))
	}
	assert.False(t, union(covers[:100]).has("other"))
	assert.Equal(t, always, union(covers).formula)
}

// differing gives each of 1,000 namespaces ten rules: on KubeMod's list, and on its own choice of 20 kinds.
func differing(t require.TestingT) (*store.Store, []kube.API) {
	var apis []kube.API
	for _, kind := range []string{"ConfigMap", "PersistentVolumeClaim", "Pod", "Secret", "Service", "ServiceAccount"} {
		apis = append(apis, api("", "v1", kind, true))
	}
	for i := range 20 {
		apis = append(apis, api("x.io", "v1", fmt.Sprint("Kind", i), true))
	}
	var all []*rule.Rule
	for i := range 10_000 {
		kind := ""
		if i%10 > 6 {
			kind = fmt.Sprint("Kind", i*i/7%20)
		}
		all = append(all, compile(t, fmt.Sprint("team-", i/10), fmt.Sprint(i), kind, func(spec *v1beta1.ModRuleSpec) {
			if i%30 == 9 {
				spec.FailurePolicy = v1beta1.Ignore
			}
		}))
	}
	rules := store.New("system")
	rules.Put(all...)
	return rules, apis
}

func TestAThousandNamespacesThatDiffer(t *testing.T) {
	rules, apis := differing(t)
	w := desired(settings, (&planner{settings: settings}).plan(rules.Snapshot(), kube.NewKinds(apis), nil), nil)
	text, err := json.Marshal(w.validating)
	require.NoError(t, err)
	t.Logf("%d entries, %d bytes", len(w.validating), len(text))
	assert.Less(t, len(w.validating), 50)
	assert.Less(t, len(text), 150<<10)
	assert.Equal(t, w, desired(settings, (&planner{settings: settings}).plan(rules.Snapshot(), kube.NewKinds(apis), nil), nil),
		"the same rules give the same text")
}

func TestTooManyDifferencesWidenOnlyTheNamespacesThatCauseThem(t *testing.T) {
	var apis []kube.API
	for i := range 30 {
		apis = append(apis, api("x.io", "v1", fmt.Sprint("Kind", i), true))
	}
	rules, random := store.New("system"), rand.New(rand.NewPCG(1, 1))
	rules.Put(compile(t, "modest", "r", "Kind0", func(*v1beta1.ModRuleSpec) {}))
	for i := range 900 {
		rules.Put(compile(t, fmt.Sprintf("n%062d", i/3), fmt.Sprint(i), "", func(spec *v1beta1.ModRuleSpec) {
			spec.AdmissionOperations = []v1beta1.Operation{v1beta1.Create, v1beta1.Update, v1beta1.Delete}[i%3 : i%3+1]
			for _, kind := range random.Perm(30)[:28] {
				spec.Resources = append(spec.Resources, apis[kind].String())
			}
		}))
	}
	entries := (&planner{settings: settings}).plan(rules.Snapshot(), kube.NewKinds(apis), nil).entries
	text, err := json.Marshal(desired(settings, plan{entries: entries}, nil).validating)
	require.NoError(t, err)
	assert.Less(t, len(text), 100<<10)
	for r := range rules.Snapshot().All() {
		for _, resource := range r.Scope.Resources[:min(len(r.Scope.Resources), 1)] {
			require.Len(t, calls(t, entries[validating], resource.Name, string(r.Scope.Operations[0]), r.Namespace, nil)["*"], 1)
		}
	}
	assert.Len(t, calls(t, entries[validating], "kind0s", "CREATE", "modest", nil), 1)
	assert.Empty(t, calls(t, entries[validating], "kind1s", "CREATE", "modest", nil))
}

func BenchmarkPlan10000Rules(b *testing.B) {
	rules, apis := differing(b)
	p := planner{settings: settings}
	for b.Loop() {
		desired(settings, p.plan(rules.Snapshot(), kube.NewKinds(apis), nil), nil)
	}
}

func TestTheServiceOrTheURLIsCalled(t *testing.T) {
	s := settings
	assert.Equal(t, "dragnet.system.svc", s.Host())
	assert.Equal(t, admissionv1.WebhookClientConfig{
		Service:  &admissionv1.ServiceReference{Namespace: "system", Name: "dragnet", Path: new("/modrule"), Port: new(int32(443))},
		CABundle: []byte("ca"),
	}, desired(s, plan{}, []byte("ca")).validating[0].ClientConfig)

	var err error
	s.URL, err = url.Parse("https://[::1]:9443/")
	require.NoError(t, err)
	assert.Equal(t, "::1", s.Host())
	assert.Equal(t, "https://[::1]:9443/modrule", *desired(s, plan{}, nil).validating[0].ClientConfig.URL)
}
