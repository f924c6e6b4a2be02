// Package controlplane runs a real etcd and kube-apiserver on loopback, for tests, the demo and
// benchmarks. There is no kubelet and no controller manager: objects are stored, and nothing runs.
package controlplane

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/util/keyutil"
)

// ControlPlane is a running etcd and kube-apiserver.
type ControlPlane struct {
	// Bin holds the programs.
	Bin string
	// Dir holds the data, the credentials and the logs. Stop removes it.
	Dir string
	// Kubeconfig is the path of a cluster administrator's kubeconfig.
	Kubeconfig string

	version          string
	address, etcdURL string
	etcd, apiServer  *Process
	apiServerFlags   []string
}

// Option changes a control plane before it starts.
type Option func(*ControlPlane) error

// WithAudit makes the API server log the metadata of each write, which AuditLog returns.
func WithAudit(c *ControlPlane) error {
	const policy = `{"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"],
		"rules": [{"level": "Metadata", "verbs": ["create", "update", "patch", "delete"]}]}`
	c.apiServerFlags = append(c.apiServerFlags, "--audit-policy-file", c.path("audit.json"), "--audit-log-path", c.path("audit.log"))
	return os.WriteFile(c.path("audit.json"), []byte(policy), 0o600)
}

// WithNodeRestriction turns on the admission plugin that limits what a kubelet may write.
func WithNodeRestriction(c *ControlPlane) error {
	c.apiServerFlags = append(c.apiServerFlags, "--enable-admission-plugins", "NodeRestriction")
	return nil
}

// WithVersion chooses the version of Kubernetes; see Binaries.
func WithVersion(version string) Option {
	return func(c *ControlPlane) error {
		c.version = version
		return nil
	}
}

// WithClusterProxy makes the API server reach Services through the HTTP CONNECT proxy on a Unix socket, as it
// does through konnectivity.
func WithClusterProxy(socket string) Option {
	const config = `{"apiVersion": "apiserver.k8s.io/v1beta1", "kind": "EgressSelectorConfiguration", "egressSelections": [
		{"name": "cluster", "connection": {"proxyProtocol": "HTTPConnect", "transport": {"uds": {"udsName": %q}}}}]}`
	return func(c *ControlPlane) error {
		c.apiServerFlags = append(c.apiServerFlags, "--egress-selector-config-file", c.path("egress.json"))
		return os.WriteFile(c.path("egress.json"), fmt.Appendf(nil, config, socket), 0o600)
	}
}

// AuditLog returns one JSON event a line.
func (c *ControlPlane) AuditLog() ([]byte, error) { return os.ReadFile(c.path("audit.log")) }

// Start returns a control plane that is ready for requests. The caller must Stop it.
func Start(ctx context.Context, options ...Option) (*ControlPlane, error) {
	dir, err := os.MkdirTemp("", "dragnet-controlplane-")
	if err != nil {
		return nil, err
	}
	c := &ControlPlane{Dir: dir}
	if err := c.start(ctx, options); err != nil {
		c.Stop()
		return nil, err
	}
	return c, nil
}

func (c *ControlPlane) start(ctx context.Context, options []Option) (err error) {
	for _, option := range options {
		if err := option(c); err != nil {
			return err
		}
	}
	c.Bin, err = Binaries(ctx, c.version)
	if err != nil {
		return err
	}
	addresses, err := FreeAddresses(3)
	if err != nil {
		return err
	}
	c.address, c.etcdURL = addresses[0], "http://"+addresses[1]
	if err := c.writeCredentials(); err != nil {
		return err
	}
	peerURL := "http://" + addresses[2]
	c.etcd, err = c.StartProgram("etcd", "--data-dir", c.path("etcd"), "--unsafe-no-fsync",
		"--listen-client-urls", c.etcdURL, "--advertise-client-urls", c.etcdURL,
		"--listen-peer-urls", peerURL, "--initial-advertise-peer-urls", peerURL, "--initial-cluster", "default="+peerURL)
	if err != nil {
		return err
	}
	return c.RestartAPIServer(ctx)
}

func (c *ControlPlane) writeCredentials() error {
	key, err := keyutil.MakeEllipticPrivateKeyPEM()
	if err != nil {
		return err
	}
	if err := keyutil.WriteKey(c.path("sa.key"), key); err != nil {
		return err
	}
	token := rand.Text()
	if err := os.WriteFile(c.path("tokens.csv"), []byte(token+",admin,1,system:masters\n"), 0o600); err != nil {
		return err
	}
	c.Kubeconfig, err = c.WriteKubeconfig("admin", token)
	return err
}

