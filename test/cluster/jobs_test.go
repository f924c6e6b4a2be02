package cluster

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var rejection = regexp.MustCompile(`kubemod-system/[a-z-]+: "([^"]*)"`)

// job is the folder of a sample with rules.yaml, objects.yaml, allowed.yaml and rejected.yaml.
type job string

func (j job) path(file string) string { return "../../samples/" + string(j) + "/" + file + ".yaml" }

func (j job) read(t *testing.T, file string) string {
	text, err := os.ReadFile(j.path(file))
	require.NoError(t, err)
	return "---\n" + string(text)
}

// judges checks that the manifests get these messages, or pass if there is none: offline, and twice
// from each kind of apply.
func (j job) judges(t *testing.T, manifests string, want ...string) {
	t.Helper()
	check := func(how, output string, err error) {
		t.Helper()
		var messages []string
		if err != nil {
			output += err.Error()
		}
		for _, found := range rejection.FindAllStringSubmatch(output, -1) {
			messages = append(messages, found[1])
		}
		assert.ElementsMatch(t, want, messages, "%s: %s", how, output)
		assert.Equal(t, len(want) > 0, err != nil, "%s: %s", how, output)
	}
	defaultNamespace := filepath.Join(t.TempDir(), "default.yaml")
	require.NoError(t, os.WriteFile(defaultNamespace, []byte(kubectl(t, "get namespace default -o yaml")), 0o600))
	offline := exec.CommandContext(t.Context(), cluster.Binary, "apply", "-r", j.path("rules"), "--objects", j.path("objects"),
		"--objects", defaultNamespace, "-")
	offline.Stdin = strings.NewReader(manifests)
	output, err := offline.CombinedOutput()
	check("offline", string(output), err)
	for _, apply := range []string{"apply", "apply --server-side"} {
		pipe(t, manifests, "delete --ignore-not-found --wait=false -f -")
		for range 2 {
			_, err := try(manifests, apply+" --warnings-as-errors -f -")
			check(apply, "", err)
		}
	}
}

func podWith(namespace, name, spec string) string {
	return manifest("v1", "Pod", "namespace: "+namespace+", name: "+name, "spec: {"+spec+"}")
}

func deploymentWith(namespace, name, podSpec string) string {
	return manifest("apps/v1", "Deployment", "namespace: "+namespace+", name: "+name,
		"spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {"+podSpec+"}}}")
}

const plainContainer = "containers: [{name: app, image: app}]"

func TestRequiredResources(t *testing.T) {
	t.Parallel()
	const sample, ns = job("required-resources"), "metered"
	const both = "{cpu: 1, memory: 1Gi}"
	container := func(name, resources string) string {
		return "[{name: " + name + ", image: app, resources: {" + resources + "}}]"
	}
	complete := "containers: " + container("app", "requests: "+both+", limits: "+both)
	limitsOnly := "containers: " + container("app", "limits: "+both)
	requests := func(name string) string { return name + " must state requests for cpu and memory" }
	limits := func(name string) string { return name + " must state limits for cpu and memory" }

	kubectl(t, "apply -f "+sample.path("objects"))
	pipe(t, podWith(ns, "old", limitsOnly)+deploymentWith(ns, "old", plainContainer), "apply -f -")
	applyRules(t, sample.read(t, "rules"))

	sample.judges(t, sample.read(t, "allowed")+deploymentWith(ns, "web", complete)+pod("default", "unmetered", ""))
	sample.judges(t, sample.read(t, "rejected")+
		podWith(ns, "init", complete+", initContainers: "+container("fetch", "requests: {cpu: 1}, limits: "+both))+
		podWith(ns, "empty", "containers: "+container("empty", "requests: {}, limits: "+both))+
		podWith(ns, "bare", "containers: "+container("bare", ""))+
		deploymentWith(ns, "template", "containers: "+container("templated", "limits: "+both))+
		manifest("batch/v1", "CronJob", "name: nightly, namespace: "+ns,
			"spec: {schedule: '@daily', jobTemplate: {spec: {template: {spec: "+
				"{restartPolicy: Never, containers: "+container("nightly", "requests: "+both)+"}}}}}"),
		requests("app"), requests("fetch"), requests("empty"), requests("bare"), limits("bare"), requests("templated"), limits("nightly"))

	// A plain create, as from a controller, says nothing of what was written.
	pipe(t, podWith(ns, "made", limitsOnly), "create -f -")
	kubectl(t, "label pod/old deployment/old still=updatable -n "+ns)
	kubectl(t, "debug web --image tools --profile baseline -n "+ns)

	inject := func(name, resources string) string {
		return modRule(ns, name, `type: Patch, match: [{select: $.kind, matchValue: Pod}, {select: $.metadata.name, matchRegex: ^`+name+`}],
			patch: [{op: merge, path: /spec/containers, value: `+container("proxy", resources)+`}]`)
	}
	applyRules(t, inject("injected", "requests: "+both+", limits: "+both), inject("careless", "limits: "+both))
	sample.judges(t, podWith(ns, "injected", complete))
	assert.Equal(t, "app proxy", get(t, "pod injected -n "+ns, "{.spec.containers[*].name}"))
	sample.judges(t, podWith(ns, "injected-copied", limitsOnly), requests("app"))
	_, err := try(podWith(ns, "careless", complete), "apply -f -")
	require.ErrorContains(t, err, requests("proxy"))
}
