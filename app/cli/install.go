package cli

import (
	"errors"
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
	var values config.Values
	var c settings
	cmd := &cobra.Command{
		Use:     "manifests",
		Short:   "Print the manifests that install Dragnet",
		Example: "  dragnet manifests --image registry.example.com/dragnet:dev | kubectl apply -f -",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, err := reference.ParseNormalizedNamed(values.Image); err != nil {
				return fmt.Errorf("--image: %q is not an image name: %w", values.Image, err)
			}
			if err := c.complete(cmd); err != nil {
				return err
			}
			if values.WebhookPort == 0 {
				return errors.New("--webhook-port must not be 0")
			}
			values.ManagedNamespaces, values.DefaultFailurePolicy = c.ManagedNamespaces, string(c.DefaultFailurePolicy)
			if cmd.Flags().Changed("ignored-namespaces") {
				values.IgnoredNamespaces = c.IgnoredNamespaces
			}
			bundle, err := config.Bundle(c.SystemNamespace, values)
			if err != nil {
				return err
			}
			_, err = io.WriteString(cmd.OutOrStdout(), bundle)
			return failed(err)
		},
	}
	f := cmd.Flags()
	f.StringVar(&values.Image, "image", config.DefaultImage, "the image that you built and pushed")
	f.IntVar(&values.WebhookPort, "webhook-port", 9443, "the Pods' port that the API server calls")
	f.BoolVar(&values.HostNetwork, "host-network", false, "run on the nodes' network, where the API server cannot reach Pods")
	values.RenderNamespace = f.Bool("create-namespace", true, "include the system Namespace")
	c.addFlags(cmd)
	return cmd
}

func newUninstallCommand() *cobra.Command {
	var kubeconfig, system string
	cmd := &cobra.Command{
		Use:   "uninstall",
		Short: "Remove Dragnet from the cluster, and keep the ModRules",
		Long: `Remove the webhooks first, and then the rest of Dragnet, from the cluster of the current context.
The ModRules and exceptions, their CRDs and their namespaces stay. For a Helm release,
use "helm uninstall".`,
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
