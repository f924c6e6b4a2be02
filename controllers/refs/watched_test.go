package refs

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	"dragnet/controllers/watch"
	"dragnet/test/controlplane"
)

// The cache is never started, which is the one way to be sure that it misses.
func TestAMissIsReadLive(t *testing.T) {
	plane, err := controlplane.Start(t.Context())
	require.NoError(t, err)
	defer plane.Stop()
	config, err := clientcmd.BuildConfigFromFlags("", plane.Kubeconfig)
	require.NoError(t, err)
	httpClient, err := rest.HTTPClientFor(config)
	require.NoError(t, err)
	client, err := watch.NewClient(config, httpClient)
	require.NoError(t, err)
	namespaces := newWatched(client, "namespaces")

	_, err = plane.Kubectl(t.Context(), `{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "new", "annotations": {"a": "b"}}}`,
		"apply", "-f", "-")
	require.NoError(t, err)
	found, err := namespaces.get(t.Context(), "new")
	require.NoError(t, err)
	assert.JSONEq(t, `{"a": "b"}`, string(found.Get("metadata", "annotations").JSON()))
	assert.Nil(t, found.Get("metadata", "managedFields"))

	for _, name := range []string{"absent", "", "..", "new/status"} {
		found, err := namespaces.get(t.Context(), name)
		require.NoError(t, err, name)
		assert.Nil(t, found, name)
	}

	plane.Stop()
	_, err = namespaces.get(t.Context(), "new")
	assert.ErrorContains(t, err, "read namespaces/new", "a failure must not pass for absence")
}
