package config_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"dragnet/config"
	"dragnet/test/controlplane"
)

const system = "kubemod-system"

func bundle(t *testing.T, values config.Values) string {
	text, err := config.Bundle(system, values)
	require.NoError(t, err)
	return text
}

// objects returns the objects of the given kinds, or of all.
func objects[T any](t *testing.T, manifests string, kinds ...string) []T {
	t.Helper()
	var found []T
	for document := range strings.SplitSeq(manifests, "\n---\n") {
		var header metav1.TypeMeta
		require.NoError(t, yaml.Unmarshal([]byte(document), &header))
		if len(kinds) == 0 || slices.Contains(kinds, header.Kind) {
			var object T
			require.NoError(t, yaml.UnmarshalStrict([]byte(document), &object))
			found = append(found, object)
		}
	}
	require.NotEmpty(t, found)
	return found
}

func helmTemplate(t *testing.T, namespace string, flags ...string) (string, error) {
	helm, err := controlplane.Helm(t.Context())
	require.NoError(t, err)
	return controlplane.Output(exec.CommandContext(t.Context(), helm, append([]string{
		"template", "dragnet", "chart", "--namespace", namespace, "--kube-version", "1.34.0", "--no-hooks", "--set", "renderNamespace=true",
	}, flags...)...))
}

func TestTheBundleIsWhatHelmRenders(t *testing.T) {
	for flag, values := range map[string]config.Values{
		"--set=replicas=2":                    {},
		"--set=image=example.com/d:1":         {Image: "example.com/d:1"},
		"--set=defaultFailurePolicy=Ignore":   {DefaultFailurePolicy: "Ignore"},
		"--set=ignoredNamespaces={a,b}":       {IgnoredNamespaces: []string{"a", "b"}},
		"--set-json=ignoredNamespaces=[]":     {IgnoredNamespaces: []string{}},
		"--set=managedNamespaces={a,12,a,no}": {ManagedNamespaces: []string{"a", "12", "a", "no"}},
	} {
		want, err := helmTemplate(t, "no", flag)
		require.NoError(t, err)
		got, err := config.Bundle("no", values)
		require.NoError(t, err)
		assert.ElementsMatch(t, objects[any](t, want), objects[any](t, got), flag)
	}
}

func TestTheChartRefusesBadValues(t *testing.T) {
	_, err := helmTemplate(t, system, "--set=managedNamespaces={a},ignoredNamespaces={b}")
	assert.ErrorContains(t, err, "managedNamespaces and ignoredNamespaces exclude each other")
	_, err = helmTemplate(t, system, "--set=defaultFailurePolicy=ignore")
	assert.ErrorContains(t, err, "defaultFailurePolicy must be Fail or Ignore")
}

func TestTheMemoryLimitSetsGOMEMLIMIT(t *testing.T) {
	container := objects[appsv1.Deployment](t, bundle(t, config.Values{}), "Deployment")[0].Spec.Template.Spec.Containers[0]
	assert.GreaterOrEqual(t, container.Resources.Limits.Memory().Value(), int64(512<<20))
	require.Len(t, container.Env, 1)
	assert.Equal(t, "GOMEMLIMIT", container.Env[0].Name)
	assert.Equal(t, "limits.memory", container.Env[0].ValueFrom.ResourceFieldRef.Resource)

	unlimited, err := helmTemplate(t, system, "--set=resources=null")
	require.NoError(t, err)
	assert.NotContains(t, unlimited, "GOMEMLIMIT")
}

func TestTheServiceMonitorFindsTheService(t *testing.T) {
	manifests, err := helmTemplate(t, system, "--set=serviceMonitor.enabled=true,serviceMonitor.labels.release=watch")
	require.NoError(t, err)
	monitor := objects[struct {
		metav1.PartialObjectMetadata
		Spec struct {
			Selector  metav1.LabelSelector
			Endpoints []struct{ Port string }
		}
	}](t, manifests, "ServiceMonitor")[0]
	service := objects[corev1.Service](t, manifests, "Service")[0]
	assert.Equal(t, "watch", monitor.Labels["release"])
	assert.Equal(t, service.Labels, monitor.Spec.Selector.MatchLabels)
	assert.Equal(t, service.Spec.Ports[1].Name, monitor.Spec.Endpoints[0].Port)
}

func TestImageStaysText(t *testing.T) {
	digest := "registry.example.com:5000/dragnet@sha256:" + strings.Repeat("0", 64)
	for _, image := range []string{config.DefaultImage, digest, "true", "1.10", "12:30"} {
		deployment := objects[appsv1.Deployment](t, bundle(t, config.Values{Image: image}), "Deployment")[0]
		assert.Equal(t, image, deployment.Spec.Template.Spec.Containers[0].Image)
	}
}

func TestRolesHaveNoWildcardAndOneSecret(t *testing.T) {
	both := bundle(t, config.Values{}) + bundle(t, config.Values{ManagedNamespaces: []string{"a"}})
	for _, role := range objects[rbacv1.ClusterRole](t, both, "Role", "ClusterRole") {
		for _, rule := range role.Rules {
			assert.NotContains(t, strings.Join(slices.Concat(rule.APIGroups, rule.Resources, rule.Verbs), " "), "*")
			if slices.Contains(rule.Resources, "secrets") {
				assert.Equal(t, "Role", role.Kind)
				assert.Equal(t, []string{"dragnet-certificate"}, rule.ResourceNames)
			}
		}
	}
}
