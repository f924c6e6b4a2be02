// Package guard keeps existing objects manageable under rules that are newer than they are.
package guard

import (
	"slices"
	"strings"

	"dragnet/core/doc"
	"dragnet/core/kube"
)

// frozen is a part of an object that the API server does not let an update change.
type frozen struct {
	path []string
	// except lists its members that may change.
	except []string
	// when, if set, says whether it is frozen in this update.
	when func(requested, stored *doc.Value) bool
}

func fields(parent string, names ...string) []frozen {
	all := make([]frozen, len(names))
	for i, name := range names {
		all[i].path = append(strings.Fields(parent), name)
	}
	return all
}

func when(condition func(requested, stored *doc.Value) bool, all []frozen) []frozen {
	for i := range all {
		all[i].when = condition
	}
	return all
}

var (
	everyKind = slices.Concat(
		fields("metadata", "name", "namespace", "uid", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds"),
		when(func(_, stored *doc.Value) bool { return Terminating(stored) }, fields("metadata", "finalizers")),
	)
	immutableData = when(func(_, stored *doc.Value) bool { return stored.Get("immutable").IsTrue() },
		fields("", "data", "binaryData", "stringData", "immutable"))

	// byKind follows the update validation of Kubernetes 1.34. A field that may change only in some
	// cases counts as frozen, since leaving a patch out never makes a request fail.
	byKind = map[[2]string][]frozen{
		{"", "Pod"}:       {{path: []string{"spec"}, except: []string{"tolerations", "activeDeadlineSeconds"}}},
		{"", "ConfigMap"}: immutableData,
		{"", "Secret"}:    slices.Concat(immutableData, fields("", "type")),
		{"", "Service"}: when(func(requested, stored *doc.Value) bool {
			return doc.Equal(requested.Get("spec", "type"), stored.Get("spec", "type"))
		}, fields("spec", "clusterIP", "clusterIPs", "ipFamilies", "healthCheckNodePort", "loadBalancerClass")),
		{"", "PersistentVolumeClaim"}: fields("", "spec"),
		{"", "PersistentVolume"}: {{path: []string{"spec"}, except: []string{
			"capacity", "accessModes", "claimRef", "persistentVolumeReclaimPolicy", "storageClassName", "mountOptions",
		}}},
		{"", "Node"}:          fields("spec", "podCIDR", "podCIDRs", "providerID"),
		{"", "ResourceQuota"}: fields("spec", "scopes"),

		{"apps", "Deployment"}:         fields("spec", "selector"),
		{"apps", "DaemonSet"}:          fields("spec", "selector"),
		{"apps", "ReplicaSet"}:         fields("spec", "selector"),
		{"apps", "StatefulSet"}:        fields("spec", "selector", "serviceName", "volumeClaimTemplates", "podManagementPolicy"),
		{"apps", "ControllerRevision"}: fields("", "data"),
		{"batch", "Job"}: fields("spec", "selector", "template", "completions", "completionMode", "podFailurePolicy",
			"backoffLimitPerIndex", "successPolicy", "managedBy"),

		{"rbac.authorization.k8s.io", "RoleBinding"}:         fields("", "roleRef"),
		{"rbac.authorization.k8s.io", "ClusterRoleBinding"}:  fields("", "roleRef"),
		{"storage.k8s.io", "StorageClass"}:                   fields("", "provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"),
		{"storage.k8s.io", "VolumeAttachment"}:               fields("", "spec"),
		{"scheduling.k8s.io", "PriorityClass"}:               fields("", "value", "preemptionPolicy"),
		{"networking.k8s.io", "IngressClass"}:                fields("spec", "controller"),
		{"node.k8s.io", "RuntimeClass"}:                      fields("", "handler"),
		{"discovery.k8s.io", "EndpointSlice"}:                fields("", "addressType"),
		{"certificates.k8s.io", "CertificateSigningRequest"}: fields("", "spec"),
		{"resource.k8s.io", "ResourceClaim"}:                 fields("", "spec"),
		{"resource.k8s.io", "ResourceClaimTemplate"}:         fields("", "spec"),
	}
)

func frozenParts(object *doc.Value) [2][]frozen {
	kind := kube.KindOf(object)
	return [2][]frozen{everyKind, byKind[[2]string{kind.Group, kind.Kind}]}
}

// Frozen reports whether a change at path touches a field of object that is frozen after creation.
// A Pod's tolerations and deadline count, since they cannot be taken back.
func Frozen(object *doc.Value, path doc.Pointer) bool {
	kind := object.Get("kind").Text()
	for _, parts := range frozenParts(object) {
		for _, f := range parts {
			common := min(len(path), len(f.path))
			excepted := kind != "Pod" && len(path) > common && slices.Contains(f.except, path[common])
			if slices.Equal(f.path[:common], path[:common]) && !excepted && (f.when == nil || f.when(object, object)) {
				return true
			}
		}
	}
	return false
}
