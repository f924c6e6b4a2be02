package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"dragnet/app/cli/importer"
	"dragnet/controllers/scan"
	"dragnet/core/convert"
	"dragnet/samples"
)

type importOptions struct {
	convert.Options
	connection  connection
	outputDir   string
	fromCluster bool
}

func newImportCommand() *cobra.Command {
	var o importOptions
	cmd := &cobra.Command{
		Use:   "import [FILE|DIR|-]...",
		Short: "Convert Kyverno, Gatekeeper and Kubernetes policies to ModRules",
		Long: `Convert the policies of Kyverno, of Gatekeeper and of Kubernetes itself to ModRules.

Each policy is converted whole or not at all. Give a policy together with what belongs
to it: its bindings, its template or its exceptions. Other objects are passed over.
The output ends with the ClusterRoles that lookups and Generate rules need.

If a policy is left out, the reason goes to standard error, and the exit code is 1.`,
		Example: `  dragnet import policies/ > rules.yaml
  dragnet import policies/ --output-dir rules/
  dragnet import --from-cluster --output-dir rules/`,
		ValidArgsFunction: cobra.FixedCompletions([]string{"yaml", "yml", "json"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE:              o.run,
	}
	f := cmd.Flags()
	f.StringVar(&o.outputDir, "output-dir", "", "write a file for each policy into this `folder`, and convert kyverno-test.yaml files")
	f.BoolVar(&o.fromCluster, "from-cluster", false, "read the policies that are installed in the cluster")
	f.StringVarP(&o.Namespace, "namespace", "n", "default", "namespace of the namespaced policies that name none")
	o.connection.addFlags(cmd)
	addSystemNamespaceFlag(cmd, &o.SystemNamespace)
	return cmd
}

func (o *importOptions) run(cmd *cobra.Command, paths []string) error {
	if o.fromCluster == (len(paths) > 0) {
		return errors.New("name files or folders of policies, - for standard input, or else --from-cluster")
	}
	err := errors.Join(checkNamespace("--namespace", o.Namespace), checkNamespace("--cluster-modrules-namespace", o.SystemNamespace))
	if err != nil {
		return err
	}
	sources, err := o.read(cmd, paths)
	if err != nil {
		return err
	}
	o.Library, _ = fs.Sub(samples.Library, "library") // the name is valid
	policies := convert.Convert(sources.Objects, o.Options)
	if len(policies) == 0 {
		return fmt.Errorf("no policy found in %s", strings.Join(append(paths, "the cluster")[:max(len(paths), 1)], ", "))
	}
	for _, p := range policies {
		if p.Refusal != nil {
			printLine(cmd.ErrOrStderr(), sources.Describe(p))
		}
	}
	converted := slices.DeleteFunc(slices.Clone(policies), func(p *convert.Policy) bool { return p.Refusal != nil })
	summary, err := o.write(cmd, sources, converted)
	if err != nil {
		return failed(err)
	}
	summary = fmt.Sprintf("%d of %d converted: %s", len(converted), len(policies), summary)
	if len(converted) < len(policies) {
		return failed(errors.New(summary))
	}
	printLine(cmd.ErrOrStderr(), summary)
	return nil
}

func (o *importOptions) read(cmd *cobra.Command, paths []string) (*importer.Sources, error) {
	if !o.fromCluster {
		files, err := read(cmd.Context(), paths, cmd.InOrStdin())
		if err != nil {
			return nil, err
		}
		return importer.FromFiles(files)
	}
	client, err := o.connection.client(scan.DefaultPageSize)
	if err != nil {
		return nil, failed(err)
	}
	objects, kinds, err := client.ListKinds(cmd.Context(), convert.IsSource)
	o.Kinds = kinds
	return importer.FromCluster(objects), failed(err)
}

// write returns what it has written, for the summary.
func (o *importOptions) write(cmd *cobra.Command, sources *importer.Sources, policies []*convert.Policy) (summary string, err error) {
	roles := convert.Roles(policies)
	rules, exceptions := 0, 0
	var texts [][]byte
	for _, p := range policies {
		rules, exceptions = rules+len(p.Rules), exceptions+len(p.Objects)-len(p.Rules)
		texts = append(texts, p.YAML())
	}
	summary = counted(rules, "ModRule")
	for _, part := range []string{counted(exceptions, "ModRuleException"), counted(len(roles), "ClusterRole")} {
		if !strings.HasPrefix(part, "0 ") {
			summary += ", " + part
		}
	}
	if o.outputDir == "" {
		if len(roles) > 0 {
			texts = append(texts, importer.RolesYAML(roles))
		}
		_, err = cmd.OutOrStdout().Write(bytes.Join(texts, []byte("---\n")))
		return summary, err
	}
	warn := func(text string) { printLine(cmd.ErrOrStderr(), "warning: "+text) }
	folder := importer.Folder{Path: o.outputDir, SystemNamespace: o.SystemNamespace, Warn: warn}
	tests, err := folder.Write(cmd.Context(), sources, policies, roles)
	if tests > 0 {
		summary += ", " + counted(tests, "test")
	}
	return summary + " in " + o.outputDir, err
}
