package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"dragnet/api/v1beta1"
	"dragnet/app/manifest"
	"dragnet/app/offline"
	"dragnet/controllers/images"
	"dragnet/core/doc"
	"dragnet/core/engine"
)

// inputs are the flags of a command that runs rules from files on manifests from files.
type inputs struct {
	rules       []string
	namespace   string
	settings    settings
	showSecrets bool
	// These say what a cluster would: the operation, the user, and which objects exist.
	operation, user      string
	groups, objects, old []string

	// loaded is set by batch.
	loaded *offline.RuleSet
}

func (in *inputs) addFlags(cmd *cobra.Command) {
	in.settings.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringArrayVarP(&in.rules, "rules", "r", nil, "`file` or folder of ModRules, or - for standard input; may be repeated")
	flags.StringVarP(&in.namespace, "namespace", "n", "default", "namespace of the objects and rules that name none")
	flags.BoolVar(&in.showSecrets, "show-secrets", false, "let reports quote the values of Secrets")
	flags.StringArrayVar(&in.objects, "objects", nil, "`file` or folder of the objects that lookups may find; may be repeated")
	flags.StringVar(&in.operation, "operation", "",
		"CREATE, UPDATE or DELETE (default: UPDATE for a manifest that has an old object, else CREATE)")
	flags.StringArrayVar(&in.old, "old-object", nil, "`file` or folder of the stored versions of the manifests; may be repeated")
	flags.StringVar(&in.user, "user", "", "the `name` of the user who makes the requests")
	flags.StringSliceVar(&in.groups, "group", nil, "a `group` of that user; may be repeated")
}

// load reads the rules, and the manifests at paths. It prints warnings, and returns all errors.
func (in *inputs) load(cmd *cobra.Command, paths []string) (offline.Batch, []*manifest.File, error) {
	if len(paths) == 0 {
		paths = []string{manifest.Stdin}
	}
	if err := in.check(cmd, paths); err != nil {
		return offline.Batch{}, nil, err
	}
	batch, err := in.batch(cmd)
	if err != nil { // before waiting for standard input
		return batch, nil, err
	}
	files, err := read(cmd.Context(), paths, cmd.InOrStdin())
	return batch, files, err
}

// emptyBatch has no rules and no objects.
func (in *inputs) emptyBatch() offline.Batch {
	batch := offline.Batch{
		Settings: in.settings.Settings, Namespace: in.namespace, Now: time.Now(), Secrets: engine.HideSecrets,
		Images: images.New(images.DockerCredentials{}),
	}
	if in.showSecrets {
		batch.Secrets = engine.ShowSecrets
	}
	batch.Operation = v1beta1.Operation(strings.ToUpper(in.operation))
	batch.User = doc.NewObject().With("username", doc.NewString(in.user)).With("groups", doc.Strings(in.groups...))
	return batch
}

// batch reads the rules, and the objects that the flags name.
func (in *inputs) batch(cmd *cobra.Command) (offline.Batch, error) {
	batch := in.emptyBatch()
	var errs [3]error
	in.loaded, errs[0] = in.loadRules(cmd)
	batch.Objects, errs[1] = readObjects(cmd, in.objects)
	batch.OldObjects, errs[2] = readObjects(cmd, in.old)
	if in.loaded != nil {
		batch.Rules, batch.Objects = in.loaded.Snapshot(), append(in.loaded.Objects(), batch.Objects...)
	}
	return batch, errors.Join(errs[:]...)
}

func (in *inputs) check(cmd *cobra.Command, paths []string) error {
	if len(in.rules) == 0 {
		return errors.New("no rules: name a file or folder of ModRules with -r")
	}
	all := slices.Concat(in.rules, paths, in.objects, in.old)
	if first := slices.Index(all, manifest.Stdin); first >= 0 && slices.Contains(all[first+1:], manifest.Stdin) {
		return errors.New("standard input can be read only once: name files for the rules or for the manifests")
	}
	return in.checkFlags(cmd)
}

func (in *inputs) checkFlags(cmd *cobra.Command) error {
	switch operation := v1beta1.Operation(strings.ToUpper(in.operation)); operation {
	case "", v1beta1.Update:
	case v1beta1.Create, v1beta1.Delete:
		if in.old != nil {
			return errors.New("--old-object: only an UPDATE has one; on DELETE the manifest is the stored object")
		}
	default:
		return fmt.Errorf("--operation: %q is not one of CREATE, UPDATE, DELETE", in.operation)
	}
	return errors.Join(checkNamespace("--namespace", in.namespace), in.settings.complete(cmd))
}

func (in *inputs) loadRules(cmd *cobra.Command) (*offline.RuleSet, error) {
	files, unreadable := readRules(cmd.Context(), in.rules, cmd.InOrStdin())
	rules := offline.RuleSet{SystemNamespace: in.settings.SystemNamespace}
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

func readObjects(cmd *cobra.Command, paths []string) ([]*doc.Value, error) {
	files, err := read(cmd.Context(), paths, cmd.InOrStdin())
	var objects []*doc.Value
	errs := []error{err}
	for _, document := range manifest.Documents(files) {
		parsed, err := document.Parse()
		if err != nil {
			errs = append(errs, err)
			continue
		}
		stored, err := manifest.Stored(parsed.Objects)
		objects, errs = append(objects, stored...), append(errs, err)
	}
	return objects, errors.Join(errs...)
}
