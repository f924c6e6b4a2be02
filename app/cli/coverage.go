package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"dragnet/api/v1beta1"
)

// coverage holds the flags that serve and manifests share: where rules apply, and how they fail.
type coverage struct {
	system           string
	managed, ignored []string
	failurePolicy    string
}

func (c *coverage) addFlags(cmd *cobra.Command) {
	c.addNamespaceFlags(cmd)
	cmd.Flags().StringVar(&c.failurePolicy, "default-failure-policy", string(v1beta1.Fail), "Fail or Ignore, for rules that state no failurePolicy")
}

func (c *coverage) addNamespaceFlags(cmd *cobra.Command) {
	addSystemNamespaceFlag(cmd, &c.system)
	f := cmd.Flags()
	f.StringSliceVar(&c.managed, "managed-namespaces", nil, "opt-in mode: the only namespaces whose requests reach Dragnet")
	f.StringSliceVar(&c.ignored, "ignored-namespaces", []string{"kube-system"}, "namespaces whose requests never reach Dragnet")
}

// complete checks the flags.
func (c *coverage) complete(cmd *cobra.Command) error {
	err := c.completeNamespaces(cmd)
	if policy := v1beta1.FailurePolicy(c.failurePolicy); policy != v1beta1.Fail && policy != v1beta1.Ignore {
		err = errors.Join(err, fmt.Errorf("--default-failure-policy: %q is neither Fail nor Ignore", policy))
	}
	return err
}

// completeNamespaces checks the flags on namespaces. In opt-in mode it drops the default of the ignored ones.
func (c *coverage) completeNamespaces(cmd *cobra.Command) error {
	errs := []error{checkNamespace("--cluster-modrules-namespace", c.system)}
	if cmd.Flags().Changed("managed-namespaces") {
		if cmd.Flags().Changed("ignored-namespaces") {
			errs = append(errs, errors.New("--managed-namespaces and --ignored-namespaces exclude each other"))
		}
		if len(c.managed) == 0 {
			// An unset shell variable must not turn opt-in mode into one that covers everything.
			errs = append(errs, errors.New("--managed-namespaces needs at least one namespace"))
		}
		c.ignored = nil
	}
	for _, name := range c.managed {
		errs = append(errs, checkNamespace("--managed-namespaces", name))
	}
	for _, name := range c.ignored {
		errs = append(errs, checkNamespace("--ignored-namespaces", name))
	}
	return errors.Join(errs...)
}
