package redact

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/lang/eval"
)

// Withheld stands for a message that could quote a Secret.
const Withheld = "(withheld, as it could quote a Secret)"

// SecretFields are the parts of a Secret that hold its values. Tools such as kubectl repeat those in annotations.
var SecretFields = [][]string{{"data"}, {"stringData"}, {"metadata", "annotations"}}

// Tracker knows which parts of one object came from a Secret. A template can turn a value into any other, so it
// goes by where values flow: whatever a rule writes after reading a secret part is secret too.
//
// It belongs to one evaluation. The zero value tracks an object with no secret parts.
type Tracker struct {
	paths [][]string
	// keys holds the map keys that were computed from secret values.
	keys map[string]bool
	// numbers tells hidden texts apart, so that a change still shows.
	numbers map[string]int
}

// Track starts with the secret parts of an object, which has some only if it is a Secret.
func Track(object *doc.Value) Tracker {
	if kube.KindOf(object).GroupKind() == kube.SecretKind {
		return Tracker{paths: slices.Clip(SecretFields)}
	}
	return Tracker{}
}

// Reaches reports whether any of the paths from $ leads to a secret part of object, or of its stored or authored version.
func (t *Tracker) Reaches(object *doc.Value, reads [][]string) bool {
	return len(t.paths) > 0 && slices.ContainsFunc(reads, func(keys []string) bool {
		keys, inObject := eval.PathInObject(object, keys)
		return inObject && slices.ContainsFunc(t.paths, func(secret []string) bool { return doc.Overlap(keys, secret) })
	})
}

// AddPaths marks parts of object as secret.
func (t *Tracker) AddPaths(object *doc.Value, paths [][]string) {
	if len(t.paths) == 0 {
		// Patches are repeated there.
		t.paths = append(t.paths, kube.LastAppliedPath)
	}
	for _, keys := range paths {
		if keys, inObject := eval.PathInObject(object, keys); inObject {
			t.paths = append(t.paths, keys)
		}
	}
}

// AddKeys marks the map keys in v as secret, except those for which isPublic is true.
func (t *Tracker) AddKeys(v *doc.Value, isPublic func(key string) bool) {
	for _, m := range v.Members() {
		if v.Kind() == doc.Object && !isPublic(m.Key) {
			if t.keys == nil {
				t.keys = map[string]bool{}
			}
			t.keys[m.Key] = true
		}
		t.AddKeys(m.Value, isPublic)
	}
}

// Object returns the tracked object with its secret parts hidden.
func (t *Tracker) Object(object *doc.Value) *doc.Value { return t.Parts(object, t.paths) }

// Parts returns an object with what is at the paths hidden.
func (t *Tracker) Parts(object *doc.Value, paths [][]string) *doc.Value {
	hidden := object
	for _, path := range paths {
		if part := object.Get(path...); part != nil && !isBelowAny(path, paths) {
			hidden = hidden.WithPath(path, t.Value(part))
		}
	}
	return hidden
}

func isBelowAny(path []string, paths [][]string) bool {
	return slices.ContainsFunc(paths, func(other []string) bool { return len(other) < len(path) && doc.Overlap(other, path) })
}

// Value returns v with its strings, its numbers and its secret keys hidden.
func (t *Tracker) Value(v *doc.Value) *doc.Value {
	if v.Kind() == doc.String || v.Kind() == doc.Number {
		return doc.NewString(t.placeholder(v.Text()))
	}
	if !v.IsContainer() {
		return v
	}
	members := slices.Clone(v.Members())
	for i, m := range members {
		members[i].Value = t.Value(m.Value)
		if v.Kind() == doc.Object && t.keys[m.Key] {
			members[i].Key = t.placeholder(m.Key)
		}
	}
	return doc.Container(v.Kind(), members)
}

func (t *Tracker) placeholder(text string) string {
	if t.numbers == nil {
		t.numbers = map[string]int{}
	}
	if t.numbers[text] == 0 {
		t.numbers[text] = len(t.numbers) + 1
	}
	return fmt.Sprintf("(hidden %d)", t.numbers[text])
}

type publicError struct{ error }

func (e publicError) Unwrap() error { return e.error }

// Public marks an error whose text quotes no value, so that Error shows it.
func Public(err error) error { return publicError{err} }

// Error words an error that arose from work on the values of a Secret. Of an API server's answer it keeps the code and
// the fields at fault.
func Error(err error) string {
	if public, found := errors.AsType[publicError](err); found {
		return public.Error()
	}
	answer, found := errors.AsType[*apierrors.StatusError](err)
	if !found {
		return Withheld
	}
	parts := []string{fmt.Sprintf("the API server answers %d %s", answer.ErrStatus.Code, answer.ErrStatus.Reason)}
	for _, cause := range cmp.Or(answer.ErrStatus.Details, &metav1.StatusDetails{}).Causes {
		field, _, _ := strings.Cut(cause.Field, "[") // a key may be secret too
		parts = append(parts, fmt.Sprintf("%s in %s", cause.Type, field))
	}
	return strings.Join(parts, ", ") + "; its message is left out, as it may quote a Secret"
}
