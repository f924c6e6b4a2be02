package cli

import (
	"bufio"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/klog/v2"

	"dragnet/app/cli/scan"
	"dragnet/controllers/cluster"
	"dragnet/controllers/images"
)

type scanOptions struct {
	scan.Options
	rules                       []string
	kubeconfig, context, output string
	settings                    settings
	pageSize                    int
}

func newScanCommand() *cobra.Command {
	o := scanOptions{output: "text"}
	cmd := &cobra.Command{
		Use:   "scan",
		Short: "Report what the rules would do to the objects now in the cluster",
		Long: `Report what the installed rules, or those of -r, would do to the objects now in the cluster.

Each object is judged as if it were created today. The scan only reads, and lists only
what a rule could match.

The exit code is 1 if a rule that enforces would reject an object or fails on one, if
something could not be listed, or if none of the rules of -r could be scanned. Patches,
and Warn and Audit rules, leave it at 0.`,
		Example: `  dragnet scan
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
			return failed(o.run(cmd))
		},
	}
	f := cmd.Flags()
	f.StringArrayVarP(&o.rules, "rules", "r", nil,
		"`file` or folder of ModRules to use instead of the installed ones, or - for standard input; may be repeated")
	f.StringVarP(&o.Namespace, "namespace", "n", "", "scan only this namespace; it is also that of the rules of -r that name none")
	f.StringVar(&o.context, "context", "", "the context of the kubeconfig (default: the current one)")
	f.IntVar(&o.Examples, "examples", 3, "how many objects the text names for each rule and namespace")
	f.IntVar(&o.pageSize, "chunk-size", scan.DefaultPageSize, "the most objects to ask for in one request")
	addKubeconfigFlag(cmd, &o.kubeconfig)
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
		o.Rules = slices.Collect(rules.Snapshot().All())
	}
	return err
}

// scanWriter is a format of the report.
type scanWriter interface {
	Add(scan.Finding) error
	Close(*scan.Summary) error
}

func (o *scanOptions) run(cmd *cobra.Command) error {
	klog.SetLogger(logr.Discard())
	config, err := cluster.LoadConfig(o.kubeconfig, o.context)
	if err != nil {
		return err
	}
	client, err := scan.NewClient(config, o.pageSize)
	if err != nil {
		return err
	}
	notes, err := o.followInstallation(cmd, client)
	if err != nil {
		return err
	}
	o.Settings, o.Now = o.settings.Settings, time.Now()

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
	summary.Notes = append(summary.Notes, notes...)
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

// followInstallation leaves out the namespaces that the installed Deployment does, unless flags say which.
func (o *scanOptions) followInstallation(cmd *cobra.Command, client *scan.Client) (notes []string, err error) {
	if slices.ContainsFunc(namespaceFlags, cmd.Flags().Changed) {
		return nil, nil
	}
	args, err := client.ServeArgs(cmd.Context(), o.settings.SystemNamespace)
	if apierrors.IsForbidden(err) {
		ignored := strings.Join(o.settings.IgnoredNamespaces, ", ")
		return []string{"Dragnet's Deployment may not be read, so it is taken to ignore " + ignored + "; see --ignored-namespaces"}, nil
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the cluster: %w", err)
	}
	return nil, o.followArgs(cmd, args)
}

var namespaceFlags = []string{"managed-namespaces", "ignored-namespaces"}

// followArgs takes over namespaceFlags from the arguments of serve, as --flag=value or --flag value.
func (o *scanOptions) followArgs(cmd *cobra.Command, args []string) (err error) {
	for i, arg := range args {
		name, value, joined := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		if !joined && i+1 < len(args) {
			value = args[i+1]
		}
		if strings.HasPrefix(arg, "-") && slices.Contains(namespaceFlags, name) {
			err = errors.Join(err, cmd.Flags().Set(name, value))
		}
	}
	return errors.Join(err, o.settings.complete(cmd))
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
	if s.Rules == 0 && o.rules != nil { // it would look like a clean cluster
		faults = append(faults, "none of the rules was scanned")
	}
	if faults == nil {
		return nil
	}
	return errors.New(strings.Join(faults, "; "))
}
