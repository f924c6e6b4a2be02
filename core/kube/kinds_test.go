package kube

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"dragnet/core/doc"
)

func TestKindsWithoutACluster(t *testing.T) {
	crd, err := doc.Parse([]byte(`{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
		"spec": {"group": "a.io", "scope": "Cluster", "names": {"kind": "NetDef", "plural": "net-defs"}}}`))
	require.NoError(t, err)
	kinds := BuiltIn().WithCRDs([]*doc.Value{crd})
	for _, c := range []struct {
		apiVersion, kind, resource string
		namespaced, guessed        bool
	}{
		{"v1", "Endpoints", "endpoints", true, false},
		{"networking.k8s.io/v1", "NetworkPolicy", "networkpolicies.networking.k8s.io", true, false},
		{"storage.k8s.io/v1beta1", "StorageClass", "storageclasses.storage.k8s.io", false, false},
		{"apiextensions.k8s.io/v1", "CustomResourceDefinition", "customresourcedefinitions.apiextensions.k8s.io", false, false},
		{"policy/v1", "Eviction", "pods/eviction", true, false},
		{"a.io/v2", "NetDef", "net-defs.a.io", false, false},
		{"a.io/v1", "Gateway", "gateways.a.io", true, true},
	} {
		kind := schema.FromAPIVersionAndKind(c.apiVersion, c.kind)
		api, served := kinds.Of(kind)
		require.True(t, served)
		assert.Equal(t, c.resource, api.String())
		assert.Equal(t, API{Resource: api.Resource, Version: kind.Version, Kind: kind, Namespaced: c.namespaced, Guessed: c.guessed}, api)
	}
}

func TestKindsOfACluster(t *testing.T) {
	pod := schema.GroupVersionKind{Version: "v1", Kind: "Pod"}
	kinds := NewKinds([]API{{Name: "pods", Subresource: "status", Kind: pod}, {Resource: Pods, Kind: pod}})
	api, served := kinds.Of(pod)
	assert.True(t, served)
	assert.Equal(t, Pods, api.Resource)
	_, served = kinds.Of(PodKind.WithVersion("v2"))
	assert.False(t, served)
}
