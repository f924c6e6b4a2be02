package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"dragnet/app/cli/explain"
	"dragnet/app/manifest"
	"dragnet/app/offline/ruletest"
	"dragnet/core/engine"
)

type testOptions struct {
	ruletest.Runner
	settings     settings
	output, only string
	verbose      bool
}

func newTestCommand() *cobra.Command {
	o := testOptions{output: "text"}
	cmd := &cobra.Command{
		Use:   "test [DIR|FILE]...",
		Short: "Run the tests that lie beside rules",
		Long: `Run the files named NAME.test.yaml in the folders given, or in the current one.
Each tests the rules of NAME.yaml beside it:

  tests:
    - name: the host's network is refused
      object: {apiVersion: v1, kind: Pod, spec: {hostNetwork: true}}
      expect:
        rejections: ['default/no-host-network: "uses the network of the host"']

expect may have object, rejections, warnings and generated. All are compared exactly;
one that is left out means unchanged, or none. A second run on the patched object must
change nothing. now, in the file or in a test, fixes the time.

The exit code is 1 if a test fails or none ran, and 2 if a file is wrong or missing.`,
		Example: `  dragnet test rules/
  dragnet test --run 'init containers' rules/no-latest-tag.test.yaml
  dragnet test --update rules/ && git diff rules/
  dragnet test -o junit rules/ > report.xml`,
		RunE: o.run,
	}
	f := cmd.Flags()
	f.BoolVar(&o.Update, "update", false, "rewrite the expectations that are not met")
	f.StringVar(&o.only, "run", "", "run only the tests whose names match this `regexp`")
	f.BoolVarP(&o.verbose, "verbose", "v", false, "list the tests that pass too")
	o.settings.addFlags(cmd)
	addOutputFlag(cmd, &o.output, "text", "json", "junit")
	return cmd
}

func (o *testOptions) run(cmd *cobra.Command, paths []string) (err error) {
	o.Only, err = regexp.Compile(o.only)
	if err != nil {
		return fmt.Errorf("--run: %w", err)
	}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	errs := []error{o.settings.complete(cmd)}
	o.Settings = o.settings.Settings
	for _, path := range paths {
		if info, err := os.Stat(path); path == manifest.Stdin || err == nil && !info.IsDir() && !manifest.IsTest(path) {
			errs = append(errs, fmt.Errorf("%s: expected a folder, or a file named NAME.test.yaml", path))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	files, err := interruptibly(cmd.Context(), func() ([]*manifest.File, error) { return manifest.ReadTests(paths) })
	if err != nil {
		return err
	}
	report, err := o.Run(cmd.Context(), files)
	if err != nil {
		return err
	}

	switch out := cmd.OutOrStdout(); o.output {
	case "json":
		err = printJSON(out, report)
	case "junit":
		err = report.WriteJUnit(out)
	default:
		err = o.print(out, report)
	}
	ran := report.Passed + report.Failed + report.Updated
	switch {
	case err != nil:
		return failed(err)
	case report.Err() != nil:
		return report.Err()
	case ran == 0:
		return failed(fmt.Errorf("no test ran: no name matches %q", o.only))
	case report.Failed > 0:
		return failed(fmt.Errorf("%d of %s failed", report.Failed, counted(ran, "test")))
	}
	return nil
}

var testMarks = map[ruletest.Status]struct {
	word   string
	colour colour
}{
	ruletest.Passed:  {"ok     ", green},
	ruletest.Failed:  {"FAIL   ", red},
	ruletest.Updated: {"updated", yellow},
}

func (o *testOptions) print(w io.Writer, report *ruletest.Report) error {
	out := page{bufio.NewWriter(w), paletteFor(w)}
	broken := 0
	for _, file := range report.Files {
		passed := 0
		for _, result := range file.Tests {
			if result.Status == ruletest.Passed {
				passed++
				if !o.verbose {
					continue
				}
			}
			mark := testMarks[result.Status]
			place := printable(fmt.Sprintf("%s:%d: ", file.File, result.Line))
			out.line(out.paint(mark.colour, mark.word), " ", place, out.paint(bold, result.Name))
			printDifferences(out, result)
		}
		if file.Error != nil {
			broken++
			out.line(out.paint(red, "ERROR  "), " ", printable(file.File))
		} else if passed > 0 && passed == len(file.Tests) && !o.verbose {
			out.line(out.paint(green, "ok     "), " ", printable(file.File), out.paint(dim, " ("+counted(passed, "test")+")"))
		}
	}
	totals := []string{fmt.Sprint(report.Passed, " passed"), fmt.Sprint(report.Failed, " failed")}
	if o.Update {
		totals = append(totals, fmt.Sprint(report.Updated, " updated"))
	}
	if broken > 0 {
		totals = append(totals, counted(broken, "file")+" with errors")
	}
	out.line(out.paint(bold, strings.Join(totals, ", ")))
	return out.Flush()
}

func printDifferences(out page, result ruletest.Result) {
	for _, d := range result.Differences {
		out.line("  ", d.Title())
		out.write(out.diff("    ", d.Diff))
	}
	if result.Status == ruletest.Failed {
		printOutcomes(out, result.Rules)
	}
	if result.Differences != nil {
		out.line()
	}
}

// printOutcomes says why a few rules did what they did. Of many it shows only those that matched.
func printOutcomes(out page, outcomes []engine.Outcome) {
	for _, o := range outcomes {
		if len(outcomes) > fewRules && isIdle(o.Status) {
			continue
		}
		out.line("  ", out.paint(dim, o.ID+": "+lookOf(o.Status).word))
		if isIdle(o.Status) || o.Status == engine.Unchanged || o.Status == engine.Exempt {
			decisive, _ := explain.Decisive(o)
			out.write(out.whyIdle(explain.Rule{Outcome: o, Notes: explain.Hints(decisive)}))
		}
	}
}
