//go:build linux

package pod

import (
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	certutil "k8s.io/client-go/util/cert"

	"dragnet/api/v1beta1"
	"dragnet/test/controlplane"
)

const (
	root    = "../.."
	version = "v0.0.0-test"
)

// push runs `make push` against a registry on loopback, and returns the name that it prints.
func push(t *testing.T) string {
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	t.Cleanup(server.Close)
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	args := []string{"--silent", "--no-print-directory", "-C", root, "push", "IMAGE=" + server.Listener.Addr().String() + "/dragnet:test",
		"ARCHES=" + runtime.GOARCH, "VERSION=" + version, "BIN=" + t.TempDir()}
	// A release's flags would recompile every dependency, which takes minutes. These link what the other tests have compiled.
	if os.Getenv("DRAGNET_TEST_RELEASE_BUILD") == "" {
		args = append(args, "GO_BUILD=go build")
		cgo, err := controlplane.Output(exec.CommandContext(t.Context(), "go", "env", "CGO_ENABLED"))
		require.NoError(t, err)
		if cgo == "1" {
			args = append(args, "GO_LDFLAGS=-s -w -linkmode external -extldflags -static")
		}
	}
	image, err := controlplane.Output(exec.CommandContext(t.Context(), "make", args...))
	require.NoError(t, err)
	require.Regexp(t, `^127\.0\.0\.1:\d+/dragnet:test@sha256:\w{64}$`, image)
	return image
}

func TestTheImageRunsAsAPod(t *testing.T) {
	image := push(t)
	rootfs, config := pull(t, image)
	dragnet := filepath.Join(rootfs, "dragnet")
	printed, err := controlplane.Output(exec.CommandContext(t.Context(), dragnet, "version"))
	require.NoError(t, err)
	assert.Contains(t, printed, version)
	assert.Equal(t, version, config.Labels["org.opencontainers.image.version"])

	t.Run("oldest", func(t *testing.T) {
		c := startCluster(t, controlplane.OldestVersion)
		require.Contains(t, c.sh(t, "kubectl get --raw /version"), `"gitVersion": "v`+controlplane.OldestVersion+".")
		c.sh(t, "%s manifests --image %s | kubectl apply --warnings-as-errors -f -", dragnet, image)
		p := c.runPod(t, v1beta1.DefaultSystemNamespace)
		c.requireAdmission(t, p)
		c.sh(t, "kubectl apply -f samples/modrules; kubectl wait --for condition=Ready --timeout 1m -f samples/modrules")
		p.terminate(t)
		c.sh(t, "%s uninstall; kubectl create configmap after --from-literal bad=yes", dragnet)
	})

	c := startCluster(t, "")
	t.Run("kustomize", func(t *testing.T) {
		overlay := t.TempDir()
		require.NoError(t, os.CopyFS(filepath.Join(overlay, "bundle"), os.DirFS(root+"/config/bundle")))
		name, digest, _ := strings.Cut(image, ":test@")
		const kustomization = "{namespace: elsewhere, resources: [bundle], images: [{name: localhost/dragnet, newName: %q, digest: %q}]}"
		require.NoError(t, os.WriteFile(filepath.Join(overlay, "kustomization.yaml"), fmt.Appendf(nil, kustomization, name, digest), 0o600))
		assert.NotContains(t, c.sh(t, "kubectl kustomize %s", overlay), "namespace: "+v1beta1.DefaultSystemNamespace)
		c.sh(t, "kubectl apply -k %s", overlay)
		t.Cleanup(func() { c.sh(t, "%s uninstall; kubectl delete crd --all", dragnet) })
		c.requireAdmission(t, c.runPod(t, "elsewhere"))
	})

	t.Run("Helm", func(t *testing.T) {
		helm, err := controlplane.Helm(t.Context())
		require.NoError(t, err)
		chain, key, err := certutil.GenerateSelfSignedCertKey("dragnet.policy.svc", nil, nil)
		require.NoError(t, err)
		c.sh(t, "kubectl create namespace policy")
		c.sh(t, "kubectl create secret tls mine -n policy --cert <(echo '%s') --key <(echo '%s')", chain, key)
		private := startPrivateRegistry(t)
		c.sh(t, "kubectl create configmap registry-ca -n policy --from-literal ca.crt='%s'", private.ca)
		c.sh(t, "%s install dragnet config/chart -n policy --set image=%s --set hostNetwork=true,certificateSecret=mine "+
			"--set webhookPort=10260,metricsPort=10261,probePort=10262,registryCAConfigMap=registry-ca "+
			"--set 'extraArgs={--shutdown-delay=$(DELAY)},extraEnv[0].name=DELAY,extraEnv[0].value=7ms'", helm, image)
		p := c.runPod(t, "policy")
		served := c.requireAdmission(t, p)
		assert.Contains(t, served.PeerCertificates[0].Subject.CommonName, "dragnet.policy.svc@", "the supplied certificate is served")
		for address, open := range map[string]bool{"127.0.0.2:10260": true, "127.0.0.2:10261": true, "127.0.0.1:8081": false} {
			conn, err := net.Dial("tcp", address)
			if assert.Equal(t, open, err == nil, address) && open {
				require.NoError(t, conn.Close())
			}
		}
		c.requirePinning(t, p, private)
		p.terminate(t)
		assert.Contains(t, p.Log(), `"delay":"7ms"`)
	})
}

