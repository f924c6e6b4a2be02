package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/width"

	"dragnet/app/manifest"
	"dragnet/app/offline"
	"dragnet/core/lint"
)

func newLintCommand() *cobra.Command {
	var namespace, systemNamespace string
	output := "text"
	cmd := &cobra.Command{
		Use:   "lint RULES...",
		Short: "Find errors and likely mistakes in rules",
		Long: `Find errors and likely mistakes in rules, without a cluster.

RULES are files, folders or - for standard input. A CustomResourceDefinition among
them gives the fields of its kind. Other objects, and the NAME.test.yaml files in a
folder, are passed over.

Warnings alone exit with 0, an invalid rule with 1, and unreadable input with 2. To
turn checks off for a rule, list them in its annotation ` + lint.IgnoreAnnotation + `.

Checks:` + listChecks(),
		Example: `  dragnet lint rules/
  dragnet lint -o sarif rules/ > dragnet.sarif
  kubectl get modrules -A -o yaml | dragnet lint -`,
		ValidArgsFunction: cobra.FixedCompletions([]string{"yaml", "yml", "json"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return errors.New("no rules: name a file or folder of ModRules, or - for standard input")
			}
			err := errors.Join(checkNamespace("--namespace", namespace), checkNamespace("--cluster-modrules-namespace", systemNamespace))
			if err != nil {
				return err
			}
			files, unread := readRules(cmd.Context(), paths, cmd.InOrStdin())
			remarks, rules, unparsed := offline.Lint(cmd.Context(), manifest.Documents(files), namespace, systemNamespace)
			unreadable := errors.Join(unread, unparsed)
			switch {
			case errors.Is(unreadable, context.Canceled):
				return context.Canceled
			case unreadable == nil && rules == 0:
				return noRuleIn(paths)
			}
			return reportLint(cmd.OutOrStdout(), output, newLintReport(remarks, rules, unreadable))
		},
	}
	addOutputFlag(cmd, &output, "text", "json", "sarif")
	addSystemNamespaceFlag(cmd, &systemNamespace)
	cmd.Flags().StringVarP(&namespace, "namespace", "n", "default", "namespace of the rules that name none")
	return cmd
}

func listChecks() string {
	var list strings.Builder
	for _, check := range lint.Checks() {
		fmt.Fprintf(&list, "\n  %s\n      %s", check.ID, check.Summary)
	}
	return list.String()
}

func reportLint(stdout io.Writer, format string, report lintReport) error {
	out := bufio.NewWriter(stdout)
	var err error
	switch format {
	case "json":
		err = printJSON(out, report)
	case "sarif":
		err = printJSON(out, sarifOf(report))
	default:
		report.print(out, paletteFor(stdout))
	}
	switch err := errors.Join(err, out.Flush()); {
	case err != nil:
		return failed(err)
	case report.unreadable != nil:
		return report.unreadable
	case report.Errors > 0:
		return failed(errors.New("some rules are invalid"))
	}
	return nil
}

// lintReport is what lint -o json prints.
type lintReport struct {
	Rules    int              `json:"rules"`
	Errors   int              `json:"errors"`
	Warnings int              `json:"warnings"`
	Findings []offline.Remark `json:"findings"`
	// Unreadable has a line for each file or document that could not be checked.
	Unreadable []string `json:"unreadable,omitempty"`

	unreadable error
}

func newLintReport(remarks []offline.Remark, rules int, unreadable error) lintReport {
	report := lintReport{Rules: rules, Findings: append([]offline.Remark{}, remarks...), unreadable: unreadable}
	for _, r := range remarks {
		if r.Severity == lint.Error {
			report.Errors++
		} else {
			report.Warnings++
		}
	}
	if unreadable != nil {
		report.Unreadable = strings.Split(unreadable.Error(), "\n")
	}
	return report
}

func (r lintReport) print(w io.Writer, p palette) {
	for _, f := range r.Findings {
		tint := yellow
		if f.Severity == lint.Error {
			tint = red
		}
		number := strconv.Itoa(f.Line)
		gutter := "  " + strings.Repeat(" ", len(number))
		before := printable(strings.ReplaceAll(f.Before, "\t", " "))
		fmt.Fprintf(w, "%s %s %s %s\n", p.paint(bold, fmt.Sprintf("%s:%d:%d:", f.File, f.Line, f.Column)),
			p.paint(tint, string(f.Severity)+":"), printable(f.Field+": "+f.Message), p.paint(dim, "["+f.Check+"]"))
		fmt.Fprintf(w, "  %s %s%s\n", p.paint(dim, number+" |"), before, printable(strings.ReplaceAll(f.After, "\t", " ")))
		fmt.Fprintf(w, "%s %s %*s%s\n", gutter, p.paint(dim, "|"), cells(before), "", p.paint(tint, "^"))
		if f.Hint != "" {
			fmt.Fprintf(w, "%s %s %s\n", gutter, p.paint(cyan, "hint:"), printable(f.Hint))
		}
		fmt.Fprintln(w)
	}
	if r.Rules > 0 {
		fmt.Fprintf(w, "%s: %s, %s\n", counted(r.Rules, "rule"), counted(r.Errors, "error"), counted(r.Warnings, "warning"))
	}
}

// cells returns the width of text on a terminal.
func cells(text string) (n int) {
	for _, r := range text {
		n++
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			n++
		}
	}
	return n
}
