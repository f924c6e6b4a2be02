// Package krm translates between the ResourceList of a KRM function, as kustomize runs it, and an offline.Batch.
package krm

import (
	"bytes"
	"context"
	"slices"
	"strings"

	"dragnet/app/manifest"
	"dragnet/app/offline"
	"dragnet/core/doc"
)

const listKind = "ResourceList"

// List is the input of a function.
type List struct{ parsed *manifest.Parsed }

// Find returns the ResourceList that is all of files, or nil.
func Find(files []*manifest.File) *List {
	if len(files) != 1 {
		return nil
	}
	documents := files[0].Documents
	if !slices.ContainsFunc(documents, func(d *manifest.Document) bool { return bytes.Contains(d.Text, []byte(listKind)) }) {
		return nil // ordinary manifests are not parsed twice
	}
	var list *List
	for _, document := range documents {
		switch parsed, err := document.Parse(); {
		case err == nil && parsed.Value == nil:
		case err == nil && list == nil && isList(parsed.Value):
			list = &List{parsed}
		default:
			return nil
		}
	}
	return list
}

func isList(v *doc.Value) bool {
	return v.Get("kind").Text() == listKind && strings.HasPrefix(v.Get("apiVersion").Text(), "config.kubernetes.io/") && v.Get("items") != nil
}

// isLocal is true of an item that only configures the build, and is never deployed.
func isLocal(item *doc.Value) bool {
	local := item.Get("metadata", "annotations", "config.kubernetes.io/local-config")
	return local != nil && local.Text() != "false"
}

// Namespace returns the one namespace that the items name, or "" if they name none or several.
func (l *List) Namespace() (only string) {
	for _, object := range l.parsed.Objects {
		switch namespace := object.Value.Get("metadata", "namespace").Text(); {
		case namespace == "" || isLocal(object.Value):
		case only != "" && only != namespace:
			return ""
		default:
			only = namespace
		}
	}
	return only
}

// Output is what a function prints, and what there is to say about it.
type Output struct {
	// Text has a result for each rejection and warning. If there is a rejection, its items are unchanged.
	Text []byte
	// Deployed holds the verdicts on the items that are to be deployed.
	Deployed []offline.Verdict
	// Warnings concern generated objects.
	Warnings []string
}

// Apply runs the function.
func (l *List) Apply(ctx context.Context, batch offline.Batch) (out Output, err error) {
	err = batch.Run(ctx, []*manifest.Document{l.parsed.Document}, func(_ int, parsed *manifest.Parsed, verdicts []offline.Verdict) (err error) {
		items, results, rejected := make([]*doc.Value, len(verdicts)), slices.Clone(parsed.Value.Get("results").Members()), false
		for i, v := range verdicts {
			if items[i] = v.Object.Value; isLocal(items[i]) {
				continue
			}
			items[i], out.Deployed, rejected = v.Patched, append(out.Deployed, v), rejected || len(v.Result.Rejections) > 0
			results = appendResults(results, v.Object.Value, "warning", v.Result.Warnings)
			results = appendResults(results, v.Object.Value, "error", v.Result.Rejections)
		}
		value := parsed.Value
		if !rejected {
			var generated []*doc.Value
			generated, out.Warnings = offline.Gather(offline.Reap(out.Deployed))
			value, results = parsed.With(items), appendResults(results, nil, "warning", out.Warnings)
			if generated != nil {
				value = value.With("items", doc.ListOf(slices.Concat(value.Get("items").Members(), doc.NewList(generated...).Members())))
			}
		}
		if len(results) > 0 {
			value = value.With("results", doc.ListOf(results))
		}
		out.Text, err = parsed.Rewrite(value)
		return err
	})
	return out, err
}

// appendResults takes nil for messages that concern no item.
func appendResults(results []doc.Member, object *doc.Value, severity string, messages []string) []doc.Member {
	for _, message := range messages {
		reference := doc.NewObject().With("apiVersion", object.Get("apiVersion")).With("kind", object.Get("kind")).
			With("name", object.Get("metadata", "name")).With("namespace", object.Get("metadata", "namespace"))
		if object == nil {
			reference = nil
		}
		results = append(results, doc.Member{Value: doc.NewObject().
			With("message", doc.NewString(message)).With("severity", doc.NewString(severity)).With("resourceRef", reference)})
	}
	return results
}
