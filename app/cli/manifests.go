package cli

import (
	"fmt"
	"io"

	"github.com/distribution/reference"
	"github.com/spf13/cobra"

	"dragnet/config"
)

func newManifestsCommand() *cobra.Command {
	var image string
	var c coverage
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
			values := config.Values{Image: image, ManagedNamespaces: c.managed, DefaultFailurePolicy: c.failurePolicy}
			if cmd.Flags().Changed("ignored-namespaces") {
				values.IgnoredNamespaces = c.ignored
			}
			bundle, err := config.Bundle(c.system, values)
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
