package operations

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	core "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/clientcmd"

	"dragnet/test/harness"
)

// load writes good and bad ConfigMaps, and changes the rules, until the test ends.
type load struct {
	mu       sync.Mutex
	answered int
	failures []error
}

func startLoad(t *testing.T, namespace string) (l *load, configMaps core.ConfigMapInterface) {
	config, err := clientcmd.BuildConfigFromFlags("", cluster.Kubeconfig)
	require.NoError(t, err)
	config.QPS = -1
	configMaps, l = core.NewForConfigOrDie(config).ConfigMaps(namespace), &load{}
	var workers sync.WaitGroup
	t.Cleanup(workers.Wait)
	every := func(pause time.Duration, write func(ctx context.Context, round int) error) {
		workers.Go(func() {
			for round := 0; t.Context().Err() == nil; round++ {
				l.record(write(t.Context(), round))
				time.Sleep(pause)
			}
		})
	}
	for range 4 {
		every(20*time.Millisecond, func(ctx context.Context, round int) error {
			object := &corev1.ConfigMap{GenerateName: "load-"}
			if round%2 == 1 {
				object.Data = map[string]string{"bad": "yes"}
			}
			_, err := configMaps.Create(ctx, object, metav1.CreateOptions{})
			if object.Data != nil && err != nil && strings.Contains(err.Error(), "operation rejected by") {
				return nil
			}
			return err
		})
	}
	// Both rules under test get new versions, and a third moves the registration to and fro.
	every(400*time.Millisecond, func(_ context.Context, round int) error {
		return apply(modRule(namespace, "label", fmt.Sprintf("%s, executionTier: %d", labelling, round)) +
			modRule(namespace, "reject", strings.Replace(rejecting, "{{", fmt.Sprint(round, " {{"), 1)) +
			modRule(namespace, "moving", strings.Replace(labelling, "ConfigMap", []string{"Service", "Job"}[round%2], 1)))
	})
	return l, configMaps
}

func (l *load) record(err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err != nil {
		l.failures = append(l.failures, err)
	} else {
		l.answered++
	}
}

// during returns the requests that failed between the start of fault and the cluster's recovery.
func (l *load) during(t *testing.T, name string, fault func()) (failures []error) {
	t.Helper()
	began, total := time.Now(), 0
	fault()
	eventually(t, func(c *assert.CollectT) {
		time.Sleep(time.Second / 2)
		l.mu.Lock()
		defer l.mu.Unlock()
		assert.True(c, l.answered > 0 && len(l.failures) == 0, "requests still fail: %v", l.failures)
		failures, total = append(failures, l.failures...), total+l.answered
		l.answered, l.failures = 0, nil
	})
	t.Logf("%s: %d requests answered and %d failed in %s", name, total, len(failures), time.Since(began).Round(time.Second/10))
	return failures
}

func TestFaultsUnderLoad(t *testing.T) {
	install(t)
	service := newProxy(t)
	add := func() {
		service.add(t, start(t, "--enable-leader-election", "--webhook-url", "https://"+service.Addr().String(),
			"--shutdown-delay", "1500ms", "--certificate-overlap", "4s"))
	}
	leader := func() (found *harness.Replica) {
		eventually(t, func(c *assert.CollectT) {
			var leaders []*harness.Replica
			for _, r := range service.replicas() {
				if leads(c, r) {
					leaders = append(leaders, r)
				}
			}
			require.Len(c, leaders, 1)
			found = leaders[0]
		})
		return found
	}
	add()
	add()
	ns := ruledNamespace(t, "faults")
	l, configMaps := startLoad(t, ns)
	n := newTenant(t)
	n.allow()
	n.kubectl("label serviceaccount a colour=earlier")
	n.rule("g", generating(settings, labelled("colour: red")), "1 1 0")
	// Only through a working leader does a rule on a new kind get Ready, and drift get repaired.
	newRule := func(kind string) {
		name := strings.ToLower(kind)
		store(t, modRule(ns, name, strings.Replace(labelling, "ConfigMap", kind, 1)))
		uid := n.kubectl("patch configmap a -p '{\"data\": {\"by\": \"edit\"}}' -o jsonpath={.metadata.uid}")
		n.kubectl("label serviceaccount a colour=edit --overwrite")
		sh(t, "kubectl wait modrule/%s -n %s --for condition=Ready --timeout 1m", name, ns)
		began := time.Now()
		n.has("made "+uid, "configmap a", "{.data.by} {.metadata.uid}")
		n.has("red", "serviceaccount a", "{.metadata.labels.colour}")
		t.Logf("drift was repaired %s later", time.Since(began).Round(time.Second/10))
	}

	assert.Empty(t, l.during(t, "rolling restart", func() {
		for _, old := range service.replicas() {
			add()
			require.NoError(t, old.Stop())
			assert.NotContains(t, old.Log(), "forbidden")
		}
		newRule("Role")
	}))
	assert.Empty(t, l.during(t, "certificate rotation", func() {
		requireRotation(t, service.replicas(), func() { follow(t, "operations.md", "Certificates") })
	}))
	l.during(t, "kill -9 of the leader", func() {
		leader().Kill()
		add()
		newRule("Ingress")
	})
	l.during(t, "API server restart", func() {
		// The outage lasts until the leader has lost its lease.
		deposed := leader()
		cluster.KillAPIServer()
		eventually(t, func(c *assert.CollectT) { assert.False(c, leads(c, deposed)) })
		require.NoError(t, cluster.RestartAPIServer(t.Context()))
		back := time.Now()
		newRule("CronJob")
		t.Logf("a new rule was ready %s after the API server", time.Since(back).Round(time.Second/10))
		eventually(t, func(c *assert.CollectT) {
			for _, r := range service.replicas() {
				assert.Contains(c, metrics(c, r), "dragnet_rules 7\n")
			}
		})
		t.Logf("and on every replica after %s", time.Since(back).Round(time.Second/10))
	})
	assert.Len(t, service.replicas(), 2, "both replicas stayed ready")
	n.kubectl("delete modrule g --timeout 1m")
	assert.Equal(t, "earlier", n.kubectl("get configmaps,serviceaccounts -o jsonpath={..colour}{..by}"))

	stored, err := configMaps.List(t.Context(), metav1.ListOptions{})
	require.NoError(t, err)
	require.NotEmpty(t, stored.Items)
	for _, object := range stored.Items {
		require.Equal(t, "x", object.Labels["seen"], "%s was admitted unpatched", object.Name)
		require.Empty(t, object.Data, "%s was admitted unchecked", object.Name)
	}
}
