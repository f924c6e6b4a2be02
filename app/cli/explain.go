package cli

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"

	"dragnet/app/cli/explain"
	"dragnet/app/manifest"
	"dragnet/app/offline"
	"dragnet/core/kube/schema"
	"dragnet/core/rule"
)

type explainOptions struct {
	inputs

	connection connection
	output     string
	only       []string
	verbose    bool
}

func newExplainCommand() *cobra.Command {
	o := explainOptions{output: "text"}
	cmd := &cobra.Command{
		Use:   "explain (-r RULES [FILE|DIR|-]... | TYPE/NAME)",
		Short: "Say what each rule does to an object, and why",
		Long: `Say, for each rule, why it was or was not in scope, what its criteria selected, and
what it changed, rejected or would generate. For a workload, say the same of its Pods.

With files it needs no cluster, and reads rules and manifests as apply does. With
TYPE/NAME it reads that object from the cluster, and the installed rules unless -r is given.

With more than ten rules, those that did not match are listed with one reason each.
Use --only or --verbose to see them in full.

The exit code is 1 if an object is rejected, and 2 for bad input.`,
		Example: `  dragnet explain deployment/web -n shop
  dragnet explain -r rules/ pod.yaml
  dragnet explain -r rules/ --only registry-mirror pod.yaml
  dragnet explain -r rules/ --old-object stored.yaml --objects namespaces.yaml pod.yaml
  kubectl get deployment web -o yaml | dragnet explain -r rules/ -o json`,
		RunE: o.run,
	}
	o.addFlags(cmd)
	o.connection.addFlags(cmd)
	f := cmd.Flags()
	f.StringSliceVar(&o.only, "only", nil, "show only the rule of this `name`, or NAMESPACE/NAME, though all run; may be repeated")
	f.BoolVarP(&o.verbose, "verbose", "v", false, "show every rule in full")
	addOutputFlag(cmd, &o.output, "text", "json")
	_ = cmd.RegisterFlagCompletionFunc("only", o.completeRules) // this fails only if the flag does not exist
	return cmd
}

// completeRules offers the names of the rules that -r has named so far.
func (o *explainOptions) completeRules(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	files, _ := manifest.ReadRules(o.rules, strings.NewReader(""))
	o.loaded = &offline.RuleSet{SystemNamespace: o.settings.SystemNamespace}
	_, _ = o.loaded.Load(cmd.Context(), manifest.Documents(files), o.namespace) // offer those that are valid
	return ruleNames(slices.Collect(o.loaded.Snapshot().All())), cobra.ShellCompDirectiveNoFileComp
}

func ruleNames(rules []*rule.Rule) (names []string) {
	for _, r := range rules {
		names = append(names, r.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// isNamed reports whether names has the rule's name or its ID.
func isNamed(r *rule.Rule, names []string) bool {
	return slices.Contains(names, r.Name) || slices.Contains(names, r.ID())
}

// checkRuleNames refuses a value of a flag that names no rule.
func checkRuleNames(flag string, names []string, rules []*rule.Rule) error {
	for _, name := range names {
		if !slices.ContainsFunc(rules, func(r *rule.Rule) bool { return isNamed(r, []string{name}) }) {
			return fmt.Errorf("%s: no rule is named %q; %s", flag, name, schema.Suggest(name, ruleNames(rules)))
		}
	}
	return nil
}

func (o *explainOptions) run(cmd *cobra.Command, paths []string) error {
	if typeName, name, isStored := o.storedObject(paths); isStored {
		return o.runStored(cmd, typeName, name)
	}
	batch, files, err := o.load(cmd, paths)
	if err != nil {
		return err
	}
	batch.Trace, batch.Pods = true, true
	if err := checkRuleNames("--only", o.only, slices.Collect(batch.Rules.All())); err != nil {
		return err
	}

	// An explanation is many times the size of its text, so only that is kept.
	documents, colours := manifest.Documents(files), paletteFor(cmd.OutOrStdout())
	found := make([][][]byte, len(documents))
	var rejected atomic.Int64
	err = batch.Run(cmd.Context(), documents, func(i int, _ *manifest.Parsed, verdicts []offline.Verdict) error {
		for _, verdict := range verdicts {
			text, err := o.render(explain.Explain(verdict, o.loaded, batch.Now), colours)
			if err != nil {
				return failed(err)
			}
			found[i] = append(found[i], text)
			if len(verdict.Rejections) > 0 {
				rejected.Add(1)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	texts := slices.Concat(found...)
	if len(texts) == 0 {
		return errors.New("there is no object to explain")
	}
	if err := o.print(cmd.OutOrStdout(), texts); err != nil {
		return failed(err)
	}
	return rejectedOf(int(rejected.Load()), len(texts))
}

func (o *explainOptions) render(e explain.Explanation, colours palette) ([]byte, error) {
	for part := &e; part != nil && o.only != nil; part = part.Pods {
		part.Rules = slices.DeleteFunc(part.Rules, func(r explain.Rule) bool { return !isNamed(r.Rule, o.only) })
	}
	var text bytes.Buffer
	if o.output == "json" {
		err := printJSON(&text, e)
		return bytes.Clone(bytes.TrimSpace(text.Bytes())), err
	}
	out := page{bufio.NewWriter(&text), colours}
	printExplanation(out, e, o.verbose || o.only != nil || len(e.Rules) <= fewRules)
	printPods(out, e, o.verbose || o.only != nil)
	err := out.Flush()
	return bytes.Clone(text.Bytes()), err
}

func (o *explainOptions) print(w io.Writer, texts [][]byte) error {
	before, between, after := "", "\n", ""
	if o.output == "json" {
		before, between, after = `{"objects": [`, ", ", "]}\n"
	}
	out := bufio.NewWriter(w)
	for _, text := range texts {
		write(out, []byte(before), text)
		before = between
	}
	write(out, []byte(after))
	return out.Flush()
}
