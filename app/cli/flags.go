package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"dragnet/api/v1beta1"
	"dragnet/core/engine"
)

func addSystemNamespaceFlag(cmd *cobra.Command, name *string) {
	cmd.Flags().StringVar(name, "cluster-modrules-namespace", v1beta1.DefaultSystemNamespace,
		"the system namespace: Dragnet's own, whose rules can reach the whole cluster")
}

func addKubeconfigFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "kubeconfig", "", "the kubeconfig `file` (default $KUBECONFIG, ~/.kube/config or the Pod's service "+
		"account)")
}

func checkNamespace(flag, name string) error {
	if len(validation.IsDNS1123Label(name)) > 0 {
		return fmt.Errorf("%s: %q is not a valid name for a namespace", flag, name)
	}
	return nil
}

// addOutputFlag adds -o, which takes and completes the names given. What *output holds is the default.
func addOutputFlag(cmd *cobra.Command, output *string, names ...string) {
	cmd.Flags().VarP(choice{output, names}, "output", "o", "what to print: "+strings.Join(names, ", "))
	completeFlag(cmd, "output", names...)
}

// choice is a flag whose value is one of a few names.
type choice struct {
	value *string
	names []string
}

func (c choice) String() string { return *c.value }
func (choice) Type() string     { return "format" }

func (c choice) Set(name string) error {
	if !slices.Contains(c.names, name) {
		return fmt.Errorf("it is not one of %s", strings.Join(c.names, ", "))
	}
	*c.value = name
	return nil
}

// settings holds the flags of an installation: where rules apply, and how they fail. The offline commands take them too.
type settings struct{ engine.Settings }

func (s *settings) addFlags(cmd *cobra.Command) {
	s.Settings = engine.DefaultSettings(v1beta1.DefaultSystemNamespace)
	addSystemNamespaceFlag(cmd, &s.SystemNamespace)
	f := cmd.Flags()
	f.StringSliceVar(&s.ManagedNamespaces, "managed-namespaces", nil, "opt-in mode: the only namespaces whose requests reach Dragnet")
	f.StringSliceVar(&s.IgnoredNamespaces, "ignored-namespaces", s.IgnoredNamespaces, "namespaces whose requests never reach Dragnet")
	f.StringVar((*string)(&s.DefaultFailurePolicy), "default-failure-policy", string(s.DefaultFailurePolicy),
		"Fail or Ignore, for rules that state no failurePolicy")
}

// complete checks the flags. In opt-in mode it drops the default of the ignored namespaces.
func (s *settings) complete(cmd *cobra.Command) error {
	errs := []error{checkNamespace("--cluster-modrules-namespace", s.SystemNamespace)}
	if cmd.Flags().Changed("managed-namespaces") {
		if cmd.Flags().Changed("ignored-namespaces") {
			errs = append(errs, errors.New("--managed-namespaces and --ignored-namespaces exclude each other"))
		}
		if len(s.ManagedNamespaces) == 0 {
			// An unset shell variable must not turn opt-in mode into one that covers everything.
			errs = append(errs, errors.New("--managed-namespaces needs at least one namespace"))
		}
		s.IgnoredNamespaces = nil
	}
	for _, name := range s.ManagedNamespaces {
		errs = append(errs, checkNamespace("--managed-namespaces", name))
	}
	for _, name := range s.IgnoredNamespaces {
		errs = append(errs, checkNamespace("--ignored-namespaces", name))
	}
	if policy := s.DefaultFailurePolicy; policy != v1beta1.Fail && policy != v1beta1.Ignore {
		errs = append(errs, fmt.Errorf("--default-failure-policy: %q is neither Fail nor Ignore", policy))
	}
	return errors.Join(errs...)
}
