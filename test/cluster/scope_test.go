package cluster

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"dragnet/api/v1beta1"
)

func TestClusterScopedObjects(t *testing.T) {
	t.Parallel()
	const name = "cluster-scoped"
	const created = " -o jsonpath={.metadata.labels.seen}"
	applyRule(t, system, name, labelling(name, "system"))
	assert.Equal(t, "system", kubectl(t, "create namespace "+name+created))
	assert.Equal(t, "system", kubectl(t, "create clusterrole "+name+" --verb get --resource pods"+created))
	assert.Equal(t, "system", pipe(t, manifest("v1", "Node", "name: "+name, "spec: {}"), "create -f -"+created))
	assert.Empty(t, seen(t, name, name), "the rule has no targetNamespaceRegex")

	applyRule(t, name, "own", labelling(name, "tenant"))
	assert.Equal(t, "tenant", seen(t, name, name))
	assert.Empty(t, seen(t, "default", name))
	assert.Equal(t, "system", kubectl(t, "annotate namespace "+name+" a=b"+created), "a tenant's rules do not reach its Namespace")
}

func TestNamespacesThatAreLeftAlone(t *testing.T) {
	t.Parallel()
	const name = "everywhere"
	ns := newNamespace(t)
	applyRule(t, system, name, "targetNamespaceRegex: '.*', "+labelling(name, "x"))
	applyRule(t, ns, "own", labelling("other", "x"))
	assert.Equal(t, "x", seen(t, ns, name))
	assert.Empty(t, seen(t, system, name))
	assert.Empty(t, seen(t, "kube-system", name))

	pipe(t, modRule("kube-system", "dormant", labelling(name, "x")), "apply -f -")
	awaitReason(t, "kube-system", "dormant", v1beta1.ReasonNamespaceIgnored)

	kubectl(t, "label namespace "+ns+" "+v1beta1.IgnoreLabel+"=true")
	awaitReason(t, ns, "own", v1beta1.ReasonNamespaceIgnored)
	assert.Empty(t, seen(t, ns, name))
	kubectl(t, "label namespace "+ns+" "+v1beta1.IgnoreLabel+"-")
	awaitReason(t, ns, "own", v1beta1.ReasonActive)
	assert.Equal(t, "x", seen(t, ns, name))
}
