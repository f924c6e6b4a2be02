// Package rules compiles the cluster's ModRules into the store, and reports on them in their status.
package rules

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	"dragnet/api/v1beta1"
	"dragnet/core/rule"
)

// Stored is a ModRule as the API server has it. The spec and status stay JSON, so that a rule that
// does not decode cannot fail the list that it is in, and unknown fields reach the compiler.
type Stored struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec   json.RawMessage `json:"spec,omitempty"`
	Status json.RawMessage `json:"status,omitempty"`

	// unknown has the names of the other fields at the top, which are misspelt or belong in the spec.
	unknown []string
}

// UnmarshalJSON implements json.Unmarshaler.
func (s *Stored) UnmarshalJSON(data []byte) error {
	type fields Stored // without this method
	var all map[string]json.RawMessage
	if err := errors.Join(utiljson.Unmarshal(data, (*fields)(s)), json.Unmarshal(data, &all)); err != nil {
		return err
	}
	s.unknown = sets.List(sets.KeySet(all).Delete("apiVersion", "kind", "metadata", "spec", "status"))
	return nil
}

type storedList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`

	Items []Stored `json:"items"`
}

// AddToScheme makes Stored the type of ModRules, and StoredException that of ModRuleExceptions.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypeWithName(v1beta1.GroupVersion.WithKind(v1beta1.Kind), &Stored{})
	scheme.AddKnownTypeWithName(v1beta1.GroupVersion.WithKind(v1beta1.Kind+"List"), &storedList{})
	scheme.AddKnownTypeWithName(v1beta1.GroupVersion.WithKind(v1beta1.ExceptionKind), &StoredException{})
	scheme.AddKnownTypeWithName(v1beta1.GroupVersion.WithKind(v1beta1.ExceptionKind+"List"), &storedExceptionList{})
	metav1.AddToGroupVersion(scheme, v1beta1.GroupVersion)
	return nil
}

// Compile judges the spec alone: the metadata is the API server's concern, and the status is Dragnet's.
func (s *Stored) Compile(systemNamespace string) (*rule.Rule, field.ErrorList) {
	return load(s, v1beta1.Kind, func(data []byte) (*rule.Rule, field.ErrorList) { return rule.Load(data, systemNamespace, nil) })
}

func load[T any](s *Stored, kind string, compile func([]byte) (*T, field.ErrorList)) (*T, field.ErrorList) {
	source := Stored{
		APIVersion: v1beta1.GroupVersion.String(), Kind: kind,
		Namespace: s.Namespace, Name: s.Name, UID: s.UID, Generation: s.Generation, CreationTimestamp: s.CreationTimestamp,
		Spec: s.Spec,
	}
	data, err := json.Marshal(source)
	if err != nil {
		return nil, field.ErrorList{field.InternalError(field.NewPath("spec"), err)}
	}
	compiled, errs := compile(data)
	for _, name := range s.unknown {
		compiled = nil
		errs = append(errs, field.Forbidden(field.NewPath(name), "unknown field; a rule's fields go below spec"))
	}
	return compiled, errs
}

// SameRule reports whether the two differ at most in their metadata and status.
func (s *Stored) SameRule(other *Stored) bool {
	return bytes.Equal(s.Spec, other.Spec) && slices.Equal(s.unknown, other.unknown)
}

// ReadStatus returns an empty status if there is none, or someone wrote one that must be replaced.
func (s *Stored) ReadStatus() (status v1beta1.ModRuleStatus) {
	if json.Unmarshal(s.Status, &status) != nil {
		return v1beta1.ModRuleStatus{}
	}
	return status
}

// StopReason returns the reason of the status if that says that Dragnet has stopped this version of the rule, or else "".
func (s *Stored) StopReason() string {
	ready := meta.FindStatusCondition(s.ReadStatus().Conditions, v1beta1.ConditionReady)
	if ready == nil || ready.ObservedGeneration != s.Generation ||
		ready.Reason != v1beta1.ReasonAuthorForbidden && ready.Reason != v1beta1.ReasonOverAllowance {
		return ""
	}
	return ready.Reason
}

// Author returns the text of the annotation, or "".
func (s *Stored) Author() string { return s.Annotations[v1beta1.AuthorAnnotation] }

// Trim is a cache transform. It drops the metadata of ModRules that Dragnet does not read, which no allowance bounds.
func Trim(item any) (any, error) {
	s, ok := item.(*Stored)
	if exception, isException := item.(*StoredException); isException {
		s, ok = &exception.Stored, true
	}
	if ok {
		author := s.Author()
		s.ManagedFields, s.Labels, s.Annotations, s.OwnerReferences = nil, nil, nil, nil
		if author != "" {
			s.Annotations = map[string]string{v1beta1.AuthorAnnotation: author}
		}
	}
	return item, nil
}

// DeepCopyObject implements runtime.Object.
func (s *Stored) DeepCopyObject() runtime.Object { return s.clone() }

func (s *Stored) clone() *Stored {
	c := *s
	c.ObjectMeta, c.Spec, c.Status = *s.DeepCopy(), slices.Clone(s.Spec), slices.Clone(s.Status)
	return &c
}

// DeepCopyObject implements runtime.Object.
func (l *storedList) DeepCopyObject() runtime.Object {
	out := &storedList{TypeMeta: l.TypeMeta, ListMeta: *l.DeepCopy(), Items: make([]Stored, len(l.Items))}
	for i := range l.Items {
		out.Items[i] = *l.Items[i].clone()
	}
	return out
}

// Orphans reports whether a Generate rule is being deleted with --cascade=orphan, and has yet to let go of its objects.
func (s *Stored) Orphans() bool {
	return s.DeletionTimestamp != nil &&
		slices.Contains(s.Finalizers, metav1.FinalizerOrphanDependents) && slices.Contains(s.Finalizers, v1beta1.GenerateFinalizer)
}

// SetFinalizer adds the finalizer of Generate rules to a rule, or takes it away.
func SetFinalizer(ctx context.Context, c client.Client, modRule client.Object, present bool) error {
	before, change := modRule.DeepCopyObject().(client.Object), controllerutil.RemoveFinalizer
	if present {
		change = controllerutil.AddFinalizer
	}
	if !change(modRule, v1beta1.GenerateFinalizer) {
		return nil
	}
	return c.Patch(ctx, modRule, client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{}))
}
