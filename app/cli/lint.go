package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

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

RULES are files, folders or - for standard input. Objects other than ModRules, and
the NAME.test.yaml files in a folder, are passed over.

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
			if err := errors.Join(checkNamespace("--namespace", namespace), checkNamespace("--cluster-modrules-namespace", systemNamespace)); err != nil {
				return err
			}
			files, unread := readRules(cmd.Context(), paths, cmd.InOrStdin())
			result, unparsed := offline.Lint(cmd.Context(), manifest.Documents(files), namespace, systemNamespace)
			unreadable := errors.Join(unread, unparsed)
			switch {
			case errors.Is(unreadable, context.Canceled):
				return context.Canceled
			case unreadable == nil && result.Rules == 0:
				return noRuleIn(paths)
			}
			return reportLint(cmd.OutOrStdout(), output, newLintReport(result, unreadable))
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
	switch err = errors.Join(err, out.Flush()); {
	case err != nil:
		return failed(err)
	case report.unreadable != nil:
		return report.unreadable
	case report.Errors > 0:
		return failed(errors.New("some rules are invalid"))
	}
	return nil
}
