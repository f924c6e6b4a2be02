package cluster

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/api/v1beta1"
	"dragnet/controllers/rules"
)

// neverSlips makes a request the moment that a watch reports Ready, which is sooner than kubectl could.
// Every second rule needs a new registration, and the others only a replica that has them.
func neverSlips(t *testing.T, prefix string, count int) {
	config, err := clientcmd.BuildConfigFromFlags("", cluster.Kubeconfig)
	require.NoError(t, err)
	config.QPS = -1
	scheme := runtime.NewScheme()
	require.NoError(t, corev1.AddToScheme(scheme))
	require.NoError(t, v1beta1.AddToScheme(scheme))
	c, err := client.NewWithWatch(config, client.Options{Scheme: scheme})
	require.NoError(t, err)
	events, err := c.Watch(t.Context(), &v1beta1.ModRuleList{},
		&client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0", TimeoutSeconds: new(int64(60))}})
	require.NoError(t, err)
	defer events.Stop()

	for i := range count {
		names := metav1.ObjectMeta{Namespace: fmt.Sprint(prefix, i/2), Name: fmt.Sprint("rule-", i)}
		require.NoError(t, client.IgnoreAlreadyExists(c.Create(t.Context(), &corev1.Namespace{Name: names.Namespace})))
		rule := &v1beta1.ModRule{ObjectMeta: names, Spec: v1beta1.ModRuleSpec{
			Type:  v1beta1.TypeReject,
			Match: []v1beta1.Criterion{{Select: fmt.Sprintf(`$.kind == "ConfigMap" && $.metadata.name == %q`, names.Name)}},
		}}
		require.NoError(t, c.Create(t.Context(), rule))
		for ready := false; !ready; {
			event, open := <-events.ResultChan()
			require.True(t, open, "%s never became Ready", names.Name)
			m, ok := event.Object.(*v1beta1.ModRule)
			ready = ok && m.UID == rule.UID && meta.IsStatusConditionTrue(m.Status.Conditions, v1beta1.ConditionReady)
		}
		require.ErrorContains(t, c.Create(t.Context(), &corev1.ConfigMap{ObjectMeta: names}), names.Namespace+"/"+names.Name)
	}
}

func TestReadyMeansInEffectOnEveryReplica(t *testing.T) {
	withoutRules(t)
	neverSlips(t, "alone-", 20)

	ns := withTenant(t)
	pipe(t, modRule(ns, "peek", peeking), "apply --as tenant -f -")
	leader := dragnet
	follower, err := cluster.NewReplica()
	require.NoError(t, err)
	notes := func(t require.TestingT) string {
		return kubectl(t, "get lease "+rules.ReplicasLease+" -n "+system, "-o", "go-template={{len .metadata.annotations}}")
	}
	whileDown(t, func() {
		// The follower is registered, so every answer comes from its store.
		flags := []string{"--enable-leader-election", "--webhook-url", follower.WebhookURL()}
		kubectl(t, "delete lease dragnet --ignore-not-found -n "+system)
		require.NoError(t, leader.Start(flags...))
		defer func() { require.NoError(t, leader.Stop()) }()
		eventually(t, func(c *assert.CollectT) { kubectl(c, "get lease dragnet -n "+system) })
		require.NoError(t, follower.Start(flags...))
		defer follower.Kill()
		require.NoError(t, follower.AwaitReady(t.Context()))
		eventually(t, func(c *assert.CollectT) { pipe(c, modRule("default", "first", onKind("Secret")), "apply -f -") })

		assert.Equal(t, "old", seen(t, ns, "probe"), "a replica that is ready has its caches")
		forbidSecrets(t, ns)

		neverSlips(t, "together-", 20)
		assert.Equal(t, "2", notes(t))
		eventually(t, func(c *assert.CollectT) { assert.Empty(c, seen(c, ns, "probe"), "the follower stops a rule too") })
	})

	// The follower was killed, and left its note behind.
	eventually(t, func(c *assert.CollectT) { pipe(c, modRule("default", "last", onKind("Secret")), "apply -f -") })
	awaitReason(t, "default", "last", v1beta1.ReasonActive)
	assert.Equal(t, "1", notes(t))
}
