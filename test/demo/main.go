// Demo runs Dragnet on a throwaway local API server, applies the samples with kubectl, and shows what
// was patched and what was rejected. It fails if anything turns out otherwise.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"dragnet/test/harness"
)

// step is one kubectl command, and a text that its output must have.
type step struct {
	heading  string
	args     []string
	want     string
	rejected bool
}

func steps() []step {
	const workload = "custom-columns=LABELS:.metadata.labels,IMAGES:.spec.template.spec.containers[*].image"
	return []step{
		{heading: "Install the rules", args: strings.Fields("apply -f samples/modrules")},
		{args: strings.Fields("wait modrules --all -n kubemod-system --for condition=Ready")},
		{heading: "Deploy an application", args: strings.Fields("apply -f samples/stack")},
		{heading: "Patched: the Namespace names its team", args: strings.Fields("get namespace team-shop --show-labels"),
			want: "team=shop"},
		{
			heading: "Patched: the ClusterRole is marked for its access to Secrets",
			args:    strings.Fields("get clusterrole team-shop-reader --show-labels"), want: "secrets-access=true",
		},
		{
			heading: "Patched: the Deployment has its Namespace's cost center, a mirrored image and a sidecar",
			args:    strings.Fields("get deployment web -n team-shop -o " + workload),
			want:    "mirror.example.com/library/nginx:1.27,registry.example.com/log-shipper",
		},
		{
			heading: "Rejected: a Service with an external IP",
			args:    strings.Fields("apply -f samples/rejected"), want: "external IPs are not allowed", rejected: true,
		},
		{
			heading: "Rejected: the deletion of a protected ConfigMap",
			args:    strings.Fields("delete configmap settings -n team-shop"), want: "settings is protected", rejected: true,
		},
	}
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
	fmt.Println("\nDone. The servers are stopped and their data is removed.")
}

func run(ctx context.Context) error {
	fmt.Println("Starting etcd and kube-apiserver, and building and installing Dragnet...")
	cluster, err := harness.Install(ctx)
	if err != nil {
		return err
	}
	defer cluster.Stop()
	dragnet, err := cluster.Serve(ctx)
	if err != nil {
		return err
	}
	defer dragnet.Kill()

	for _, s := range steps() {
		if err := s.run(ctx, cluster); err != nil {
			return err
		}
	}
	return nil
}

func (s step) run(ctx context.Context, cluster *harness.Cluster) error {
	if s.heading != "" {
		fmt.Println("\n#", s.heading)
	}
	fmt.Println("$ kubectl", strings.Join(s.args, " "))
	cmd := cluster.KubectlCommand(ctx, s.args...)
	cmd.Dir = cluster.Root
	output, err := cmd.CombinedOutput()
	fmt.Print(string(output))
	switch {
	case err != nil && !s.rejected:
		return fmt.Errorf("kubectl: %w", err)
	case err == nil && s.rejected:
		return errors.New("that should have been rejected")
	case !strings.Contains(string(output), s.want):
		return fmt.Errorf("the output should have had %q", s.want)
	}
	return nil
}
