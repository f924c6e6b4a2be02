package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"dragnet/config"
)

func newManifestsCommand() *cobra.Command {
	var image string
	cmd := &cobra.Command{
		Use:     "manifests",
		Short:   "Print the manifests that install Dragnet",
		Example: "  dragnet manifests --image registry.example.com/dragnet:dev | kubectl apply -f -",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			bundle, err := config.Bundle(image)
			if err != nil {
				return fmt.Errorf("--image: %w", err)
			}
			_, err = io.WriteString(cmd.OutOrStdout(), bundle)
			return failed(err)
		},
	}
	cmd.Flags().StringVar(&image, "image", config.DefaultImage, "the image that you built and pushed")
	return cmd
}
