package cli

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"dragnet/api/v1beta1"
	"dragnet/app/cli/krm"
	"dragnet/app/manifest"
	"dragnet/app/offline"
	"dragnet/core/engine"
)

// withoutCommand is how kustomize runs a function: no arguments, and a ResourceList on standard input.
func withoutCommand(root *cobra.Command, _ []string) error {
	files, err := readPipe(root)
	if err != nil {
		return err
	}
	if list := krm.Find(files); list != nil {
		o := applyOptions{namespace: "default", settings: settings{engine.DefaultSettings(v1beta1.DefaultSystemNamespace)}}
		return o.runFunction(root, list)
	}
	var errs []error
	for _, document := range manifest.Documents(files) {
		if parsed, err := document.Parse(); err != nil {
			errs = append(errs, err)
		} else if parsed.Value != nil {
			return fmt.Errorf("with no command, standard input must be a ResourceList; for manifests, see %q", "dragnet apply --help")
		}
	}
	if errs != nil {
		return errors.Join(errs...)
	}
	return root.Help()
}

// readPipe reads standard input, unless that is a terminal or another device.
func readPipe(cmd *cobra.Command) ([]*manifest.File, error) {
	if file, ok := cmd.InOrStdin().(*os.File); ok {
		if info, err := file.Stat(); err != nil || info.Mode()&os.ModeCharDevice != 0 {
			return nil, nil
		}
	}
	return read(cmd.Context(), []string{manifest.Stdin}, cmd.InOrStdin())
}

// runFunction takes the rules from the functionConfig.
func (o *applyOptions) runFunction(cmd *cobra.Command, list *krm.List) error {
	config, err := list.Config()
	if err != nil {
		return err
	}
	o.rules = config.Rules
	if config.ModRule != nil {
		o.rules = []string{manifest.Stdin}
		cmd.SetIn(bytes.NewReader(config.ModRule.JSON()))
	}
	if !cmd.Flags().Changed("namespace") {
		o.namespace = cmp.Or(list.Namespace(), o.namespace)
	}
	o.namespace = cmp.Or(config.Namespace, o.namespace)
	o.settings.SystemNamespace = cmp.Or(config.SystemNamespace, o.settings.SystemNamespace)
	if config.IgnoredNamespaces != nil {
		o.settings.IgnoredNamespaces = config.IgnoredNamespaces
	}
	o.objects = slices.Concat(o.objects, config.Objects)
	if err := o.check(cmd, nil); err != nil {
		return fmt.Errorf("functionConfig: %w", err)
	}
	batch, err := o.batch(cmd)
	if err != nil {
		return err
	}
	return applyToList(cmd, batch, list)
}

// applyToList also prints the results on standard error, as kustomize shows nothing else.
func applyToList(cmd *cobra.Command, batch offline.Batch, list *krm.List) error {
	output, err := list.Apply(cmd.Context(), batch)
	if err != nil {
		return err
	}
	rejection := printReports(cmd, batch.Rules, output.Warnings, reportOn(output.Deployed))
	_, err = cmd.OutOrStdout().Write(output.Text)
	return cmp.Or(failed(err), rejection)
}