// KillAPIServer begins an outage, which RestartAPIServer ends.
func (c *ControlPlane) KillAPIServer() { c.apiServer.Kill() }

// RestartAPIServer kills the API server if it runs, and starts it on the same address and data.
func (c *ControlPlane) RestartAPIServer(ctx context.Context) error {
	c.apiServer.Kill()
	host, port, err := net.SplitHostPort(c.address)
	if err != nil {
		return err
	}
	gates, err := c.featureGates(ctx)
	if err != nil {
		return err
	}
	c.apiServer, err = c.StartProgram("kube-apiserver", append([]string{
		"--etcd-servers", c.etcdURL, "--cert-dir", c.path("certs"),
		"--bind-address", host, "--advertise-address", host, "--secure-port", port, "--endpoint-reconciler-type", "none",
		"--token-auth-file", c.path("tokens.csv"), "--authorization-mode", "RBAC", "--allow-privileged",
		"--service-account-key-file", c.path("sa.key"), "--service-account-signing-key-file", c.path("sa.key"),
		"--service-account-issuer", "https://" + host, "--service-cluster-ip-range", "10.96.0.0/16",
		// No controller makes the default service accounts that this plugin demands.
		"--disable-admission-plugins", "ServiceAccount",
		"--feature-gates", gates,
		"--runtime-config", "admissionregistration.k8s.io/v1beta1=true,admissionregistration.k8s.io/v1alpha1=true",
	}, c.apiServerFlags...)...)
	if err != nil {
		return err
	}
	return c.apiServer.Await(ctx, func(ctx context.Context) error {
		_, err := c.Kubectl(ctx, "", "get", "--raw", "/readyz")
		return err
	})
}

// featureGates turns on what tests and benchmarks use, where this API server has it: it refuses a gate that it does not know.
func (c *ControlPlane) featureGates(ctx context.Context) (string, error) {
	help, err := Output(exec.CommandContext(ctx, filepath.Join(c.Bin, "kube-apiserver"), "--help"))
	var gates []string
	for _, gate := range []string{"MutatingAdmissionPolicy", "ImageVolume"} {
		if strings.Contains(help, gate+"=true|false") {
			gates = append(gates, gate+"=true")
		}
	}
	return strings.Join(gates, ","), err
}

// StartProgram starts a program from Bin, with its log in Dir. The caller must stop it.
func (c *ControlPlane) StartProgram(name string, args ...string) (*Process, error) {
	return StartProcess(c.path(name+".log"), filepath.Join(c.Bin, name), args...)
}

// WriteKubeconfig writes a kubeconfig for the holder of a bearer token, and returns its path.
func (c *ControlPlane) WriteKubeconfig(name, token string) (string, error) {
	path := c.path(name + ".kubeconfig")
	return path, clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters: map[string]*clientcmdapi.Cluster{
			name: {Server: "https://" + c.address, CertificateAuthority: c.path("certs/apiserver.crt")},
		},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{name: {Token: token}},
		Contexts:       map[string]*clientcmdapi.Context{name: {Cluster: name, AuthInfo: name}},
		CurrentContext: name,
	}, path)
}

// KubectlCommand returns a kubectl command that acts as the administrator, and ignores the user's settings.
func (c *ControlPlane) KubectlCommand(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(c.Bin, "kubectl"), args...)
	cmd.Env = append(os.Environ(), "KUBECONFIG="+c.Kubeconfig, "KUBECACHEDIR="+c.path("kubectl"), "KUBERC=off")
	return cmd
}

// Kubectl runs kubectl as the administrator, with the given input. See Output for the results.
func (c *ControlPlane) Kubectl(ctx context.Context, stdin string, args ...string) (string, error) {
	cmd := c.KubectlCommand(ctx, args...)
	cmd.Stdin = strings.NewReader(stdin)
	return Output(cmd)
}

// Stop ends the servers and removes their data.
func (c *ControlPlane) Stop() {
	c.apiServer.Kill()
	c.etcd.Kill()
	_ = os.RemoveAll(c.Dir)
}

func (c *ControlPlane) path(name string) string { return filepath.Join(c.Dir, name) }
