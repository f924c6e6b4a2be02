package cli

import (
	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"dragnet/app/cli/uninstall"
	"dragnet/app/operator"
)

func newUninstallCommand() *cobra.Command {
	var kubeconfig, system string
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Remove Dragnet from the cluster, and keep the ModRules",
		Long: `Remove the webhooks first, and then the rest of Dragnet, from the cluster of the current context.
The ModRules, their CRD and their namespaces stay. For a Helm release, use "helm uninstall".`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := checkNamespace("--cluster-modrules-namespace", system); err != nil {
				return err
			}
			config, err := operator.LoadConfig(kubeconfig)
			if err != nil {
				return failed(err)
			}
			ctrllog.SetLogger(logr.Discard())
			return failed(uninstall.Run(cmd.Context(), config, system, cmd.OutOrStdout()))
		},
	}
	addKubeconfigFlag(cmd, &kubeconfig)
	addSystemNamespaceFlag(cmd, &system)
	return cmd
}
