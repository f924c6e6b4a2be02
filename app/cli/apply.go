package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"dragnet/app/cli/krm"
	"dragnet/app/manifest"
	"dragnet/app/offline"
	"dragnet/core/simulate"
)

type applyOptions struct {
	inputs
	output, log string
}

func newApplyCommand() *cobra.Command {
	var o applyOptions
	cmd := &cobra.Command{
		Use:   "apply -r RULES [FILE|DIR|-]...",
		Short: "Print manifests as the rules patch them, without a cluster",
		Long: `Print manifests as the rules patch them, without a cluster.

Manifests and rules are YAML or JSON, in files, folders or standard input (-, which
is the default for manifests). What no rule changes comes out as it went in.

Rejections and warnings go to standard error. If any object is rejected, no manifest
is printed and the exit code is 1. Bad input exits with 2.

It also serves as a Helm post-renderer and, given a ResourceList, as a kustomize function.`,
		Example: `  dragnet apply -r rules/ deployment.yaml
  dragnet apply -r rules/ -o diff manifests/
  helm template shop ./chart | dragnet apply -r rules/ -n shop | kubectl apply -n shop -f -`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			return withLog(cmd, o.log, func() error { return o.run(cmd, paths) })
		},
	}
	o.addFlags(cmd)
	addOutputFlag(cmd, &o.output, "yaml", "json", "patch", "diff")
	cmd.Flags().Lookup("output").Usage += " (default: the manifests in their own format)"
	cmd.Flags().StringVar(&o.log, "log", "",
		"also append rejections, warnings and errors to this `file`; Helm 4 hides a post-renderer's standard error")
	return cmd
}

func (o *applyOptions) run(cmd *cobra.Command, paths []string) error {
	if len(o.rules) == 0 && len(paths) == 0 && o.output == "" {
		files, err := readPipe(cmd)
		if list := krm.Find(files); list != nil && err == nil {
			return o.runFunction(cmd, list)
		}
	}
	batch, files, err := o.load(cmd, paths)
	if err != nil {
		return err
	}
	if list := krm.Find(files); list != nil && o.output == "" {
		if list.HasRules() {
			return errors.New("rules are given both with -r and in the functionConfig: keep one of the two")
		}
		return applyToList(cmd, batch, list)
	}
	format, named := formats[o.output]
	if !named {
		format = asGiven(files)
	}
	return apply(cmd, batch, manifest.Documents(files), format)
}

// apply prints nothing until every document is done, so that an error leaves no partial output.
func apply(cmd *cobra.Command, batch offline.Batch, documents []*manifest.Document, format format) error {
	parts, reports := make([]part, len(documents)), make([]report, len(documents))

	err := batch.Run(cmd.Context(), documents, func(i int, parsed *manifest.Parsed, verdicts []offline.Verdict) (err error) {
		reports[i] = reportOn(verdicts)
		parts[i] = part{Document: parsed.Document, objects: len(verdicts)}
		parts[i].text, err = format.render(parsed, verdicts)
		return err
	})
	if err != nil {
		return err
	}

	var others []simulate.Generated
	for _, r := range reports {
		others = append(others, r.generated...)
	}
	generated, warnings := simulate.CollectGenerated(others)
	if len(generated) > 0 && format.generated != nil {
		parts = append(parts, part{&manifest.Document{File: generatedFile}, format.generated(generated), len(generated)})
	}
	rejection := printReports(cmd, batch.Rules, warnings, reports...)
	// Printing the other objects would deploy half of an application, and under
	// kubectl apply --prune it would delete the stored versions of the rejected ones.
	if rejection == nil || format.isReport {
		if err := format.print(cmd.OutOrStdout(), parts); err != nil {
			return failed(err)
		}
	}
	return rejection
}

// withLog repeats in a file what run prints on standard error, and its error. Helm 4 throws away the
// standard error of a post-renderer, so without a path its plugin writes to the terminal, if there is one.
func withLog(cmd *cobra.Command, path string, run func() error) error {
	var log *os.File
	if path != "" {
		var err error
		log, err = os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
		if err != nil {
			return fmt.Errorf("--log: %w", err)
		}
	} else if os.Getenv("HELM_PLUGIN_NAME") == "dragnet" {
		terminal := "/dev/tty"
		if runtime.GOOS == "windows" {
			terminal = "CONOUT$"
		}
		log, _ = os.OpenFile(terminal, os.O_WRONLY, 0)
	}
	if log == nil {
		return run()
	}
	defer func() { _ = log.Close() }()
	cmd.SetErr(io.MultiWriter(cmd.ErrOrStderr(), log))
	err := run()
	if err != nil {
		printError(log, err)
	}
	return err
}
