package v1beta1

import (
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// ReportStatus counts stored objects. A workload is one object with its ReplicaSets, Jobs and Pods.
type ReportStatus struct {
	// Violations is how many objects the rule would reject or patch if they were created now. It is absent if
	// nothing could be checked.
	// +optional
	Violations *int32 `json:"violations,omitempty"`

	// Excepted is how many objects an exception spares.
	Excepted int32 `json:"excepted"`

	// Errors is how many objects the rule fails on.
	// +optional
	Errors int32 `json:"errors,omitempty"`

	// Checked is how many objects are in the rule's scope.
	Checked int32 `json:"checked"`

	// Time is when these counts were first found. A check that finds the same writes nothing.
	Time metav1.Time `json:"time"`

	// Message says what could not be listed, and gives the role that would allow it.
	// +optional
	Message string `json:"message,omitempty"`
}

// HasCountsOf reports whether two reports differ in nothing but their time. Either may be nil.
func (r *ReportStatus) HasCountsOf(other *ReportStatus) bool {
	if r == nil || other == nil {
		return r == other
	}
	dated := *r
	dated.Time = other.Time
	return reflect.DeepEqual(&dated, other)
}
