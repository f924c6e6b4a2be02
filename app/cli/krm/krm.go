// Package krm translates between the ResourceList of a KRM function, as kustomize runs it, and an offline.Batch.
package krm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"dragnet/api/v1beta1"
	"dragnet/app/manifest"
	"dragnet/app/offline"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/simulate"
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
	kind := kube.KindOf(v)
	return kind.Kind == listKind && kind.Group == "config.kubernetes.io" && v.Get("items") != nil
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
	err = batch.Run(ctx, []*manifest.Document{l.parsed.Document}, func(_ int, parsed *manifest.Parsed, verdicts []offline.Verdict) error {
		return out.fill(parsed, verdicts)
	})
	return out, err
}

func (out *Output) fill(parsed *manifest.Parsed, verdicts []offline.Verdict) (err error) {
	items, results := make([]*doc.Value, len(verdicts)), slices.Clone(parsed.Value.Get("results").Members())
	var others []simulate.Generated
	for i, v := range verdicts {
		items[i] = v.Manifest.Value
		if isLocal(items[i]) {
			continue
		}
		items[i], out.Deployed, others = v.Stored, append(out.Deployed, v), append(others, v.Others)
		results = appendResults(results, v.Manifest.Value, "warning", v.Warnings)
		results = appendResults(results, v.Manifest.Value, "error", slices.Concat(v.Rejections, v.Expired))
	}
	value := parsed.Value
	if !slices.ContainsFunc(out.Deployed, func(v offline.Verdict) bool { return v.Rejections != nil }) {
		var generated []*doc.Value
		generated, out.Warnings = simulate.CollectGenerated(others)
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

// configKind is the kind of a functionConfig that names files of rules.
const configKind = "ApplyRules"

// Config is what a functionConfig says. Its fields are flags of dragnet apply.
type Config struct {
	Rules             []string `json:"rules"`
	Objects           []string `json:"objects"`
	IgnoredNamespaces []string `json:"ignoredNamespaces"`
	Namespace         string   `json:"namespace"`
	SystemNamespace   string   `json:"clusterModRulesNamespace"`
	// ModRule is set instead of the others if the functionConfig is itself a rule.
	ModRule *doc.Value `json:"-"`
}

func (l *List) functionConfig() *doc.Value { return l.parsed.Value.Get("functionConfig") }

// HasRules reports whether the functionConfig is one that Config reads.
func (l *List) HasRules() bool {
	kind := l.functionConfig().Get("kind").Text()
	return kind == v1beta1.Kind || kind == configKind
}

// Config reads the functionConfig.
func (l *List) Config() (c Config, err error) {
	given := l.functionConfig()
	if !l.HasRules() {
		return c, fmt.Errorf("functionConfig: the kind must be %s or %s, not %q", v1beta1.Kind, configKind, given.Get("kind").Text())
	}
	if given.Get("kind").Text() == v1beta1.Kind {
		return Config{ModRule: given}, nil
	}
	if spec := given.Get("spec"); spec != nil {
		decoder := json.NewDecoder(bytes.NewReader(spec.JSON()))
		decoder.DisallowUnknownFields()
		if err := decoder.Decode(&c); err != nil {
			return c, fmt.Errorf("functionConfig: spec takes the lists rules, objects and ignoredNamespaces, "+
				"and the names namespace and clusterModRulesNamespace: %w", err)
		}
	}
	if len(c.Rules) == 0 {
		return c, errors.New("functionConfig: spec.rules must name a file or folder of ModRules")
	}
	return c, nil
}
