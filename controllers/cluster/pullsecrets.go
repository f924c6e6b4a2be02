package cluster

import (
	"context"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/rule"
)

// Each pull Secret has a watch of its own, so that Dragnet needs a right to that one name only.
func pullSecretSource(namespace, name string) Source {
	return Source{Resource: kube.API{Resource: kube.Secrets, Version: "v1"}.GroupVersionResource(), Namespace: namespace, Name: name}
}

func pullSecretsOf(r *rule.Rule) []string {
	if r.Verify == nil {
		return nil
	}
	return r.Verify.Trust.PullSecrets
}

func pullSecretSources(r *rule.Rule) (sources []Source) {
	for _, name := range pullSecretsOf(r) {
		sources = append(sources, pullSecretSource(r.Namespace, name))
	}
	return sources
}

// PullSecret returns a Secret that a Verify rule names. It waits only for the first list of a cache that has just started.
func (c *Cluster) PullSecret(ctx context.Context, namespace, name string) (*doc.Value, error) {
	from := c.Cache(pullSecretSource(namespace, name))
	if from == nil {
		return nil, fmt.Errorf("the pull Secret %s is no longer watched, as the rule has just changed", name)
	}
	if from.Loading() {
		settled := func(context.Context) (bool, error) { return !from.Loading(), nil }
		_ = wait.PollUntilContextTimeout(ctx, 10*time.Millisecond, liveReadTimeout, false, settled) // Err tells the outcome
	}
	if err := from.Err(); err != nil {
		return nil, fmt.Errorf("the pull Secret %s cannot be read: %w", name, err)
	}
	secret := from.Get(namespace, name)
	if secret == nil {
		return nil, fmt.Errorf("the pull Secret %s does not exist in the namespace %s", name, namespace)
	}
	return secret.Value, nil
}

// pullSecretProblem is LookupProblem for the pull Secrets of a rule.
func (c *Cluster) pullSecretProblem(r *rule.Rule) (reason, message string) {
	noWaiting, cancel := context.WithCancel(context.Background())
	cancel()
	for i, name := range pullSecretsOf(r) {
		_, err := c.PullSecret(noWaiting, r.Namespace, name)
		if err == nil {
			continue
		}
		message = fmt.Sprintf("spec.verify.pullSecrets[%d]: %v", i, err)
		if from := c.Cache(pullSecretSource(r.Namespace, name)); from == nil || !from.Forbidden() {
			return v1beta1.ReasonLookupNotReady, message
		}
		return v1beta1.ReasonLookupForbidden, fmt.Sprintf(`%[1]s. Add it to the chart's registrySecrets, or run:
kubectl -n %[2]s create role dragnet-read-%[3]s --verb=list,watch --resource=secrets --resource-name=%[3]s
kubectl -n %[2]s create rolebinding dragnet-read-%[3]s --role=dragnet-read-%[3]s --serviceaccount=%[2]s:%[4]s
`, message, r.Namespace, name, v1beta1.InstallationName)
	}
	return "", ""
}
