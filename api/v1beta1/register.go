// Package v1beta1 holds the ModRule types, which are compatible with KubeMod's.
//
// +kubebuilder:object:generate=true
// +groupName=api.kubemod.io
package v1beta1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Kind is the kind of a ModRule.
const Kind = "ModRule"

// GroupVersion is the API group and version of ModRules.
var GroupVersion = schema.GroupVersion{Group: "api.kubemod.io", Version: "v1beta1"}

// AddToScheme registers ModRule, ModRuleException and their lists.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(GroupVersion, &ModRule{}, &ModRuleList{}, &ModRuleException{}, &ModRuleExceptionList{})
	metav1.AddToGroupVersion(scheme, GroupVersion)
	return nil
}