// The image has no files for time zones, so the label shows that the binary has.
const rules = `---
{apiVersion: api.kubemod.io/v1beta1, kind: ModRule, metadata: {name: label}, spec: {type: Patch, targetNamespaceRegex: ^default$,
 match: [{select: $.kind, matchValue: ConfigMap}],
 patch: [{op: add, path: /metadata/labels/zone, value: '{{ dateInZone "MST" 0 "Asia/Tokyo" }}'}]}}
---
{apiVersion: api.kubemod.io/v1beta1, kind: ModRule, metadata: {name: reject}, spec: {type: Reject, targetNamespaceRegex: ^default$,
 match: [{select: $.kind, matchValue: ConfigMap}, {select: $.data.bad}]}}`

// requireAdmission demands that system rules patch and reject through the Service. It returns what the Pod's TLS shows.
func (c *cluster) requireAdmission(t *testing.T, p *pod) tls.ConnectionState {
	require.EventuallyWithT(t, func(collect *assert.CollectT) {
		_, err := c.Kubectl(t.Context(), rules, "apply", "-n", p.namespace, "-f", "-")
		assert.NoError(collect, err)
	}, 15*time.Second, 200*time.Millisecond)
	c.sh(t, "kubectl wait modrules --all -n %s --for condition=Ready --timeout 1m", p.namespace)
	assert.Equal(t, "JST", c.sh(t, "kubectl create configmap good --dry-run=server -o jsonpath={.metadata.labels.zone}"))
	_, err := c.try("kubectl create configmap bad --from-literal bad=yes")
	assert.ErrorContains(t, err, "operation rejected by the following ModRule(s): "+p.namespace+"/reject")
	assert.Contains(t, c.sh(t, "kubectl get lease dragnet -n %s -o jsonpath={.spec.holderIdentity}", p.namespace), "dragnet-pod_")

	var registered admissionv1.MutatingWebhookConfiguration
	require.NoError(t, c.get(&registered, "mutatingwebhookconfiguration", "dragnet"))
	target := registered.Webhooks[0].ClientConfig
	require.NotNil(t, target.Service)
	roots, err := certutil.NewPoolFromBytes(target.CABundle)
	require.NoError(t, err)
	conn, err := tls.Dial("tcp", p.address(intstr.FromString("webhook")),
		&tls.Config{RootCAs: roots, ServerName: "dragnet." + p.namespace + ".svc"})
	require.NoError(t, err)
	defer conn.Close()
	return conn.ConnectionState()
}

func TestTheOldestVersionIsTheOnePromised(t *testing.T) {
	for file, promise := range map[string]string{
		"README.md": "Kubernetes %s or later", "docs/install.md": "Kubernetes %s or later", "config/chart/Chart.yaml": "'>=%s.0-0'",
	} {
		text, err := os.ReadFile(filepath.Join(root, file))
		require.NoError(t, err)
		assert.True(t, strings.Contains(string(text), fmt.Sprintf(promise, controlplane.OldestVersion)), file)
	}
}
