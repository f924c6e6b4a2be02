// Package operations tests what an administrator does to Dragnet, and what befalls it, on a real API
// server under the shipped RBAC. There is no kubelet, so the tests start the replicas.
//
// The tests share one control plane and take turns. Each installs Dragnet, and leaves it uninstalled.
package operations

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/test/controlplane"
	"dragnet/test/harness"
)

const (
	system         = v1beta1.DefaultSystemNamespace
	configurations = "mutatingwebhookconfigurations,validatingwebhookconfigurations"
)

var cluster *harness.Cluster

func TestMain(m *testing.M) {
	var err error
	cluster, err = harness.Start(context.Background(), controlplane.WithAudit)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer cluster.Stop()
	m.Run()
}

// try runs a shell command as the administrator, in the root of the module.
func try(command string) (string, error) {
	helm, err := controlplane.Helm(context.Background())
	if err != nil {
		return "", err
	}
	// A finalizer that stays would have kubectl delete wait for a week.
	ctx, cancel := context.WithTimeout(context.Background(), 150*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, "bash", "-eo", "pipefail", "-c", command)
	cmd.WaitDelay = time.Second
	cmd.Dir, cmd.Env = cluster.Root, cluster.KubectlCommand(context.Background()).Env
	cmd.Env = append(cmd.Env, "IMAGE=registry.example.com/dragnet:dev",
		"PATH="+strings.Join([]string{cluster.Bin, cluster.Dir, filepath.Dir(helm), os.Getenv("PATH")}, ":"))
	return controlplane.Output(cmd)
}

func sh(t require.TestingT, format string, args ...any) string {
	command := fmt.Sprintf(format, args...)
	output, err := try(command)
	require.NoError(t, err, command)
	return output
}

// follow runs the sh blocks under a heading of a page in docs/, line by line. Where the reader waits
// for the Deployment, it starts a replica as the Deployment would, and returns it.
func follow(t *testing.T, page, heading string) (replica *harness.Replica) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(cluster.Root, "docs", page))
	require.NoError(t, err)
	_, section, _ := strings.Cut(string(text), "# "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n##")
	blocks := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(section, -1)
	require.NotEmpty(t, blocks, "%s has no commands under %q", page, heading)
	for _, block := range blocks {
		for line := range strings.Lines(strings.ReplaceAll(block[1], "\\\n", "")) {
			if strings.HasPrefix(line, "kubectl rollout status deployment/dragnet") {
				require.NoError(t, cluster.Adopt(t.Context()))
				replica = start(t)
			} else {
				sh(t, "%s", line)
			}
		}
	}
	return replica
}

func eventually(t *testing.T, check func(*assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, time.Minute, 100*time.Millisecond)
}

// uninstallAfter must be called before the test starts a replica, so that it runs after they are killed.
func uninstallAfter(t *testing.T) {
	t.Cleanup(func() { sh(t, "dragnet uninstall; kubectl delete modrules -A --all --wait=false") })
}

func install(t *testing.T, flags ...string) {
	uninstallAfter(t)
	require.NoError(t, cluster.Apply(t.Context(), flags...))
}

// start returns a replica that is ready, and is killed when the test ends.
func start(t *testing.T, flags ...string) *harness.Replica {
	t.Helper()
	r, err := cluster.NewReplica()
	require.NoError(t, err)
	require.NoError(t, r.Start(flags...))
	t.Cleanup(func() {
		r.Kill()
		if t.Failed() {
			t.Log(r.LogTail())
		}
	})
	require.NoError(t, r.Await(t.Context(), r.Probe))
	return r
}

func apply(manifests string) error {
	_, err := cluster.Kubectl(context.Background(), manifests, "apply", "-f", "-")
	return err
}

func modRule(namespace, name, spec string) string {
	return fmt.Sprintf("---\n{apiVersion: api.kubemod.io/v1beta1, kind: ModRule, metadata: {namespace: %s, name: %s}, spec: {%s}}\n",
		namespace, name, spec)
}

const (
	onConfigMaps = "{select: $.kind, matchValue: ConfigMap}"
	labelling    = "type: Patch, match: [" + onConfigMaps + "], patch: [{op: add, path: /metadata/labels/seen, value: x}]"
	rejecting    = "type: Reject, rejectMessage: '{{ .Target.data.bad }}', match: [" + onConfigMaps + ", {select: $.data.bad}]"
)

// addRules waits until the namespace's rules are in effect.
func addRules(t *testing.T, namespace, manifests string) {
	t.Helper()
	store(t, manifests)
	sh(t, "kubectl wait modrules --all -n %s --for condition=Ready --timeout 1m", namespace)
}

// ruledNamespace has two rules on ConfigMaps: one sets the label "seen", and one rejects the key "bad".
func ruledNamespace(t *testing.T, name string) string {
	t.Helper()
	addRules(t, name, "---\n{apiVersion: v1, kind: Namespace, metadata: {name: "+name+"}}\n"+
		modRule(name, "label", labelling)+modRule(name, "reject", rejecting))
	return name
}

// seen returns the label "seen" that a new ConfigMap would get.
func seen(namespace string) (string, error) {
	return try("kubectl create configmap probe --dry-run=server -o jsonpath={.metadata.labels.seen} -n " + namespace)
}

func requireSeen(t require.TestingT, namespace, want string) {
	label, err := seen(namespace)
	require.NoError(t, err)
	require.Equal(t, want, label)
}

func metrics(t require.TestingT, r *harness.Replica) string {
	response, err := http.Get("http://" + r.MetricsAddr + "/metrics")
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return strings.Join(regexp.MustCompile(`(?m)^dragnet_.*\n`).FindAllString(string(body), -1), "")
}

func leads(t require.TestingT, r *harness.Replica) bool {
	return strings.Contains(metrics(t, r), "dragnet_leader 1\n")
}
