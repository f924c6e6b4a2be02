// Package cluster tests the dragnet binary on a real API server, under the shipped RBAC, with kubectl.
//
// The tests share one control plane and one replica. Parallel ones keep to their own namespaces and
// names. The others run first, and leave the replica running and registered.
package cluster

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/test/harness"
)

const system = v1beta1.DefaultSystemNamespace

var (
	cluster *harness.Cluster
	dragnet *harness.Replica
)

func TestMain(m *testing.M) {
	if err := run(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(m *testing.M) (err error) {
	ctx := context.Background()
	cluster, err = harness.Install(ctx)
	if err != nil {
		return err
	}
	defer cluster.Stop()
	dragnet, err = cluster.Serve(ctx)
	if err != nil {
		return err
	}
	defer func() { dragnet.Kill() }()
	if m.Run() != 0 {
		return fmt.Errorf("the end of Dragnet's log:\n%s", dragnet.LogTail())
	}
	return nil
}

// try runs kubectl with the words of command and then the extra arguments.
func try(stdin, command string, extra ...string) (string, error) {
	return cluster.Kubectl(context.Background(), stdin, append(strings.Fields(command), extra...)...)
}

func pipe(t require.TestingT, stdin, command string, extra ...string) string {
	output, err := try(stdin, command, extra...)
	require.NoError(t, err, "kubectl %s", command)
	return output
}

func kubectl(t require.TestingT, command string, extra ...string) string {
	return pipe(t, "", command, extra...)
}

// get returns the fields of a stored object that a JSONPath template names.
func get(t require.TestingT, object, template string) string {
	return kubectl(t, "get "+object, "-o", "jsonpath="+template)
}

// eventually waits for what has no status to tell when it is done.
func eventually(t *testing.T, check func(*assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, time.Minute, 100*time.Millisecond)
}

// newNamespace creates a namespace that is named after the test.
func newNamespace(t *testing.T) string {
	name := strings.ToLower(strings.ReplaceAll(t.Name(), "/", "-"))
	name = name[:min(len(name), 63)]
	kubectl(t, "create namespace "+name)
	return name
}

// manifest returns an object as YAML. Its metadata and its other fields are given in flow style.
func manifest(apiVersion, kind, metadata, fields string) string {
	return fmt.Sprintf("---\n{apiVersion: %s, kind: %s, metadata: {%s}, %s}\n", apiVersion, kind, metadata, fields)
}

func modRule(namespace, name, spec string) string {
	return manifest("api.kubemod.io/v1beta1", "ModRule", "namespace: "+namespace+", name: "+name, "spec: {"+spec+"}")
}

// labelling is the spec of a rule that sets the label "seen" on objects with the given name.
func labelling(name, value string) string {
	return fmt.Sprintf(`type: Patch, match: [{select: $.metadata.name, matchValue: %q}],
		patch: [{op: add, path: /metadata/labels/seen, value: %q}]`, name, value)
}

// applyRule writes a rule and waits until it is in effect.
func applyRule(t *testing.T, namespace, name, spec string) {
	t.Helper()
	pipe(t, modRule(namespace, name, spec), "apply -f -")
	awaitReason(t, namespace, name, v1beta1.ReasonActive)
}

// awaitReason waits until the rule's present generation has a Ready condition with that reason.
func awaitReason(t *testing.T, namespace, name, reason string) {
	t.Helper()
	ready := "False"
	if reason == v1beta1.ReasonActive {
		ready = "True"
	}
	eventually(t, func(c *assert.CollectT) {
		generation, status, _ := strings.Cut(get(c, "modrule -n "+namespace+" "+name,
			"{.metadata.generation} {.status.observedGeneration} {.status.conditions[0]['observedGeneration','status','reason']}"), " ")
		assert.Equal(c, strings.Join([]string{generation, generation, ready, reason}, " "), status)
	})
}

// seen returns the label "seen" that a new ConfigMap would get.
func seen(t require.TestingT, namespace, name string) string {
	return kubectl(t, "create configmap "+name+" -n "+namespace+" --dry-run=server -o jsonpath={.metadata.labels.seen}")
}

// whileDown stops Dragnet, calls do, and starts it again.
func whileDown(t *testing.T, do func()) {
	t.Helper()
	require.NoError(t, dragnet.Stop(), "SIGTERM ends it with 0")
	defer func() {
		require.NoError(t, dragnet.Start())
		require.NoError(t, dragnet.AwaitReady(t.Context()))
	}()
	do()
}
