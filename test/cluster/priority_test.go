package cluster

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// It is not parallel, as the cluster's default class reaches every Pod.
func TestTenantPriorityClasses(t *testing.T) {
	withoutRules(t)
	const sample, ns = job("priority-classes"), "acme-web"
	naming := func(class string) string { return "priorityClassName: " + class + ", " + plainContainer }
	refusal := func(class string) string { return "this tenant may not use the priority class " + class }
	const fields = "{.spec.priorityClassName} {.spec.priority} {.spec.preemptionPolicy}"
	// gets goes by a plain create, as controllers do.
	gets := func(t require.TestingT, namespace string) string {
		return pipe(t, pod(namespace, "probe", ""), "create --dry-run=server -f - -o", "jsonpath="+fields)
	}

	kubectl(t, "apply -f "+sample.path("setup"))
	kubectl(t, "wait --for condition=Established crd/tenants.example.com")
	kubectl(t, "apply -f "+sample.path("objects"))
	pipe(t, podWith(ns, "old", naming("platinum"))+pod(ns, "classless", "")+deploymentWith(ns, "old", naming("platinum")), "create -f -")
	applyRules(t, sample.read(t, "rules"))

	sample.judges(t, sample.read(t, "allowed")+podWith(ns, "listed", naming("batch"))+podWith(ns, "pattern", naming("acme-urgent"))+
		podWith(ns, "labelled", naming("silver"))+podWith(ns, "usual", naming("standard"))+
		deploymentWith(ns, "none", plainContainer)+podWith("default", "no-tenant", naming("platinum")))
	assert.Equal(t, "standard 100 Never", get(t, "pod web -n "+ns, fields))
	assert.Equal(t, "batch 10 PreemptLowerPriority", get(t, "pod listed -n "+ns, fields))
	assert.Empty(t, get(t, "deployment none -n "+ns, "{.spec.template.spec.priorityClassName}"))
	assert.Equal(t, "0 PreemptLowerPriority", strings.TrimSpace(gets(t, "default")))

	sample.judges(t, sample.read(t, "rejected")+deploymentWith(ns, "greedy", naming("system-cluster-critical")),
		refusal("platinum"), refusal("system-cluster-critical"))
	eventually(t, func(c *assert.CollectT) {
		assert.Regexp(c, `Warning +Rejected .*Pod "greedy" in "acme-web"`,
			kubectl(c, "describe modrule allowed-priority-classes -n "+system))
	})

	kubectl(t, "label pod/old pod/classless deployment/old still=updatable -n "+ns)
	_, err := try(deploymentWith(ns, "old", naming("system-cluster-critical")), "replace -f -")
	require.ErrorContains(t, err, refusal("system-cluster-critical"))

	kubectl(t, "create priorityclass everyone --global-default --value 7")
	defer kubectl(t, "delete priorityclass everyone")
	eventually(t, func(c *assert.CollectT) {
		assert.Equal(c, "everyone 7 PreemptLowerPriority", gets(c, "default"))
		assert.Equal(c, "standard 100 Never", gets(c, ns))
	})
	sample.judges(t, sample.read(t, "allowed"))
	assert.Equal(t, "standard 100 Never", get(t, "pod web -n "+ns, fields))
	sample.judges(t, podWith(ns, "explicit", naming("everyone")), refusal("everyone"))

	kubectl(t, `patch tenant acme --type merge -p {"priorityClasses":{"default":"gone"}}`)
	eventually(t, func(c *assert.CollectT) {
		_, err := try(pod(ns, "probe", ""), "create --dry-run=server -f -")
		assert.ErrorContains(c, err, "no PriorityClass with name gone")
	})
	kubectl(t, `patch tenant acme --type merge -p {"priorityClasses":null}`)
	eventually(t, func(c *assert.CollectT) { assert.Equal(c, "everyone 7 PreemptLowerPriority", gets(c, ns)) })
	_, err = try(podWith(ns, "late", naming("silver")), "create -f -")
	require.ErrorContains(t, err, refusal("silver"))
	kubectl(t, "label pod/web pod/labelled still=updatable -n "+ns)
}
