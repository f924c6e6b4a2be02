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
	networkingv1 "k8s.io/api/networking/v1"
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
		"--set=webhookPort=10250":             {WebhookPort: 10250},
		"--set=hostNetwork=true":              {HostNetwork: true},
		"--set=renderNamespace=false":         {RenderNamespace: new(false)},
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
	for flag, want := range map[string]string{
		"--set=managedNamespaces={a},ignoredNamespaces={b}": "managedNamespaces and ignoredNamespaces exclude each other",
		"--set=defaultFailurePolicy=ignore":                 "defaultFailurePolicy must be Fail or Ignore",
		"--set=webhookPort=443":                             "webhookPort must be a number from 1024 to 65535",
		"--set=probePort=high":                              "probePort must be a number from 1024 to 65535",
		"--set=webhookPort=8082":                            "webhookPort: 8082 is taken by metricsPort",
		"--set=metricsPort=8081":                            "metricsPort: 8081 is taken by the HTTP API",
		"--set=webhookPort=10250,hostNetwork=true":          "webhookPort: 10250 is taken by the kubelet",
		"--set-string=hostNetwork=false":                    "hostNetwork must be true or false",
		"--set=extraArgs=--operator":                        "extraArgs must be a list",
		"--set=extraEnv.A=b":                                "extraEnv must be a list",
		"--set=extraEnv={A}":                                "each entry of extraEnv needs a name",
		"--set=extraEnv[0].name=POD_NAMESPACE":              "extraEnv: the chart sets POD_NAMESPACE",
		"--set=certificateSecret=dragnet-certificate":       "is Dragnet's own Secret",
		"--set=certificateIssuer=internal":                  "certificateIssuer needs a name",
		"--set=certificateIssuer.kind=Issuer":               "certificateIssuer needs a name",
	} {
		_, err := helmTemplate(t, system, flag)
		assert.ErrorContains(t, err, want, flag)
	}
}

func podSpec(t *testing.T, flags ...string) corev1.PodSpec {
	manifests, err := helmTemplate(t, system, flags...)
	require.NoError(t, err)
	return objects[appsv1.Deployment](t, manifests, "Deployment")[0].Spec.Template.Spec
}

func TestTheMemoryLimitSetsGOMEMLIMIT(t *testing.T) {
	container := podSpec(t).Containers[0]
	assert.GreaterOrEqual(t, container.Resources.Limits.Memory().Value(), int64(512<<20))
	require.Len(t, container.Env, 2)
	assert.Equal(t, "GOMEMLIMIT", container.Env[1].Name)
	assert.Equal(t, "limits.memory", container.Env[1].ValueFrom.ResourceFieldRef.Resource)

	assert.Len(t, podSpec(t, "--set=resources=null").Containers[0].Env, 1)
	// Server-side apply refuses a name that is there twice.
	overridden := podSpec(t, "--set=extraEnv[0].name=GOMEMLIMIT,extraEnv[0].value=1GiB").Containers[0]
	assert.Equal(t, []corev1.EnvVar{{Name: "GOMEMLIMIT", Value: "1GiB"}}, overridden.Env[1:])
}

func TestExtraArgumentsStayText(t *testing.T) {
	args := podSpec(t, `--set-json=extraArgs=["a: b\n- c", 5, "#\""]`).Containers[0].Args
	assert.Equal(t, []string{"a: b\n- c", "5", `#"`}, args[len(args)-3:])
}

func TestTheValuesOfAnOlderChartStillRender(t *testing.T) {
	const missing = "--set=webhookPort=null,metricsPort=null,probePort=null,hostNetwork=null,extraArgs=null,extraEnv=null," +
		"certificateSecret=null,certificateIssuer=null"
	assert.Equal(t, podSpec(t), podSpec(t, missing))
}

func TestAnIssuerGetsACertificateThatDragnetReads(t *testing.T) {
	manifests, err := helmTemplate(t, "policy", "--set=certificateIssuer.name=internal,certificateIssuer.kind=ClusterIssuer")
	require.NoError(t, err)
	certificate := objects[struct {
		metav1.PartialObjectMetadata
		Spec map[string]any
	}](t, manifests, "Certificate")[0]
	assert.Equal(t, "policy", certificate.Namespace)
	assert.Equal(t, []any{"dragnet.policy.svc"}, certificate.Spec["dnsNames"])
	assert.Equal(t, map[string]any{"kind": "ClusterIssuer", "name": "internal"}, certificate.Spec["issuerRef"])
	assert.Equal(t, "dragnet-tls", certificate.Spec["secretName"])
	assert.Contains(t, objects[appsv1.Deployment](t, manifests, "Deployment")[0].Spec.Template.Spec.Containers[0].Args,
		"--certificate-secret=dragnet-tls")
	assert.Contains(t, objects[rbacv1.Role](t, manifests, "Role")[0].Rules, rbacv1.PolicyRule{
		APIGroups: []string{""}, Resources: []string{"secrets"}, ResourceNames: []string{"dragnet-tls"}, Verbs: []string{"get"},
	})
}

func TestTheNetworkPolicyAdmitsKonnectivity(t *testing.T) {
	webhookPeers := func(flags ...string) []networkingv1.NetworkPolicyPeer {
		manifests, err := helmTemplate(t, system, append(flags, "--set=networkPolicy.enabled=true")...)
		require.NoError(t, err)
		return objects[networkingv1.NetworkPolicy](t, manifests, "NetworkPolicy")[0].Spec.Ingress[0].From
	}
	assert.Empty(t, webhookPeers(), "which admits everyone")

	agents := func(label string) networkingv1.NetworkPolicyPeer {
		return networkingv1.NetworkPolicyPeer{
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: "kube-system"}},
			PodSelector:       &metav1.LabelSelector{MatchLabels: map[string]string{label: "konnectivity-agent"}},
		}
	}
	apiServers := networkingv1.NetworkPolicyPeer{IPBlock: &networkingv1.IPBlock{CIDR: "10.0.0.0/28"}}
	assert.Equal(t, []networkingv1.NetworkPolicyPeer{apiServers, agents("k8s-app"), agents("app")},
		webhookPeers("--set=networkPolicy.webhookFrom[0].ipBlock.cidr=10.0.0.0/28"))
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
