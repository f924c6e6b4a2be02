package operations

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
)

// These are cases of TestGenerateLosesNothing.

const configMapNames = "{.items[*].metadata.name}"

func makesOnce(n tenant) outage {
	spec := generating(object("ConfigMap", "name: 'edited-{{ .Target.metadata.name }}'", "data: {k: made}"),
		object("ConfigMap", "name: 'deleted-{{ .Target.metadata.name }}'", ""))
	n.rule("r", spec+", generateOptions: {sync: Once}", "1 1 0")
	n.kubectl(`patch configmap edited-a -p '{"data": {"k": "mine"}}'`)
	n.kubectl("delete configmap deleted-a")
	addTarget := func(n tenant, name string) {
		n.kubectl("create serviceaccount %s", name)
		n.kubectl("label serviceaccount %s on=1", name)
	}
	addTarget(n, "b")
	awaitCounts(n.T, n.ns, "r", "2 2 0")
	n.has("deleted-b edited-a edited-b", "configmaps", configMapNames)
	return outage{
		meanwhile: func(n tenant) { addTarget(n, "c") },
		afterwards: func(n tenant) {
			awaitCounts(n.T, n.ns, "r", "3 3 0")
			n.has("deleted-b deleted-c edited-a edited-b edited-c", "configmaps", configMapNames)
			n.has("mine", "configmap edited-a", "{.data.k}")

			n.rule("r", spec, "3 3 0")
			n.has("made", "configmap edited-a", "{.data.k}")
			n.has("deleted-a", "configmap deleted-a", "{.metadata.name}")
		},
	}
}

func keepsOnRemove(n tenant) outage {
	n.kubectl("annotate serviceaccount a one=1 two=2")
	n.rule("r", generating(object("ConfigMap", "name: '{{ .#0 }}'", ""), object("ServiceAccount", sameName+", labels: {set: x}", ""))+
		", forEach: '$.metadata.annotations[*]', generateOptions: {onRemove: Keep}", "1 1 0")
	n.kubectl("annotate serviceaccount a one- three=3")
	n.has("one three two", "configmaps", configMapNames)
	n.kubectl("label serviceaccount a on-")
	awaitCounts(n.T, n.ns, "r", "0 0 0")
	return outage{afterwards: func(n tenant) {
		n.kubectl("delete modrule r")
		n.has("one three two", "configmaps", configMapNames)
		n.has("x", "serviceaccount a", "{.metadata.labels.set}")
	}}
}

func followsExceptions(n tenant) outage {
	store(n.T, modRule(system, n.ns, generating(object("ConfigMap", sameName, ""))+", targetNamespaceRegex: '^"+n.ns+"$'"))
	n.has("a", "configmaps", configMapNames)
	require.NoError(n, apply(fmt.Sprintf(
		"---\n{apiVersion: %s, kind: %s, metadata: {name: x, namespace: %s}, spec: {rules: [%[3]s], reason: r}}",
		v1beta1.GroupVersion, v1beta1.ExceptionKind, n.ns)))
	n.has("", "configmaps", configMapNames)
	return outage{afterwards: func(n tenant) {
		n.kubectl("delete modruleexception x")
		n.has("a", "configmaps", configMapNames)
	}}
}

func restartsOnChange(n tenant) outage {
	n.kubectl("create configmap settings --from-literal colour=red")
	n.kubectl("create secret generic login --from-literal user=a")
	n.kubectl("create deployment web --image app")
	n.kubectl("set env deployment/web --from configmap/settings")
	n.kubectl("set env deployment/web --from secret/login")
	n.kubectl("annotate deployment web example.com/restart-on-change=true")
	template := func(t require.TestingT) string {
		return sh(t, "%s", field("-n "+n.ns+" deployment web", "{.spec.template}"))
	}
	addRule := func(t *testing.T) {
		sh(t, "kubectl apply -f samples/library/restart-on-change.yaml")
		awaitCounts(t, system, "restart-on-change", "1 1 0")
	}
	before := template(n)
	addRule(n.T)
	assert.Equal(n, before, template(n), "adding the rule restarts nothing")
	for _, change := range []string{
		`configmap settings -p '{"data": {"colour": "blue"}}'`, `configmap settings -p '{"data": {"colour": "red"}}'`,
		`secret login -p '{"stringData": {"user": "b"}}'`,
	} {
		n.kubectl("patch %s", change)
		eventually(n.T, func(c *assert.CollectT) { assert.NotEqual(c, before, template(c), change) })
		before = template(n)
	}
	n.kubectl("delete secret login")
	awaitCounts(n.T, system, "restart-on-change", "0 0 0")
	n.kubectl("create secret generic login --from-literal user=b")
	awaitCounts(n.T, system, "restart-on-change", "1 1 0")
	assert.Equal(n, before, template(n), "nor does replacing a Secret with an equal one")
	return outage{afterwards: func(n tenant) {
		sh(n, "kubectl delete -f samples/library/restart-on-change.yaml")
		assert.Equal(n, before, template(n), "nor does deleting it")
		addRule(n.T)
		assert.Equal(n, before, template(n), "nor adding it again")
	}}
}
