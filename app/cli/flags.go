package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"dragnet/api/v1beta1"
)

func addSystemNamespaceFlag(cmd *cobra.Command, name *string) {
	cmd.Flags().StringVar(name, "cluster-modrules-namespace", v1beta1.DefaultSystemNamespace,
		"the system namespace: Dragnet's own, whose rules can reach the whole cluster")
}

func addKubeconfigFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVar(path, "kubeconfig", "", "the kubeconfig `file` (default $KUBECONFIG, ~/.kube/config or the Pod's service account)")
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

// completeFlag makes the shell offer these values for a flag, and no file names.
func completeFlag(cmd *cobra.Command, flag string, values ...string) {
	// This fails only if the flag does not exist.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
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
