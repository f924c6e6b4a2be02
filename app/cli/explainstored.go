package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"dragnet/api/v1beta1"
	"dragnet/app/cli/explain"
	"dragnet/app/manifest"
	"dragnet/app/offline"
	"dragnet/controllers/cluster"
	"dragnet/controllers/scan"
	"dragnet/core/store"
)

var (
	typeAndName  = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9.-]*)/([^/]+)$`)
	manifestFile = regexp.MustCompile(`\.(ya?ml|json)$`)
)

// storedObject returns the parts of an argument such as deployment/web. What may be a mistyped path must not lead to a cluster.
func (o *explainOptions) storedObject(args []string) (typeName, name string, isStored bool) {
	if len(args) != 1 || !typeAndName.MatchString(args[0]) {
		return "", "", false
	}
	typeName, name, _ = strings.Cut(args[0], "/")
	_, err := os.Stat(typeName)
	hasFolder := err == nil
	if o.rules != nil {
		return typeName, name, !hasFolder && !manifestFile.MatchString(name)
	}
	return typeName, name, !hasFolder || !manifestFile.MatchString(name)
}

// checkStored checks the flags, and takes the namespace from the kubeconfig unless one is given.
func (o *explainOptions) checkStored(cmd *cobra.Command) error {
	for _, flag := range []string{"objects", "old-object", "user", "group"} {
		if cmd.Flags().Changed(flag) {
			return fmt.Errorf("--%s is for manifests; a stored object is judged with what the cluster holds, and no user", flag)
		}
	}
	if !cmd.Flags().Changed("namespace") {
		o.namespace = cluster.ContextNamespace(o.connection.kubeconfig, o.connection.context)
	}
	return o.checkFlags(cmd)
}

// runStored explains an object of the cluster, under the rules of -r or else the installed ones.
func (o *explainOptions) runStored(cmd *cobra.Command, typeName, name string) error {
	if err := o.checkStored(cmd); err != nil {
		return err
	}
	batch := o.emptyBatch()
	o.loaded = &offline.RuleSet{}
	if o.rules != nil {
		loaded, err := o.loadRules(cmd)
		if err != nil {
			return err
		}
		o.loaded, batch.Rules = loaded, loaded.Snapshot()
	}
	verdict, reader, err := o.judgeStored(cmd, &batch, typeName, name)
	if err != nil {
		return failed(err)
	}
	if err := checkRuleNames("--only", o.only, slices.Collect(batch.Rules.All())); err != nil {
		return err
	}
	text, err := o.render(explain.Explain(verdict, o.loaded, batch.Now), paletteFor(cmd.OutOrStdout()))
	if err == nil {
		err = o.print(cmd.OutOrStdout(), [][]byte{text})
	}
	if err != nil {
		return failed(err)
	}
	return errors.Join(o.reportGaps(cmd, reader.Gaps()), rejectedOf(min(len(verdict.Rejections), 1), 1))
}

func (o *explainOptions) judgeStored(
	cmd *cobra.Command, batch *offline.Batch, typeName, name string,
) (verdict offline.Verdict, reader *scan.Reader, err error) {
	ctx := cmd.Context()
	client, err := o.connection.client(scan.DefaultPageSize)
	if err != nil {
		return verdict, nil, err
	}
	object, resource, err := client.Get(ctx, typeName, o.namespace, name)
	if err != nil {
		return verdict, nil, err
	}
	// The note is for administrators: a developer may seldom read Dragnet's Deployment.
	if _, err := o.settings.followInstallation(cmd, client); err != nil {
		return verdict, nil, err
	}
	reader, err = scan.NewReader(ctx, client, o.settings.Settings, object.Get("metadata", "namespace").Text())
	if err != nil {
		return verdict, nil, err
	}
	if batch.Rules == nil {
		installed, err := reader.InstalledRules(ctx)
		if slices.ContainsFunc(reader.Gaps(), o.hidesSystemRules) {
			for _, line := range client.Recorded(ctx, object) {
				printLine(cmd.ErrOrStderr(), line)
			}
		}
		if err != nil {
			return verdict, nil, errors.Join(o.reportGaps(cmd, reader.Gaps()), err)
		}
		batch.Rules = store.Of(o.settings.SystemNamespace, installed)
	}
	batch.Settings, batch.Cluster, batch.Trace = o.settings.Settings, reader, true
	operation := cmp.Or(batch.Operation, v1beta1.Create)
	verdict = offline.Verdict{Verdict: batch.AdmitStored(ctx, operation, resource, object), Manifest: &manifest.Object{Value: object}}
	verdict.Pod, verdict.PodErr = batch.AdmitPod(ctx, verdict.Verdict)
	return verdict, reader, nil
}

func (o *explainOptions) hidesSystemRules(gap scan.Gap) bool {
	return gap.Forbidden && gap.Source.Namespace == o.settings.SystemNamespace
}

// reportGaps returns an error if there are any, as the verdict may then be wrong.
func (o *explainOptions) reportGaps(cmd *cobra.Command, gaps []scan.Gap) error {
	if len(gaps) == 0 {
		return nil
	}
	for _, gap := range gaps {
		printLine(cmd.ErrOrStderr(), "not read: "+gap.What+": "+gap.Reason)
		if o.hidesSystemRules(gap) {
			printLine(cmd.ErrOrStderr(), "note: an administrator can let everyone read the system's rules with: "+
				"kubectl create rolebinding dragnet-view --clusterrole dragnet-view --group system:authenticated -n "+o.settings.SystemNamespace)
		}
	}
	return failed(errors.New("the explanation is incomplete"))
}
