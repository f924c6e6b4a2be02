package cli

import (
	"fmt"
	"io"

	"github.com/distribution/reference"
	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	ctrllog "sigs.k8s.io/controller-runtime/pkg/log"

	"dragnet/app/cli/uninstall"
	"dragnet/config"
	"dragnet/controllers/cluster"
)

func newManifestsCommand() *cobra.Command {
	var image string
	var c settings
	cmd := &cobra.Command{
		Use:     "manifests",
		Short:   "Print the manifests that install Dragnet",
		Example: "  dragnet manifests --image registry.example.com/dragnet:dev | kubectl apply -f -",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, err := reference.ParseNormalizedNamed(image); err != nil {
				return fmt.Errorf("--image: %q is not an image name: %w", image, err)
			}
			if err := c.complete(cmd); err != nil {
				return err
			}
			values := config.Values{Image: image, ManagedNamespaces: c.ManagedNamespaces,
				DefaultFailurePolicy: string(c.DefaultFailurePolicy)}
			if cmd.Flags().Changed("ignored-namespaces") {
				values.IgnoredNamespaces = c.IgnoredNamespaces
			}
			bundle, err := config.Bundle(c.SystemNamespace, values)
			if err == nil {
				_, err = io.WriteString(cmd.OutOrStdout(), bundle)
			}
			return failed(err)
		},
	}
	cmd.Flags().StringVar(&image, "image", config.DefaultImage, "the image that you built and pushed")
	c.addFlags(cmd)
	return cmd
}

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
			config, err := cluster.LoadConfig(kubeconfig, "")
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
