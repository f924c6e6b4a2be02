package library_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/yamldoc"
)

func TestThePodsOfAnOldWorkloadKeepComing(t *testing.T) {
	value := func(text string) *doc.Value {
		v, err := yamldoc.Parse(text)
		require.NoError(t, err)
		return v
	}
	old := value(`{apiVersion: apps/v1, kind: Deployment, metadata: {name: old, creationTimestamp: '2020-01-01T00:00:00Z'},
		spec: {template: {spec: {hostNetwork: true,
		containers: [{name: a, image: app, ports: [{containerPort: 80}], resources: {limits: {memory: 16Gi}}}]}}}}`)
	rules := compile(t, read(t), "pss-", "max-resources", "require-", "no-latest-tag", "allowed-registries")
	req := &engine.Request{Operation: v1beta1.Create, Namespace: "shop", Now: time.Now(), Object: old}
	require.NotEmpty(t, engine.Evaluate(t.Context(), rules, req).Rejections)

	// The spec is as the API server completes it.
	pod := req.ForPod(old)
	pod.Object = pod.Object.With("spec", value(`{hostNetwork: true, priority: 0, tolerations: [{key: node.kubernetes.io/not-ready}],
		volumes: [{name: kube-api-access-x, projected: {}}],
		containers: [{name: a, image: app, ports: [{containerPort: 80, hostPort: 80}],
		resources: {limits: {memory: 16Gi}, requests: {memory: 16Gi}},
		volumeMounts: [{name: kube-api-access-x, mountPath: /var/run/secrets/kubernetes.io/serviceaccount}]}]}`))
	assert.Empty(t, engine.Evaluate(t.Context(), rules, pod).Rejections)
}
