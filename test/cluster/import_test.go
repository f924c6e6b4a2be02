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
	t.Cleanup(func() { pipe(t, rules, "delete --ignore-not-found --wait=false -f -") })
	pipe(t, rules, "wait --for condition=Ready --timeout 90s -f -")
}

func importFromCluster(t require.TestingT) string {
	output, err := controlplane.Output(exec.Command(cluster.Binary, "import", "--from-cluster", "--kubeconfig", cluster.Kubeconfig))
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

// The cases take turns, as each imports all policies of the cluster.
func TestImportFromCluster(t *testing.T) {
	t.Parallel()
	t.Run("native policies give the API server's verdicts", importNativePolicies)
	t.Run("Kyverno and Gatekeeper", importOtherEngines)
}

func importNativePolicies(t *testing.T) {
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
	imported := importFromCluster(t)
	kubectl(t, "delete validatingadmissionpolicybindings,validatingadmissionpolicies imported-limits imported-names")
	kubectl(t, "delete mutatingadmissionpolicybindings,mutatingadmissionpolicies imported-sidecar")
	awaitPolicies(false)

	applyImported(t, ns, imported)
	for i, object := range objects {
		assert.Equal(t, native[i], verdictOn(object), object)
	}
	kubectl(t, "patch configmap limits -n "+ns, "-p", `{"data": {"replicas": "4"}}`)
	eventually(t, func(c *assert.CollectT) { assert.NotContains(c, verdictOn(tooMany), "refused") })
}
