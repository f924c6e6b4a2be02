package config_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"dragnet/config"
)

func objects[T any](t *testing.T, image string, kinds ...string) []T {
	t.Helper()
	bundle, err := config.Bundle(image)
	require.NoError(t, err)
	var found []T
	for document := range strings.SplitSeq(bundle, "\n---\n") {
		var header metav1.TypeMeta
		require.NoError(t, yaml.Unmarshal([]byte(document), &header))
		if slices.Contains(kinds, header.Kind) {
			var object T
			require.NoError(t, yaml.UnmarshalStrict([]byte(document), &object))
			found = append(found, object)
		}
	}
	require.Len(t, found, len(kinds))
	return found
}

func TestImageStaysText(t *testing.T) {
	digest := "registry.example.com:5000/dragnet@sha256:" + strings.Repeat("0", 64)
	for _, image := range []string{config.DefaultImage, digest, "true", "1.10", "12:30"} {
		deployment := objects[appsv1.Deployment](t, image, "Deployment")[0]
		assert.Equal(t, image, deployment.Spec.Template.Spec.Containers[0].Image)
	}
	for _, image := range []string{"", "a b", "a\"\nhostPID: true"} {
		_, err := config.Bundle(image)
		assert.ErrorContains(t, err, "is not an image name")
	}
}

func TestRolesHaveNoWildcardAndOneSecret(t *testing.T) {
	for _, role := range objects[rbacv1.Role](t, config.DefaultImage, "Role", "ClusterRole") {
		for _, rule := range role.Rules {
			assert.NotContains(t, strings.Join(slices.Concat(rule.APIGroups, rule.Resources, rule.Verbs), " "), "*")
			if slices.Contains(rule.Resources, "secrets") {
				assert.Equal(t, "Role", role.Kind)
				assert.Equal(t, []string{"dragnet-certificate"}, rule.ResourceNames)
			}
		}
	}
}
