package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"dragnet/api/v1beta1"
	"dragnet/app/manifest"
	"dragnet/app/offline"
	"dragnet/core/doc"
)

// requestFlags say what a cluster would: the operation, the user, and which objects exist.
type requestFlags struct {
	operation, user string
	groups          []string
	objects, old    []string
}

func (f *requestFlags) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.objects, "objects", nil, "`file` or folder of the objects that lookups may find; may be repeated")
	flags.StringVar(&f.operation, "operation", "", "CREATE, UPDATE or DELETE (default: UPDATE for a manifest that has an old object, else CREATE)")
	flags.StringArrayVar(&f.old, "old-object", nil, "`file` or folder of the stored versions of the manifests; may be repeated")
	flags.StringVar(&f.user, "user", "", "the `name` of the user who makes the requests")
	flags.StringSliceVar(&f.groups, "group", nil, "a `group` of that user; may be repeated")
}

func (f *requestFlags) fill(cmd *cobra.Command, batch *offline.Batch) error {
	switch batch.Operation = v1beta1.Operation(strings.ToUpper(f.operation)); batch.Operation {
	case "", v1beta1.Update:
	case v1beta1.Create, v1beta1.Delete:
		if f.old != nil {
			return errors.New("--old-object: only an UPDATE has one; on DELETE the manifest is the stored object")
		}
	default:
		return fmt.Errorf("--operation: %q is not one of CREATE, UPDATE, DELETE", f.operation)
	}
	groups := make([]*doc.Value, len(f.groups))
	for i, group := range f.groups {
		groups[i] = doc.NewString(group)
	}
	batch.User = doc.NewObject().With("username", doc.NewString(f.user)).With("groups", doc.NewList(groups...))

	var objectsErr, oldErr error
	batch.Objects, objectsErr = readObjects(cmd, f.objects)
	batch.Stored, oldErr = readObjects(cmd, f.old)
	return errors.Join(objectsErr, oldErr)
}

func readObjects(cmd *cobra.Command, paths []string) ([]*doc.Value, error) {
	if paths == nil {
		return nil, nil
	}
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
