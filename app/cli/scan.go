package cli

import (
	"bufio"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"dragnet/api/v1beta1"
	"dragnet/controllers/images"
	"dragnet/controllers/scan"
	"dragnet/core/rule"
	"dragnet/core/store"
)

type scanOptions struct {
	scan.Options
	// given is what the files in rules hold.
	given       []*rule.Rule
	rules, only []string
	connection  connection
	output      string
	settings    settings
	pageSize    int
}

func newScanCommand() *cobra.Command {
	o := scanOptions{output: "text"}
	cmd := &cobra.Command{
		Use:   "scan",
		Short: "Report what the rules would do to the objects now in the cluster",
		Long: `Report what the installed rules, or those of -r, would do to the objects now in the cluster.

Each object is judged as if it were created today. A workload counts once, with its
ReplicaSets, Jobs and Pods. The scan only reads, and lists only what a rule could match.

The exit code is 1 if a rule that enforces would reject an object or fails on one, if
something could not be listed, or if none of the rules of -r could be scanned. Patches,
and Warn and Audit rules, leave it at 0.`,
		Example: `  dragnet scan
  dragnet scan --rule no-host-path
  dragnet scan -r new-rule.yaml -n shop
  dragnet scan -o json | jq '.findings[] | select(.effect == "reject")'
  dragnet scan -o policyreport | kubectl apply --server-side -f -`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("scan takes no arguments; for rules, write -r %s", args[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := o.complete(cmd); err != nil {
				return err
			}
			return o.run(cmd)
		},
	}
	f := cmd.Flags()
	f.StringArrayVarP(&o.rules, "rules", "r", nil,
		"`file` or folder of ModRules to use instead of the installed ones, or - for standard input; may be repeated")
	f.StringVarP(&o.Namespace, "namespace", "n", "", "scan only this namespace; it is also that of the rules of -r that name none")
	f.StringSliceVar(&o.only, "rule", nil, "report only the rule of this `name`, or NAMESPACE/NAME; may be repeated")
	f.IntVar(&o.Examples, "examples", 3, "how many objects the text names for each rule and namespace")
	f.IntVar(&o.pageSize, "chunk-size", scan.DefaultPageSize, "the most objects to ask for in one request")
	o.connection.addFlags(cmd)
	addOutputFlag(cmd, &o.output, "text", "json", "policyreport")
	o.settings.addFlags(cmd)
	return cmd
}

// complete checks the flags, and loads the rules that they name.
func (o *scanOptions) complete(cmd *cobra.Command) error {
	errs := []error{o.settings.complete(cmd)}
	in := inputs{rules: o.rules, namespace: "default", settings: o.settings}
	if cmd.Flags().Changed("namespace") {
		in.namespace, errs = o.Namespace, append(errs, checkNamespace("--namespace", o.Namespace))
	}
	if o.pageSize < 1 {
		errs = append(errs, errors.New("--chunk-size must be at least 1"))
	}
	if o.Examples < 0 {
		errs = append(errs, errors.New("--examples must not be negative"))
	}
	if err := errors.Join(errs...); err != nil || o.rules == nil {
		return err
	}
	rules, err := in.loadRules(cmd)
	if err == nil {
		o.given = slices.Collect(rules.Snapshot().All())
	}
	return err
}

// scanWriter is a format of the report.
type scanWriter interface {
	Add(scan.Finding) error
	Close(*scan.Summary) error
}

func (o *scanOptions) run(cmd *cobra.Command) error {
	client, err := o.connection.client(o.pageSize)
	if err != nil {
		return failed(err)
	}
	notes, err := o.settings.followInstallation(cmd, client)
	if err != nil {
		return failed(err)
	}
	reader, err := scan.NewReader(cmd.Context(), client, o.settings.Settings, o.Namespace)
	rules := o.given
	if err == nil && o.rules == nil {
		rules, err = reader.InstalledRules(cmd.Context())
	}
	if err != nil {
		return failed(err)
	}
	if err := checkRuleNames("--rule", o.only, rules); err != nil {
		return err
	}
	notes = slices.Concat(reader.Notes, o.chooseRules(rules), notes)
	return failed(o.report(cmd, client, reader, notes))
}

func (o *scanOptions) report(cmd *cobra.Command, client *scan.Client, reader *scan.Reader, notes []string) error {
	o.Cluster, o.Settings, o.Now, o.Workers = reader.Cluster(), o.settings.Settings, time.Now(), runtime.GOMAXPROCS(0)
	stdout, stderr := cmd.OutOrStdout(), cmd.ErrOrStderr()
	writer := map[string]scanWriter{
		"text": scanText{stdout}, "json": &scanJSON{out: bufio.NewWriterSize(stdout, 64<<10)},
		"policyreport": scan.NewPolicyReportWriter(stdout, o.Now),
	}[o.output]
	// The other formats are written during the scan, and would run into the bar.
	bar := progressBar{stderr, isTerminal(stderr) && (o.output == "text" || !isTerminal(stdout))}
	o.Found, o.Progress, o.Images = writer.Add, bar.show, images.New(images.DockerCredentials{})
	summary, err := scan.Run(cmd.Context(), client, o.Options)
	bar.clear()
	if err != nil {
		return err
	}
	summary.Notes, summary.Gaps = append(summary.Notes, notes...), reader.Gaps(summary.Gaps...)
	for _, note := range summary.Notes {
		printLine(stderr, "note: "+note)
	}
	if err := writer.Close(summary); err != nil {
		return err
	}
	for _, gap := range summary.Gaps {
		printLine(stderr, "not scanned: "+gap.What+": "+gap.Reason)
	}
	return o.verdict(summary)
}

// chooseRules sets the rules that run, and those that are reported. It returns a note for each that it leaves out.
func (o *scanOptions) chooseRules(rules []*rule.Rule) (notes []string) {
	o.Reports = func(r *rule.Rule) bool { return o.only == nil || isNamed(r, o.only) }
	o.Rules = store.Of(o.settings.SystemNamespace, slices.DeleteFunc(rules, func(r *rule.Rule) bool {
		if o.rules == nil && o.only == nil && r.Type == v1beta1.TypeGenerate && r.Action == v1beta1.Enforce {
			notes = append(notes, "the rule "+r.ID()+" is not scanned: it generates already; --rule lists what")
			return true
		}
		// A Patch rule changes what the others see.
		return r.Type != v1beta1.TypePatch && !o.Reports(r)
	}))
	return notes
}

func (o *scanOptions) verdict(s *scan.Summary) error {
	var faults []string
	if s.Rejected > 0 {
		faults = append(faults, fmt.Sprintf("%d of %d objects would be rejected", s.Rejected, s.Objects))
	}
	if s.Errors > 0 {
		faults = append(faults, fmt.Sprintf("a rule failed on %d of %d objects", s.Errors, s.Objects))
	}
	if len(s.Gaps) > 0 {
		faults = append(faults, "the scan is incomplete")
	}
	if s.Rules == 0 && (o.rules != nil || o.only != nil) { // it would look like a clean cluster
		faults = append(faults, "none of the rules was scanned")
	}
	if faults == nil {
		return nil
	}
	return errors.New(strings.Join(faults, "; "))
}
