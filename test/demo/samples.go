package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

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
		{heading: "Install the rules", args: strings.Fields("apply -f modrules")},
		{args: strings.Fields("wait modrules --all -n kubemod-system --for condition=Ready")},
		{heading: "Deploy an application", args: strings.Fields("apply -f stack")},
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
			args:    strings.Fields("apply -f rejected"), want: "external IPs are not allowed", rejected: true,
		},
		{
			heading: "Rejected: the deletion of a protected ConfigMap",
			args:    strings.Fields("delete configmap settings -n team-shop"), want: "settings is protected", rejected: true,
		},
	}
}

// applySamples shows what the sample rules patch and reject. It fails if anything turns out otherwise.
func applySamples(ctx context.Context, cluster *harness.Cluster, samples string) error {
	fmt.Println("\n$ cd", samples)
	for _, s := range steps() {
		if err := s.run(ctx, cluster, samples); err != nil {
			return err
		}
	}
	return nil
}

func (s step) run(ctx context.Context, cluster *harness.Cluster, samples string) error {
	if s.heading != "" {
		fmt.Println("\n#", s.heading)
	}
	fmt.Println("$ kubectl", strings.Join(s.args, " "))
	cmd := cluster.KubectlCommand(ctx, s.args...)
	cmd.Dir = samples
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
