package operations

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/test/transcript"
)

func TestTheRolloutGuide(t *testing.T) {
	install(t)
	installCRDs(t, openReportsCRDs)
	start(t)
	runControllers(t, "deployment", "replicaset")
	// Another test may have left a namespace of that name.
	sh(t, "kubectl delete namespace shop --ignore-not-found; kubectl create namespace shop")
	sh(t, "kubectl create rolebinding dana --clusterrole edit --user dana -n shop")
	t.Cleanup(func() { sh(t, "kubectl delete namespace shop") })
	for name, image := range map[string]string{"cart": "cart:1.4", "web": "nginx:latest", "agent": "vendor/agent:latest"} {
		// With no kubelet no Pod gets ready, so a rollout must not wait for one.
		sh(t, `kubectl create deployment %s --image %s -n shop --dry-run=client -o yaml |
			sed 's/strategy: {}/strategy: {type: Recreate}/' | kubectl create -f -`, name, image)
	}
	shows(t, "3", "kubectl get pods -n shop -o name | wc -l")
	for _, resource := range []string{"modrules", "modruleexceptions"} {
		eventually(t, func(c *assert.CollectT) { sh(c, "kubectl get %s -n shop --as dana", resource) })
	}

	page, err := os.ReadFile(filepath.Join(cluster.Root, "docs", "rollout.md"))
	require.NoError(t, err)
	dir := t.TempDir()
	steps := transcript.Steps(string(page))
	require.NotEmpty(t, steps)
	for _, step := range steps {
		check := func(t require.TestingT) {
			require.Regexp(t, step.Pattern(), sh(t, "cd %s; %s 2>&1 || true", dir, step.Command), step.Command)
		}
		switch {
		case step.File != "":
			require.NoError(t, os.WriteFile(filepath.Join(dir, step.File), []byte(step.Text), 0o600))
		case step.Repeatable():
			eventually(t, func(c *assert.CollectT) { check(c) })
		default:
			check(t)
		}
	}
	explainAsDeveloper(t, filepath.Join(dir, "kubeconfig"))
}

// explainAsDeveloper follows the Event of the guide's last step, with the built-in role edit alone.
func explainAsDeveloper(t *testing.T, kubeconfig string) {
	sh(t, `kubectl config view --raw --flatten >%[1]s
		kubectl config set "users.$(kubectl config view -o jsonpath='{.users[0].name}').act-as" dana --kubeconfig %[1]s`, kubeconfig)
	explain := func(t require.TestingT) string {
		return sh(t, "dragnet explain deployment/agent -n shop --kubeconfig %s 2>&1 || true", kubeconfig)
	}
	private := explain(t)
	assert.Contains(t, private, "report: fail: ModRule kubemod-system/no-latest: pin the image vendor/agent:latest")
	assert.Regexp(t, `event: Pod "agent-.*" was rejected by ModRule kubemod-system/no-latest.`, private)

	_, share, found := strings.Cut(private, "read the system's rules with: ")
	require.True(t, found, private)
	share, _, _ = strings.Cut(share, "\n")
	sh(t, "%s", share)
	t.Cleanup(func() { sh(t, "kubectl delete rolebinding dragnet-view -n %s", system) })
	eventually(t, func(c *assert.CollectT) {
		shared := explain(c)
		assert.Contains(c, shared, "A new Pod of Deployment shop/agent is rejected")
		assert.NotContains(c, shared, "not read")
	})
}
