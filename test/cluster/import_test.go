package cluster

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/test/controlplane"
)

// applyImported installs what dragnet import prints, with its roles bound in one namespace, and waits for the rules.
func applyImported(t *testing.T, namespace, imported string) {
	rules, roles, _ := strings.Cut(imported, "# What Dragnet must be allowed for the lookups and the Generate rules.")
	for name := range strings.FieldsSeq(pipe(t, roles, "apply -o name -f -")) {
		// No controller here aggregates roles.
		_, role, _ := strings.Cut(name, "/")
		kubectl(t, "create rolebinding "+role+" --clusterrole "+role+" -n "+namespace+asServiceAccount)
	}
	pipe(t, rules, "apply -f -")
	t.Cleanup(func() { pipe(t, rules, "delete --wait=false -f -") })
	pipe(t, rules, "wait --for condition=Ready --timeout 90s -f -")
}

func runImport(t *testing.T, args ...string) string {
	output, err := controlplane.Output(exec.CommandContext(t.Context(), cluster.Binary, append([]string{"import"}, args...)...))
	require.NoError(t, err)
	return output
}

var ownMessage = regexp.MustCompile(`MESSAGE: [^.]*\.|failed expression: `)

// verdictOn returns the spec that an object would be stored with, or that it is refused, with the policy's own message.
func verdictOn(object string) string {
	spec, err := try(object, "create --dry-run=server -o jsonpath={.spec} -f -")
	if err != nil {
		return "refused " + ownMessage.FindString(err.Error())
	}
	return spec
}

func TestImportedNativePoliciesGiveTheAPIServersVerdicts(t *testing.T) {
	t.Parallel()
	const ns, policies = "import-native", "testdata/import/native.yaml"
	kubectl(t, "create namespace "+ns)
	deployment := func(metadata, spec, image string) string {
		return manifest("apps/v1", "Deployment", "namespace: "+ns+", "+metadata, "spec: {"+spec+", selector: {matchLabels: {a: b}}, "+
			"template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: "+image+"}]}}}")
	}
	pod := func(metadata, spec string) string {
		return manifest("v1", "Pod", "namespace: "+ns+", "+metadata, "spec: {"+spec+"}")
	}
	const own, pooled = "registry.example.com/a", "nodeSelector: {a: b}, "
	tooMany := deployment("name: a", "replicas: 4", own)
	badName, patched := pod("name: bad", pooled+plainContainer), pod("name: a", pooled+plainContainer)
	objects := []string{
		tooMany, badName, patched,
		deployment("name: a", "replicas: 3", own), deployment("name: a", "replicas: 1", "other"),
		deployment("name: free", "replicas: 4", own), deployment("name: a, labels: {exempt: x}", "replicas: 4", own),
		deployment("name: a", "replicas: 4, paused: true", own),
		deployment("name: a, annotations: {owner: "+ns+"}", "replicas: 1", own),
		deployment("name: a, annotations: {other: a}", "replicas: 1", own),
		pod("generateName: good-", pooled+plainContainer), pod("generateName: bad-", pooled+plainContainer), pod("name: a", plainContainer),
		pod("name: a", pooled+"restartPolicy: Never, "+
			"containers: [{name: x, image: x}, {name: app, image: a, env: [{name: A}]}, {name: z, image: z}]"),
		pod("name: a", pooled+"containers: [{name: app, image: a}, {name: x, image: x}, {name: proxy, image: p}]"),
	}
	awaitPolicies := func(inEffect bool) {
		eventually(t, func(c *assert.CollectT) {
			assert.Equal(c, inEffect, verdictOn(tooMany) == "refused MESSAGE: at most 3.")
			assert.Equal(c, inEffect, verdictOn(badName) == "refused MESSAGE: bad name.")
			_, err := try(patched, "create --dry-run=server -f -")
			assert.NoError(c, err)
			assert.Equal(c, inEffect, strings.Contains(verdictOn(patched), "proxy"))
		})
	}
	kubectl(t, "apply -f "+policies)
	awaitPolicies(true)
	var native []string
	for _, object := range objects {
		native = append(native, verdictOn(object))
	}
	imported := runImport(t, "--from-cluster", "--kubeconfig", cluster.Kubeconfig)
	kubectl(t, "delete validatingadmissionpolicybindings imported-limits imported-names")
	kubectl(t, "delete mutatingadmissionpolicybindings imported-sidecar")
	awaitPolicies(false)

	applyImported(t, ns, imported)
	for i, object := range objects {
		assert.Equal(t, native[i], verdictOn(object), object)
	}
	kubectl(t, "patch configmap limits -n "+ns, "-p", `{"data": {"replicas": "4"}}`)
	eventually(t, func(c *assert.CollectT) { assert.NotContains(c, verdictOn(tooMany), "refused") })
}

func TestImportedKyvernoAndGatekeeperPoliciesWork(t *testing.T) {
	t.Parallel()
	const ns = "import-others"
	kubectl(t, "create namespace "+ns)
	kubectl(t, "create configmap settings --from-literal owner=shop -n "+ns)
	applyImported(t, ns, runImport(t, "testdata/import/others.yaml"))

	create := func(kind, spec string) (string, error) {
		object := manifest("v1", "Pod", "name: a, namespace: "+ns, "spec: {"+spec+"}")
		if kind == "Job" {
			object = manifest("batch/v1", kind, "name: a, namespace: "+ns, "spec: {template: {spec: {restartPolicy: Never, "+spec+"}}}")
		}
		return try(object, "create --dry-run=server -f - -o", "jsonpath={.metadata.labels.owner} {..imagePullPolicy}")
	}
	stored, err := create("Pod", plainContainer)
	require.NoError(t, err)
	assert.Equal(t, "shop Never", stored)
	for message, spec := range map[string]string{
		"no latest tag": "containers: [{name: a, image: 'a:latest'}]", "no host PID": "hostPID: true, " + plainContainer,
	} {
		for _, kind := range []string{"Pod", "Job"} {
			_, err := create(kind, spec)
			assert.ErrorContains(t, err, message, kind)
		}
	}
	_, err = create("Pod", "containers: [{name: a, image: a}, {name: b, image: b}]")
	assert.ErrorContains(t, err, "too many")
	eventually(t, func(c *assert.CollectT) { kubectl(c, "get serviceaccount shop -n "+ns) })
}
