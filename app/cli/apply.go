package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"dragnet/app/manifest"
	"dragnet/app/offline"
)

func newApplyCommand() *cobra.Command {
	var (
		in     inputs
		output string
	)
	cmd := &cobra.Command{
		Use:   "apply -r RULES [FILE|DIR|-]...",
		Short: "Print manifests as the rules patch them, without a cluster",
		Long: `Print manifests as the rules patch them, without a cluster.

Manifests and rules are YAML or JSON, in files, folders or standard input (-, which
is the default for manifests). What no rule changes comes out as it went in.

Rejections and warnings go to standard error. If any object is rejected, no manifest
is printed and the exit code is 1. Bad input exits with 2.`,
		Example: `  dragnet apply -r rules/ deployment.yaml
  dragnet apply -r rules/ -o diff manifests/
  helm template shop ./chart | dragnet apply -r rules/ -n shop | kubectl apply -n shop -f -`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			format, known := formats[output]
			if !known && output != "" {
				return fmt.Errorf("--output: %q is not one of %s", output, strings.Join(slices.Sorted(maps.Keys(formats)), ", "))
			}
			batch, files, err := in.load(cmd, paths)
			if err == nil {
				if !known {
					format = asGiven(files)
				}
				err = apply(cmd, batch, manifest.Documents(files), format)
			}
			if errors.Is(err, context.Canceled) {
				return failed(errors.New("interrupted"))
			}
			return err
		},
	}
	in.addFlags(cmd)
	cmd.Flags().StringVarP(&output, "output", "o", "", "what to print: yaml, json, patch or diff (default: the manifests in their own format)")
	// This fails only if the flag does not exist.
	_ = cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(slices.Sorted(maps.Keys(formats)), cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

// report is what there is to say about the objects of one document.
type report struct {
	lines             []string
	objects, rejected int
}

func reportOn(verdicts []offline.Verdict) report {
	r := report{objects: len(verdicts)}
	for _, v := range verdicts {
		for _, warning := range v.Result.Warnings {
			r.lines = append(r.lines, fmt.Sprintf("warning: %s: %s: %s", v.Object.Place(""), v.Object, warning))
		}
		for _, rejection := range v.Result.Rejections {
			r.lines = append(r.lines, fmt.Sprintf("rejected: %s: %s: %s", v.Object.Place(""), v.Object, rejection))
		}
		if len(v.Result.Rejections) > 0 {
			r.rejected++
		}
	}
	return r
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

	objects, rejected := 0, 0
	for _, r := range reports {
		objects, rejected = objects+r.objects, rejected+r.rejected
		for _, line := range r.lines {
			printLine(cmd.ErrOrStderr(), line)
		}
	}
	// Printing the other objects would deploy half of an application, and under
	// kubectl apply --prune it would delete the stored versions of the rejected ones.
	if rejected == 0 || format.isReport {
		if err := format.print(cmd.OutOrStdout(), parts); err != nil {
			return failed(err)
		}
	}
	if rejected > 0 {
		return failed(fmt.Errorf("%d of %d objects rejected", rejected, objects))
	}
	return nil
}
