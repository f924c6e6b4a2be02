package cli

import (
	"bufio"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"dragnet/app/explain"
	"dragnet/app/manifest"
	"dragnet/app/offline"
	"dragnet/core/schema"
)

type explainOptions struct {
	inputs
	explain.Explainer
	output  string
	only    []string
	verbose bool
}

func newExplainCommand() *cobra.Command {
	o := explainOptions{output: "text"}
	cmd := &cobra.Command{
		Use:   "explain -r RULES [FILE|DIR|-]...",
		Short: "Say what each rule does to an object, and why",
		Long: `Say, for each rule, why it was or was not in scope, what its criteria selected, and
what it changed, rejected or would generate. It needs no cluster, and reads rules and
manifests as apply does.

With more than ten rules, those that did not match are listed with one reason each.
Use --only or --verbose to see them in full.

The exit code is 1 if an object is rejected, and 2 for bad input.`,
		Example: `  dragnet explain -r rules/ pod.yaml
  dragnet explain -r rules/ --only registry-mirror pod.yaml
  dragnet explain -r rules/ --old-object stored.yaml --objects namespaces.yaml pod.yaml
  kubectl get deployment web -o yaml | dragnet explain -r rules/ -o json`,
		RunE: o.run,
	}
	o.addFlags(cmd)
	f := cmd.Flags()
	f.StringSliceVar(&o.only, "only", nil, "show only the rule of this `name`, or NAMESPACE/NAME, though all run; may be repeated")
	f.BoolVarP(&o.verbose, "verbose", "v", false, "show every rule in full")
	f.BoolVar(&o.ShowSecrets, "show-secrets", false, "show the values of Secrets")
	addOutputFlag(cmd, &o.output, "text", "json")
	_ = cmd.RegisterFlagCompletionFunc("only", o.completeRules) // this fails only if the flag does not exist
	return cmd
}

// completeRules offers the names of the rules that -r has named so far.
func (o *explainOptions) completeRules(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	files, _ := manifest.ReadRules(o.rules, strings.NewReader(""))
	o.Rules = &offline.RuleSet{SystemNamespace: o.systemNamespace}
	_, _ = o.Rules.Load(cmd.Context(), manifest.Documents(files), o.namespace) // offer those that are valid
	names, _ := o.ruleNames()
	return names, cobra.ShellCompDirectiveNoFileComp
}

func (o *explainOptions) ruleNames() (names, ids []string) {
	for r := range o.Rules.Snapshot().All() {
		names, ids = append(names, r.Name), append(ids, r.ID())
	}
	slices.Sort(names)
	return slices.Compact(names), ids
}

func (o *explainOptions) run(cmd *cobra.Command, paths []string) error {
	batch, files, err := o.load(cmd, paths)
	if err != nil {
		return err
	}
	o.Rules, batch.Trace = o.loaded, true
	names, ids := o.ruleNames()
	for _, name := range o.only {
		if !slices.Contains(names, name) && !slices.Contains(ids, name) {
			return fmt.Errorf("--only: no rule is named %q; %s", name, schema.Suggest(name, names))
		}
	}

	documents := manifest.Documents(files)
	found := make([][]explain.Explanation, len(documents))
	err = batch.Run(cmd.Context(), documents, func(i int, _ *manifest.Parsed, verdicts []offline.Verdict) error {
		for _, verdict := range verdicts {
			found[i] = append(found[i], o.narrow(o.Explain(verdict)))
		}
		return nil
	})
	if err != nil {
		return err
	}
	all := slices.Concat(found...)
	if len(all) == 0 {
		return errors.New("there is no object to explain")
	}
	if err := o.print(cmd, all); err != nil {
		return failed(err)
	}
	objects := len(all)
	if rejected := slices.DeleteFunc(all, func(e explain.Explanation) bool { return len(e.Rejections) == 0 }); len(rejected) > 0 {
		return failed(fmt.Errorf("%d of %d objects rejected", len(rejected), objects))
	}
	return nil
}

func (o *explainOptions) narrow(e explain.Explanation) explain.Explanation {
	if o.only != nil {
		e.Rules = slices.Clone(slices.DeleteFunc(e.Rules, func(r explain.Rule) bool {
			return !slices.Contains(o.only, r.ID) && !slices.Contains(o.only, r.Rule.Name)
		}))
	}
	return e
}

func (o *explainOptions) print(cmd *cobra.Command, all []explain.Explanation) error {
	w := cmd.OutOrStdout()
	if o.output == "json" {
		return printJSON(w, struct {
			Objects []explain.Explanation `json:"objects"`
		}{all})
	}
	out := page{bufio.NewWriter(w), paletteFor(w)}
	for i, e := range all {
		if i > 0 {
			out.line()
		}
		printExplanation(out, e, o.verbose || o.only != nil || len(e.Rules) <= fewRules)
	}
	return out.Flush()
}
