package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"dragnet/app/manifest"
	"dragnet/app/offline"
)

// inputs are the flags of a command that runs rules from files on manifests from files.
type inputs struct {
	rules                      []string
	namespace, systemNamespace string
	request                    requestFlags
	showSecrets                bool

	// loaded is set by batch.
	loaded *offline.RuleSet
}

func (in *inputs) addFlags(cmd *cobra.Command) {
	in.request.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringArrayVarP(&in.rules, "rules", "r", nil, "`file` or folder of ModRules, or - for standard input; may be repeated")
	flags.StringVarP(&in.namespace, "namespace", "n", "default", "namespace of the objects and rules that name none")
	flags.BoolVar(&in.showSecrets, "show-secrets", false, "let reports quote the values of Secrets")
	addSystemNamespaceFlag(cmd, &in.systemNamespace)
}

// load reads the rules, and the manifests at paths. It prints warnings, and returns all errors.
func (in *inputs) load(cmd *cobra.Command, paths []string) (offline.Batch, []*manifest.File, error) {
	if len(paths) == 0 {
		paths = []string{manifest.Stdin}
	}
	if err := in.check(paths); err != nil {
		return offline.Batch{}, nil, err
	}
	batch, err := in.batch(cmd)
	if err != nil { // before waiting for standard input
		return batch, nil, err
	}
	files, err := read(cmd.Context(), paths, cmd.InOrStdin())
	return batch, files, err
}

// batch reads the rules, and the objects that the flags name.
func (in *inputs) batch(cmd *cobra.Command) (offline.Batch, error) {
	rules, err := in.loadRules(cmd)
	batch := offline.Batch{Namespace: in.namespace, ShowSecrets: in.showSecrets}
	if err = errors.Join(err, in.request.fill(cmd, &batch)); err == nil {
		in.loaded, batch.Rules = rules, rules.Snapshot()
	}
	return batch, err
}

func (in *inputs) check(paths []string) error {
	if len(in.rules) == 0 {
		return errors.New("no rules: name a file or folder of ModRules with -r")
	}
	all := slices.Concat(in.rules, paths, in.request.objects, in.request.old)
	if first := slices.Index(all, manifest.Stdin); first >= 0 && slices.Contains(all[first+1:], manifest.Stdin) {
		return errors.New("standard input can be read only once: name files for the rules or for the manifests")
	}
	return errors.Join(checkNamespace("--namespace", in.namespace), checkNamespace("--cluster-modrules-namespace", in.systemNamespace))
}

func (in *inputs) loadRules(cmd *cobra.Command) (*offline.RuleSet, error) {
	files, unreadable := readRules(cmd.Context(), in.rules, cmd.InOrStdin())
	rules := offline.RuleSet{SystemNamespace: in.systemNamespace}
	warnings, invalid := rules.Load(cmd.Context(), manifest.Documents(files), in.namespace)
	for _, warning := range warnings {
		printLine(cmd.ErrOrStderr(), "warning: "+warning)
	}
	if err := errors.Join(unreadable, invalid); err != nil {
		return nil, err
	}
	if rules.Len() == 0 {
		return nil, noRuleIn(in.rules)
	}
	return &rules, nil
}

func noRuleIn(paths []string) error {
	return fmt.Errorf("no ModRule found in %s", strings.Join(paths, ", "))
}

func read(ctx context.Context, paths []string, stdin io.Reader) ([]*manifest.File, error) {
	return interruptibly(ctx, func() ([]*manifest.File, error) { return manifest.Read(paths, stdin) })
}

// readRules reads each file of rules once, and leaves out the test files in folders.
func readRules(ctx context.Context, paths []string, stdin io.Reader) ([]*manifest.File, error) {
	return interruptibly(ctx, func() ([]*manifest.File, error) { return manifest.ReadRules(paths, stdin) })
}

// interruptibly gives up when ctx ends, because nothing can interrupt a read from a terminal or a pipe.
func interruptibly(ctx context.Context, read func() ([]*manifest.File, error)) ([]*manifest.File, error) {
	var files []*manifest.File
	done := make(chan error, 1)
	go func() {
		var err error
		files, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return files, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
