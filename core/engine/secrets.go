package engine

import (
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/eval"
	"dragnet/core/redact"
	"dragnet/core/rule"
)

// SecretPolicy says what a Result may show of Secrets. Its Input, Object, Patch and Manifests are never redacted.
type SecretPolicy uint8

// The policies.
const (
	// ShowRejectMessages shows only what a rule's author chose to tell the client.
	ShowRejectMessages SecretPolicy = iota
	// HideSecrets also withholds a rejectMessage that reads a secret value. It is for logs and reports.
	HideSecrets
	// ShowSecrets is for a caller who has supplied every object.
	ShowSecrets
)

func (e *evaluation) trackSecrets() {
	if e.req.Secrets == ShowSecrets {
		return
	}
	e.secrets = redact.Track(e.input)
	if !e.req.FromSecret {
		return
	}
	for _, m := range e.input.Members() {
		if m.Key != "apiVersion" && m.Key != "kind" {
			e.secrets.AddPaths(e.input, [][]string{{m.Key}})
			e.secrets.AddKeys(m.Value, func(string) bool { return false })
		}
	}
}

// readsSecret reports whether any of these paths of r leads to a value that came from a Secret.
func (e *evaluation) readsSecret(r *rule.Rule, reads [][]string) bool {
	if e.req.Secrets == ShowSecrets {
		return false
	}
	reads = r.ThroughVariables(reads)
	if e.secrets.Reaches(e.env.Context.Object, reads) {
		return true
	}
	return r.Facts.SecretLookups != nil && slices.ContainsFunc(reads, func(keys []string) bool {
		name, isRef := eval.RefName(keys)
		return isRef && (name == "" || readsSecretLookup(r, name, keys[2:]))
	})
}

// readsSecretLookup takes the keys below the lookup. Which object a lookup finds can itself depend on an earlier one.
func readsSecretLookup(r *rule.Rule, name string, keys []string) bool {
	first := slices.IndexFunc(r.Lookups, func(l rule.Lookup) bool { return l.As == r.Facts.SecretLookups[0] })
	at := slices.IndexFunc(r.Lookups, func(l rule.Lookup) bool { return l.As == name })
	if at != first {
		return at > first
	}
	return r.Lookups[at].Name == nil || slices.ContainsFunc(redact.SecretFields, func(field []string) bool {
		return doc.Overlap(field, keys)
	})
}

// itemReads returns the paths behind the item of forEach.
func itemReads(r *rule.Rule) [][]string {
	if r.ForEach == nil {
		return nil
	}
	return r.ForEach.Reads()
}

// trackWrites marks what a Patch rule wrote as secret, if it could have come from a Secret.
func (e *evaluation) trackWrites(r *rule.Rule, before, after *doc.Value) {
	if !e.readsSecret(r, r.Facts.Reads) {
		return
	}
	e.secrets.AddPaths(after, r.Facts.Writes)
	public := literalKeys(r.Patch.HasKey)
	for _, edit := range doc.Diff(before, after) {
		if last := len(edit.Path) - 1; last >= 0 && edit.Op == doc.Add {
			edit.Value = doc.NewObject().With(edit.Path[last], edit.Value)
		}
		e.secrets.AddKeys(edit.Value, public.Has)
	}
}

// literalKeys returns the keys that a rule's author wrote out.
func literalKeys(hasKey func(test func(string) bool) bool) sets.Set[string] {
	keys := sets.New[string]()
	hasKey(func(key string) bool {
		keys.Insert(key)
		return false
	})
	return keys
}

// hideGenerated returns a generated manifest as it may be shown.
func (e *evaluation) hideGenerated(r *rule.Rule, manifest *doc.Value) *doc.Value {
	isSecret := e.req.Secrets != ShowSecrets && kube.KindOf(manifest).GroupKind() == kube.SecretKind
	if !e.readsSecret(r, r.Facts.Reads) {
		if isSecret {
			return e.secrets.Parts(manifest, redact.SecretFields)
		}
		return manifest
	}
	keys := sets.New("apiVersion", "kind", "metadata", "name", "namespace")
	names := sets.New(e.input.Get("metadata", "name").Text(), e.req.Namespace)
	for i := range r.Generate {
		entry := &r.Generate[i]
		keys = keys.Union(literalKeys(entry.Object.HasKey))
		names.Insert(entry.Fixed("metadata", "name"), entry.Fixed("metadata", "namespace"))
	}
	e.secrets.AddKeys(manifest, keys.Has)
	hidden := e.secrets.Value(manifest.Without("apiVersion").Without("kind"))
	for _, path := range [][]string{{"metadata", "name"}, {"metadata", "namespace"}} {
		if name := manifest.Get(path...); names.Has(name.Text()) {
			hidden = hidden.WithPath(path, name)
		}
	}
	typed := doc.NewObject().With("apiVersion", manifest.Get("apiVersion")).With("kind", manifest.Get("kind"))
	return doc.NewObject(slices.Concat(typed.Members(), hidden.Members())...)
}

// errorText words the error of a rule, which could quote any value that the rule has read.
func (e *evaluation) errorText(r *rule.Rule, err error) string {
	if missing, found := errors.AsType[*rule.MissingError](err); found {
		return missing.Error()
	}
	if !e.readsSecret(r, r.FactsIn(e.req.Namespace).Reads) {
		return err.Error()
	}
	for _, public := range []error{budget.ErrSteps, budget.ErrOutput, errLate, errChangedKind, errNamespaceSteps, errBusy} {
		if errors.Is(err, public) {
			return public.Error()
		}
	}
	return redact.Error(err)
}
