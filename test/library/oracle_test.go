package library_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/pod-security-admission/api"
	"k8s.io/pod-security-admission/policy"

	"dragnet/core/doc"
)

// standard is the version of the Pod Security Standards that docs/library.md names.
var standard = api.MajorMinorVersion(1, 38)

// controls gives the rules for each check of the oracle, without the prefix pss-LEVEL-.
var controls = map[policy.CheckID][]string{
	"appArmorProfile":            {"apparmor", "apparmor-annotations"},
	"capabilities_baseline":      {"capabilities"},
	"hostNamespaces":             {"host-namespaces"},
	"hostPathVolumes":            {"host-path"},
	"hostPorts":                  {"host-ports"},
	"hostProbesAndHostLifecycle": {"host-probes"},
	"privileged":                 {"privileged"},
	"procMount":                  {"proc-mount"},
	"seLinuxOptions":             {"selinux"},
	"seccompProfile_baseline":    {"seccomp"},
	"sysctls":                    {"sysctls"},
	"windowsHostProcess":         {"host-process"},

	"allowPrivilegeEscalation":  {"privilege-escalation"},
	"capabilities_restricted":   {"capabilities"},
	"cgroupOptions":             {"cgroup-options"},
	"procMount_restricted":      {"proc-mount"},
	"restrictedVolumes":         {"volume-types"},
	"runAsNonRoot":              {"run-as-non-root"},
	"runAsUser":                 {"run-as-user"},
	"seccompProfile_restricted": {"seccomp"},
}

func rulesFor(check policy.Check) (names []string) {
	for _, name := range controls[check.ID] {
		names = append(names, "pss-"+string(check.Level)+"-"+name)
	}
	return names
}

func newest(check policy.Check) policy.VersionedCheck { return check.Versions[len(check.Versions)-1] }

func TestEachCheckHasARule(t *testing.T) {
	var want, got []string
	for _, check := range policy.DefaultChecks() {
		assert.NotEmpty(t, rulesFor(check), check.ID)
		assert.False(t, standard.Older(newest(check).MinimumVersion), "%s has changed since %s", check.ID, standard)
		want = append(want, rulesFor(check)...)
	}
	for _, e := range read(t) {
		if strings.HasPrefix(e.Name, "pss-") {
			got = append(got, e.Name)
		}
	}
	assert.ElementsMatch(t, want, got)
}

// submitted returns a template as a Pod or, for every fourth, as a Deployment.
func submitted(t *testing.T, template corev1.PodTemplateSpec, i int) *doc.Value {
	var object any = corev1.Pod{APIVersion: "v1", Kind: "Pod", ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	if i%4 == 0 {
		object = appsv1.Deployment{APIVersion: "apps/v1", Kind: "Deployment", Spec: appsv1.DeploymentSpec{Template: template}}
	}
	text, err := json.Marshal(object)
	require.NoError(t, err)
	v, err := doc.Parse(text)
	require.NoError(t, err)
	return v
}

func TestPodSecurityAgreesWithKubernetes(t *testing.T) {
	entries, checks := read(t), policy.DefaultChecks()
	baseline, restricted := compile(t, entries, "pss-baseline-"), compile(t, entries, "pss-")
	oracle, err := policy.NewEvaluator(checks, nil)
	require.NoError(t, err)

	verdicts := map[string]map[bool]int{}
	for i := range 5000 {
		pod := generate(uint64(i))
		object := submitted(t, pod, i)
		agree := func(what string, want, got bool) {
			if want != got {
				t.Fatalf("%s: Kubernetes allows: %t, the rules allow: %t, for seed %d: %s", what, want, got, i, object.JSON())
			}
			if verdicts[what] == nil {
				verdicts[what] = map[bool]int{}
			}
			verdicts[what][want]++
		}
		rejections := admit(t, restricted, object, nil).Rejections
		for _, check := range checks {
			rejected := slices.ContainsFunc(rulesFor(check), func(name string) bool {
				return strings.Contains(strings.Join(rejections, "\n"), "/"+name+":")
			})
			agree(string(check.ID), newest(check).CheckPod(&pod.ObjectMeta, &pod.Spec).Allowed, !rejected)
		}
		for level, rejections := range map[api.Level][]string{
			api.LevelBaseline: admit(t, baseline, object, nil).Rejections, api.LevelRestricted: rejections,
		} {
			results := oracle.EvaluatePod(api.LevelVersion{Level: level, Version: standard}, &pod.ObjectMeta, &pod.Spec)
			agree(string(level), policy.AggregateCheckResults(results).Allowed, len(rejections) == 0)
		}
	}
	for _, what := range slices.Sorted(maps.Keys(verdicts)) {
		allowed, rejected := verdicts[what][true], verdicts[what][false]
		assert.GreaterOrEqual(t, min(allowed, rejected), 100, "%s allowed %d Pods and rejected %d", what, allowed, rejected)
	}
}
