package rules

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/api/v1beta1"
	"dragnet/core/rule"
)

// StoredException is a ModRuleException as the API server has it; see Stored.
type StoredException struct{ Stored }

type storedExceptionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`

	Items []StoredException `json:"items"`
}

// Compile judges the spec alone.
func (s *StoredException) Compile(systemNamespace string) (*rule.Exception, field.ErrorList) {
	return load(&s.Stored, v1beta1.ExceptionKind, func(data []byte) (*rule.Exception, field.ErrorList) {
		return rule.LoadException(data, systemNamespace, nil)
	})
}

// DeepCopyObject implements runtime.Object.
func (s *StoredException) DeepCopyObject() runtime.Object { return &StoredException{*s.clone()} }

// DeepCopyObject implements runtime.Object.
func (l *storedExceptionList) DeepCopyObject() runtime.Object {
	out := &storedExceptionList{TypeMeta: l.TypeMeta, ListMeta: *l.DeepCopy(), Items: make([]StoredException, len(l.Items))}
	for i := range l.Items {
		out.Items[i].Stored = *l.Items[i].clone()
	}
	return out
}
