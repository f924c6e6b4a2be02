package guard_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"dragnet/core/kube"
	"dragnet/core/kube/guard"
)

func TestFrozen(t *testing.T) {
	for _, test := range []struct {
		object, path string
		want         bool
	}{
		{pod, "", true},
		{pod, "spec", true},
		{pod, "spec containers 0 image", true},
		{pod, "spec tolerations", true},
		{pod, "spec activeDeadlineSeconds", true},
		{pod, "metadata", true},
		{pod, "metadata labels a", false},
		{custom, "spec", false},
		{custom, "metadata name", true},
		{custom, "metadata finalizers", false},
		{custom + ", metadata: {" + deleted + "}", "metadata finalizers", true},
		{deployment, "spec selector matchLabels", true},
		{deployment, "spec template", false},
		{volume, "spec", true},
		{volume, "spec hostPath", true},
		{volume, "spec capacity storage", false},
		{service, "spec clusterIP", true},
		{service, "spec ports", false},
		{configMap, "data a", false},
		{configMap + ", immutable: true", "data a", true},
		{"apiVersion: v1, kind: Secret", "type", true},
	} {
		o := object(t, test.object)
		got := guard.Frozen(kube.KindOf(o).GroupKind(), definitionOf(o), o, strings.Fields(test.path))
		assert.Equal(t, test.want, got, "%q of %s", test.path, test.object)
	}
}

func TestHousekeeping(t *testing.T) {
	for name, test := range map[string]struct {
		kind, stored, requested string
		want                    bool
	}{
		"a finalizer is removed": {pod, "metadata: {finalizers: [a]}", "metadata: {}", true},
		"an owner is added":      {pod, "metadata: {}", "metadata: {ownerReferences: [{name: a}]}", true},
		"the API server's own fields do not count": {
			pod, "metadata: {finalizers: [a], generation: 1}", "metadata: {generation: 2, resourceVersion: '2', managedFields: [{}]}", true,
		},
		"nothing changes":             {pod, "metadata: {finalizers: [a]}", "metadata: {finalizers: [a]}", false},
		"a label changes too":         {pod, "metadata: {finalizers: [a]}", "metadata: {labels: {a: b}}", false},
		"the spec changes too":        {pod, "metadata: {finalizers: [a]}, spec: a", "metadata: {}, spec: b", false},
		"a rollout scales down":       {ownedReplicaSet, "spec: {replicas: 1, template: a}", "spec: {replicas: 0, template: a}", true},
		"the template changes":        {ownedReplicaSet, "spec: {template: a}", "spec: {template: b}", false},
		"a bare ReplicaSet is scaled": {replicaSet, "spec: {replicas: 1, template: a}", "spec: {replicas: 0, template: a}", false},
	} {
		assert.Equal(t, test.want, guard.Housekeeping(object(t, test.kind, test.requested), object(t, test.kind, test.stored)), name)
	}
}

func TestHousekeepingGoesByTheStoredOwner(t *testing.T) {
	assert.False(t, guard.Housekeeping(object(t, ownedReplicaSet, "spec: {replicas: 9}"), object(t, replicaSet, "spec: {replicas: 1}")))
}

func TestNodeNeeds(t *testing.T) {
	for kind, want := range map[[2]string]bool{
		{"", "Node"}:                     true,
		{"", "Event"}:                    true,
		{"", "Binding"}:                  true,
		{"events.k8s.io", "Event"}:       true,
		{"coordination.k8s.io", "Lease"}: true,
		{"", "Lease"}:                    false,
		{"", "Pod"}:                      false,
		{"example.com", "Node"}:          false,
	} {
		assert.Equal(t, want, guard.NodeNeeds(kind[0], kind[1]), kind)
	}
}

func TestOptedOut(t *testing.T) {
	for metadata, want := range map[string]bool{
		"labels: {admission.kubemod.io/ignore: 'true'}":      true,
		"labels: {admission.kubemod.io/ignore: 'True'}":      false,
		"labels: {admission.kubemod.io/ignore: 'false'}":     false,
		"annotations: {admission.kubemod.io/ignore: 'true'}": false,
	} {
		assert.Equal(t, want, guard.OptedOut(object(t, "metadata: {"+metadata+"}")), metadata)
	}
	assert.False(t, guard.OptedOut(nil))
}

func TestTerminating(t *testing.T) {
	for metadata, want := range map[string]bool{deleted: true, "deletionTimestamp: null": false, "name: a": false} {
		assert.Equal(t, want, guard.Terminating(object(t, "metadata: {"+metadata+"}")), metadata)
	}
	assert.False(t, guard.Terminating(nil))
}

func TestKubeletMaySetLabel(t *testing.T) {
	for key, want := range map[string]bool{
		"pool": true, "example.com/pool": true, "notkubernetes.io/a": true, "kubernetes.io": true, "kubernetes.io/os": true,
		"node.kubernetes.io/a": true, "x.kubelet.kubernetes.io/a": true,
		"node-restriction.kubernetes.io/pool": false, "node-role.kubernetes.io/worker": false,
		"kubernetes.io/role": false, "a.k8s.io/b": false,
	} {
		assert.Equal(t, want, guard.KubeletMaySetLabel(key), key)
	}
}
