// Package harness installs Dragnet on a local control plane the way a user does, and runs the real
// binary under the shipped service account. With no kubelet to run the Deployment, the binary runs
// beside the API server and registers a loopback URL.
package harness

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/test/controlplane"
)

// Cluster is a control plane and the binary to run against it.
type Cluster struct {
	*controlplane.ControlPlane
	// Root is the directory of the Go module, where the samples are.
	Root string
	// Binary is the path of dragnet, freshly built.
	Binary string

	serviceAccountKubeconfig string
	// args are those of the installed Deployment.
	args []string
}

// Install is Start and then Apply.
func Install(ctx context.Context, flags ...string) (*Cluster, error) {
	c, err := Start(ctx)
	if err != nil {
		return nil, err
	}
	if err := c.Apply(ctx, flags...); err != nil {
		c.Stop()
		return nil, err
	}
	return c, nil
}

// Start builds Dragnet and starts an empty control plane. The working directory must be within the
// module. The caller must Stop the cluster.
func Start(ctx context.Context, options ...controlplane.Option) (*Cluster, error) {
	plane, err := controlplane.Start(ctx, options...)
	if err != nil {
		return nil, err
	}
	c := &Cluster{ControlPlane: plane, Binary: filepath.Join(plane.Dir, "dragnet")}
	c.Root, err = controlplane.Output(exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}"))
	if err == nil {
		_, err = controlplane.Output(exec.CommandContext(ctx, "go", "build", "-tags", "nomsgpack", "-o", c.Binary, c.Root))
	}
	if err != nil {
		c.Stop()
		return nil, err
	}
	return c, nil
}

// StartWith starts an empty control plane for a binary that is already built. It needs neither Go nor the module,
// and leaves Root empty. The caller must Stop the cluster.
func StartWith(ctx context.Context, binary string) (*Cluster, error) {
	plane, err := controlplane.Start(ctx)
	if err != nil {
		return nil, err
	}
	return &Cluster{ControlPlane: plane, Binary: binary}, nil
}

// Apply installs or changes Dragnet with `dragnet manifests` and these flags, each written as
// --name=value. It creates the --managed-namespaces that are missing.
func (c *Cluster) Apply(ctx context.Context, flags ...string) error {
	bundle, err := controlplane.Output(exec.CommandContext(ctx, c.Binary, append([]string{"manifests"}, flags...)...))
	if err != nil {
		return err
	}
	for _, flag := range flags {
		if names, ok := strings.CutPrefix(flag, "--managed-namespaces="); ok {
			for name := range strings.SplitSeq(names, ",") {
				namespace := fmt.Sprintf("---\n{apiVersion: v1, kind: Namespace, metadata: {name: %q}}", name)
				if _, err := c.Kubectl(ctx, namespace, "apply", "--server-side", "-f", "-"); err != nil {
					return err
				}
			}
		}
	}
	if _, err := c.Kubectl(ctx, bundle, "apply", "--warnings-as-errors", "-f", "-"); err != nil {
		return err
	}
	return c.Adopt(ctx)
}

// Adopt makes the replicas that start from now on run as the installed Deployment's Pods would: under
// its service account and with its flags. Leader election is left to the tests that want it, since
// the lease of a killed replica takes seconds to expire.
func (c *Cluster) Adopt(ctx context.Context) error {
	args, err := c.Kubectl(ctx, "", "get", "deployment", "dragnet", "-n", v1beta1.DefaultSystemNamespace,
		"-o", "jsonpath={.spec.template.spec.containers[0].args[*]}")
	if err != nil {
		return err
	}
	args = strings.ReplaceAll(args, "$(POD_NAMESPACE)", v1beta1.DefaultSystemNamespace)
	c.args = slices.DeleteFunc(strings.Fields(args), func(arg string) bool { return arg == "--enable-leader-election" })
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
	if err := errors.Join(r.AwaitReady(ctx), r.AwaitCalled(ctx)); err != nil {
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
		slices.Concat(r.cluster.args, []string{
			"--operator", "--shutdown-delay", "0", "--kubeconfig", r.cluster.serviceAccountKubeconfig,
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

// AwaitCalled waits until Dragnet has seen that the API server can call it, and has registered the rules.
func (r *Replica) AwaitCalled(ctx context.Context) error {
	return r.Await(ctx, func(ctx context.Context) error {
		name, err := r.cluster.Kubectl(ctx, "", "get", "mutatingwebhookconfiguration", "dragnet", "-o", "jsonpath={.webhooks[0].name}")
		if err == nil && !strings.HasPrefix(name, "modrules.") {
			err = fmt.Errorf("the first webhook is %q", name)
		}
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
