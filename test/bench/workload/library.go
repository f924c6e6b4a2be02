package workload

import (
	"dragnet/core/doc"
	"dragnet/core/simulate"
)

// LibraryPod is Pod with what the library's Reject rules require and its Patch rules do not supply.
func LibraryPod(containers int) *doc.Value {
	return withSecurityContext(Pod(containers), yaml(`{readOnlyRootFilesystem: true}`)).
		WithPath([]string{"metadata", "labels", "app.kubernetes.io/name"}, doc.NewString("checkout"))
}

func withSecurityContext(pod, context *doc.Value) *doc.Value {
	var items []*doc.Value
	for _, m := range pod.Get("spec", "containers").Members() {
		items = append(items, m.Value.With("securityContext", context))
	}
	return pod.WithPath([]string{"spec", "containers"}, doc.NewList(items...))
}

// LibraryObjects returns what the library's rules on Pods look up.
func LibraryObjects() []*doc.Value {
	return []*doc.Value{yaml(`{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: standard}, value: 1000}`)}
}

// LibraryCluster stands in for a cluster that holds LibraryObjects and the Namespace.
func LibraryCluster() *simulate.Cluster {
	namespace := yaml(`{apiVersion: v1, kind: Namespace, metadata: {name: %s}}`, Namespace)
	return simulate.NewCluster(append(LibraryObjects(), namespace), "")
}
