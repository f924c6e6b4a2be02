package cluster

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestANewNamespaceIsAReference(t *testing.T) {
	t.Parallel()
	applyRule(t, system, "fresh", "targetNamespaceRegex: '^fresh-', "+
		labelling("probe", "{{ .Target.syntheticRefs.namespace.metadata.labels.owner }}"))
	var file strings.Builder
	var want []string
	for i := range 10 {
		name := fmt.Sprint("fresh-", i)
		file.WriteString(manifest("v1", "Namespace", "name: "+name+", labels: {owner: "+name+"}", "spec: {}"))
		file.WriteString(manifest("v1", "ConfigMap", "name: probe, namespace: "+name, "data: {}"))
		want = append(want, name)
	}
	assert.Equal(t, want, strings.Fields(pipe(t, file.String(), "create -f -", "-o", `jsonpath={.metadata.labels.seen}{"\n"}`)))

	kubectl(t, "label namespace fresh-0 owner=changed --overwrite")
	kubectl(t, "delete configmap probe -n fresh-0")
	eventually(t, func(c *assert.CollectT) { assert.Equal(c, "changed", seen(c, "fresh-0", "probe")) })
}

// bind does what the scheduler does.
func bind(namespace, pod, node, query string) error {
	binding := fmt.Sprintf(`{"apiVersion": "v1", "kind": "Binding", "metadata": {"name": %q}, "target": {"name": %q}}`, pod, node)
	_, err := try(binding, fmt.Sprintf("create --raw /api/v1/namespaces/%s/pods/%s/binding%s -f -", namespace, pod, query))
	return err
}

func TestBindingGivesTheNodeReference(t *testing.T) {
	t.Parallel()
	const asks = `ref.kubemod.io/inject-node-ref: "true"`
	ns := newNamespace(t)
	state := func(pod string) string {
		return get(t, "pod -n "+ns+" "+pod, `{.spec.nodeName}|{.metadata.annotations.ref\.kubemod\.io/nodename}|{.metadata.labels.zone}`)
	}
	applyRule(t, ns, "zone", `type: Patch, match: [{select: $.syntheticRefs.node.metadata.labels.zone}],
		patch: [{op: add, path: /metadata/labels/zone, value: '{{ .Target.syntheticRefs.node.metadata.labels.zone }}'}]`)
	applyRule(t, ns, "refuse", `type: Reject, admissionOperations: [UPDATE], match: [{select: $.metadata.name, matchValue: refused}]`)
	pipe(t, manifest("v1", "Node", "name: worker, labels: {zone: east}", "spec: {}")+
		pod(ns, "asks", asks)+pod(ns, "refused", asks)+pod(ns, "plain", ""), "create -f -")

	require.NoError(t, bind(ns, "asks", "worker", "?dryRun=All"))
	assert.Equal(t, "||", state("asks"), "a dry run writes nothing")
	require.NoError(t, bind(ns, "asks", "worker", ""))
	assert.Equal(t, "worker|worker|east", state("asks"))
	require.ErrorContains(t, bind(ns, "asks", "another", ""), "already assigned")
	assert.Equal(t, "worker|worker|east", state("asks"), "a refused binding leaves no trace")

	require.NoError(t, bind(ns, "plain", "worker", ""))
	assert.Equal(t, "worker||", state("plain"))
	require.NoError(t, bind(ns, "refused", "worker", ""), "the Pod is bound although its update is rejected")
	assert.Equal(t, "worker||", state("refused"))
}
