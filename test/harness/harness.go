// Package harness installs Dragnet on a local control plane the way a user does, and runs the real
// binary under the shipped service account. With no kubelet to run the Deployment, the binary runs
// beside the API server and registers a loopback URL.
package harness

import (
	"context"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"

	"dragnet/api/v1beta1"
	"dragnet/test/controlplane"
)

// Cluster is a control plane that has the install bundle applied.
type Cluster struct {
	*controlplane.ControlPlane
	// Root is the directory of the Go module, where the samples are.
	Root string
	// Binary is the path of dragnet, freshly built.
	Binary string

	serviceAccountKubeconfig string
}

// Install builds Dragnet, starts a control plane and applies `dragnet manifests`. The working
// directory must be within the module. The caller must Stop the cluster.
func Install(ctx context.Context) (*Cluster, error) {
	plane, err := controlplane.Start(ctx)
	if err != nil {
		return nil, err
	}
	c := &Cluster{ControlPlane: plane, Binary: filepath.Join(plane.Dir, "dragnet")}
	if err := c.install(ctx); err != nil {
		c.Stop()
		return nil, err
	}
	return c, nil
}

func (c *Cluster) install(ctx context.Context) (err error) {
	if c.Root, err = controlplane.Output(exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}")); err != nil {
		return err
	}
	if _, err := controlplane.Output(exec.CommandContext(ctx, "go", "build", "-o", c.Binary, c.Root)); err != nil {
		return err
	}
	bundle, err := controlplane.Output(exec.CommandContext(ctx, c.Binary, "manifests"))
	if err != nil {
		return err
	}
	// A warning would mean that the Deployment breaks the restricted pod security standard.
	if _, err := c.Kubectl(ctx, bundle, "apply", "--warnings-as-errors", "-f", "-"); err != nil {
		return err
	}
	token, err := c.Kubectl(ctx, "", "create", "token", "dragnet", "-n", v1beta1.DefaultSystemNamespace, "--duration", "24h")
	if err != nil {
		return err
	}
	c.serviceAccountKubeconfig, err = c.WriteKubeconfig("dragnet", token)
	return err
}

// Replica is one `dragnet serve --operator`. It keeps its addresses from one Start to the next.
type Replica struct {
	*controlplane.Process
	WebhookAddr, MetricsAddr, ProbeAddr string

	cluster *Cluster
}

// NewReplica picks the addresses of a replica, and does not start it.
func (c *Cluster) NewReplica() (*Replica, error) {
	addresses, err := controlplane.FreeAddresses(3)
	if err != nil {
		return nil, err
	}
	return &Replica{cluster: c, WebhookAddr: addresses[0], MetricsAddr: addresses[1], ProbeAddr: addresses[2]}, nil
}

// Serve starts a replica and waits until it is ready and registered. The caller must stop it.
func (c *Cluster) Serve(ctx context.Context, flags ...string) (*Replica, error) {
	r, err := c.NewReplica()
	if err != nil {
		return nil, err
	}
	if err := r.Start(flags...); err != nil {
		return nil, err
	}
	if err := r.AwaitReady(ctx); err != nil {
		r.Kill()
		return nil, err
	}
	return r, nil
}

// WebhookURL is the base URL of the replica's webhooks.
func (r *Replica) WebhookURL() string { return "https://" + r.WebhookAddr }

// Start starts the replica and does not wait for it. The flags override the harness's own.
func (r *Replica) Start(flags ...string) (err error) {
	r.Process, err = controlplane.StartProcess(filepath.Join(r.cluster.Dir, "dragnet-"+r.WebhookAddr+".log"), r.cluster.Binary,
		slices.Concat([]string{
			"serve", "--operator", "--kubeconfig", r.cluster.serviceAccountKubeconfig,
			"--webhook-addr", r.WebhookAddr, "--webhook-url", r.WebhookURL(),
			"--operator-metrics-addr", r.MetricsAddr, "--operator-health-probe-addr", r.ProbeAddr,
		}, flags)...)
	return err
}

// AwaitReady waits until the replica's readiness probe passes and there is a registration.
func (r *Replica) AwaitReady(ctx context.Context) error {
	if err := r.Await(ctx, r.Probe); err != nil {
		return err
	}
	return r.Await(ctx, func(ctx context.Context) error {
		// The mutating configuration is written last.
		_, err := r.cluster.Kubectl(ctx, "", "get", "mutatingwebhookconfiguration", "dragnet",
			"--allow-missing-template-keys=false", "-o", "jsonpath={.webhooks[0].name}")
		return err
	})
}

// Probe asks the replica once whether it is ready.
func (r *Replica) Probe(ctx context.Context) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+r.ProbeAddr+"/readyz", nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("/readyz answers %s", response.Status)
	}
	_ = response.Body.Close()
	return err
}
