package cluster

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/go-logr/logr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"

	"dragnet/test/controlplane"
)

func TestOnAnAPIServer(t *testing.T) {
	plane, err := controlplane.Start(t.Context())
	require.NoError(t, err)
	defer plane.Stop()
	config, err := LoadConfig(plane.Kubeconfig, "")
	require.NoError(t, err)
	httpClient, err := rest.HTTPClientFor(config)
	require.NoError(t, err)
	c, err := newCluster(config, httpClient, logr.Discard())
	require.NoError(t, err)
	create := func(kind, name string) {
		_, err := plane.Kubectl(t.Context(),
			fmt.Sprintf(`{"apiVersion": "v1", "kind": %q, "metadata": {"name": %q, "annotations": {"a": "b"}}}`, kind, name),
			"apply", "-f", "-")
		require.NoError(t, err)
	}

	t.Run("watchers share a cache until the last lets go", func(t *testing.T) {
		source := Source{Resource: corev1.SchemeGroupVersion.WithResource("configmaps"), Namespace: "default"}
		seen := make(chan string, 10)
		first := c.NewWatcher(func(*Object) {})
		second := c.NewWatcher(func(object *Object) {
			if object != nil {
				seen <- object.Name
			}
		})
		first.Watch(source)
		shared := c.Cache(source)
		second.Watch(source)
		first.Watch()
		require.Same(t, shared, c.Cache(source))
		create("ConfigMap", "new")
		assert.Equal(t, "new", <-seen)
		second.Watch()
		assert.Nil(t, c.Cache(source))
	})

	t.Run("a miss is read live", func(t *testing.T) {
		// A cache that selects nothing is the one way to be sure that it misses.
		source := Source{Resource: c.Namespaces.Resource, Name: "no-such-name"}
		c.NewWatcher(func(*Object) {}).Watch(source)
		empty := c.Cache(source)
		create("Namespace", "new")
		found, err := c.get(t.Context(), empty, "new")
		require.NoError(t, err)
		assert.JSONEq(t, `{"a": "b"}`, string(found.Get("metadata", "annotations").JSON()))
		assert.Nil(t, found.Get("metadata", "managedFields"))
		for _, name := range []string{"absent", "", "..", "new/status"} {
			found, err := c.get(t.Context(), empty, name)
			require.NoError(t, err, name)
			assert.Nil(t, found, name)
		}

		ended, cancel := context.WithDeadline(t.Context(), time.Now())
		defer cancel()
		_, err = c.get(ended, empty, "new")
		assert.ErrorIs(t, err, context.DeadlineExceeded, "a failure must not pass for absence")
	})

	require.NoError(t, c.refreshKinds(t.Context()))
	t.Run("lookups", func(t *testing.T) { testLookups(t, c, plane) })

	for _, running := range slices.Collect(maps.Values(c.caches)) {
		running.stop() // an API server waits for its watches before it ends
	}
}

func TestTheItemsOfAListGetTheirKind(t *testing.T) {
	page, err := splitPage([]byte(`{"apiVersion": "v1", "kind": "PodList", "metadata": {"resourceVersion": "7", "continue": "c"},
"items": [{"metadata": {"name": "a"}}]}`))
	require.NoError(t, err)
	assert.Equal(t, "7 c", page.resourceVersion+" "+page.continueToken)
	object, err := decodeItem(page.Items[0], page.itemType)
	require.NoError(t, err)
	assert.JSONEq(t, `{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}}`, string(object.Value.JSON()))
}
