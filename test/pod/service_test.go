//go:build linux

package pod

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"dragnet/test/controlplane"
)

// cluster is a control plane whose API server calls Services through a proxy, as it does with konnectivity.
type cluster struct {
	*controlplane.ControlPlane
	endpoint atomic.Pointer[pod]
}

func startCluster(t *testing.T, version string) *cluster {
	socket := filepath.Join(t.TempDir(), "proxy")
	listener, err := net.Listen("unix", socket)
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	c := &cluster{}
	go func() { _ = http.Serve(listener, http.HandlerFunc(c.connect)) }()
	c.ControlPlane, err = controlplane.Start(t.Context(), controlplane.WithVersion(version), controlplane.WithClusterProxy(socket))
	require.NoError(t, err)
	t.Cleanup(c.Stop)
	return c
}

// connect answers a CONNECT to a Service's cluster IP, and leaves TLS to the API server and the Pod.
func (c *cluster) connect(w http.ResponseWriter, r *http.Request) {
	backend, err := c.dialService(r.Context(), r.RequestURI)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer backend.Close()
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() {
		defer backend.Close()
		_, _ = io.Copy(backend, buffered)
	}()
	_, _ = io.Copy(client, backend)
}

// dialService does what kube-proxy would: it follows the Service's port and selector to a Pod that is ready.
func (c *cluster) dialService(ctx context.Context, address string) (net.Conn, error) {
	p := c.endpoint.Load()
	if p == nil {
		return nil, fmt.Errorf("%s has no Pod", address)
	}
	if err := p.probe(ctx, p.container.ReadinessProbe); err != nil {
		return nil, err
	}
	var services corev1.ServiceList
	if err := c.get(&services, "services", "-n", p.namespace); err != nil {
		return nil, err
	}
	for _, service := range services.Items {
		selected := len(service.Spec.Selector) > 0 && labels.SelectorFromSet(service.Spec.Selector).Matches(labels.Set(p.labels))
		for _, port := range service.Spec.Ports {
			if selected && address == fmt.Sprint(service.Spec.ClusterIP, ":", port.Port) {
				return net.Dial("tcp", p.address(port.TargetPort))
			}
		}
	}
	return nil, fmt.Errorf("no Service leads from %s to the Pod", address)
}

func (c *cluster) get(into any, args ...string) error {
	text, err := c.Kubectl(context.Background(), "", append([]string{"get", "-o", "json"}, args...)...)
	if err != nil {
		return err
	}
	return json.Unmarshal([]byte(text), into)
}

// try runs a shell command as the administrator, in the root of the module.
func (c *cluster) try(command string) (string, error) {
	cmd := exec.Command("bash", "-eo", "pipefail", "-c", `PATH="$0:$PATH"; `+command, c.Bin)
	cmd.Dir, cmd.Env = root, c.KubectlCommand(context.Background()).Env
	return controlplane.Output(cmd)
}

func (c *cluster) sh(t *testing.T, format string, args ...any) string {
	t.Helper()
	output, err := c.try(fmt.Sprintf(format, args...))
	require.NoError(t, err, format)
	return output
}
