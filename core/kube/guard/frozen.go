// Package guard keeps objects manageable under Patch and Reject rules. It knows which changes the API server would refuse
// (frozen.go, kubelet.go), holds back the rules that would make them (update.go), lets an unchanged manifest apply again
// (restore.go), and names the requests that must always get through (exempt.go).
package guard

import (
	"slices"

	"dragnet/core/doc"
)

var everyKind = slices.Concat(
	fields(frozen, "metadata", "name", "namespace", "uid", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds"),
	when(isTerminating, only(shrinks, "metadata finalizers")),
)

var immutableData = when(isImmutable, fields(frozen, "", "data", "binaryData", "stringData", "immutable"))

// byKind follows the update validation of Kubernetes 1.30 to 1.34. A later entry for a field below an earlier one is an
// exception to it.
var byKind = map[string][]entry{
	"Pod": slices.Concat(
		fields(frozen, "", "spec"),
		fields(requestOnly, "spec", "containers * image", "initContainers * image"),
		when(isGated, fields(requestOnly, "spec", "nodeSelector", "affinity nodeAffinity")),
		only(keepsTolerations, "spec tolerations"),
		only(shrinks, "spec schedulingGates"),
		only(decreases, "spec activeDeadlineSeconds"),
		fields(frozen, "metadata annotations", "container.apparmor.security.beta.kubernetes.io/*", "kubernetes.io/config.mirror"),
	),
	"ConfigMap": immutableData,
	"Secret":    slices.Concat(immutableData, fields(frozen, "", "type")),
	"Service": slices.Concat(
		when(keepsType, fields(frozen, "spec", "clusterIP", "loadBalancerClass")),
		when(keepsType, fields(requestOnly, "spec", "clusterIPs", "ipFamilies", "healthCheckNodePort")),
	),
	"PersistentVolumeClaim": slices.Concat(
		fields(frozen, "", "spec"),
		fields(requestOnly, "spec", "resources requests", "volumeAttributesClassName"),
		when(lacks("spec", "volumeName"), fields(requestOnly, "spec", "volumeName")),
		when(lacks("spec", "storageClassName"), fields(requestOnly, "spec", "storageClassName")),
		fields(frozen, "metadata annotations", "volume.beta.kubernetes.io/storage-class"),
	),
	"PersistentVolume": slices.Concat(
		fields(frozen, "", "spec"),
		fields(free, "spec", "capacity", "accessModes", "claimRef", "persistentVolumeReclaimPolicy", "storageClassName", "mountOptions"),
		fields(requestOnly, "spec", "nodeAffinity", "volumeAttributesClassName"),
	),
	"Node":          fields(requestOnly, "spec", "podCIDR", "podCIDRs", "providerID", "externalID"),
	"ResourceQuota": fields(frozen, "spec", "scopes"),

	"Deployment.apps": fields(frozen, "spec", "selector"),
	"DaemonSet.apps":  fields(frozen, "spec", "selector"),
	"ReplicaSet.apps": fields(frozen, "spec", "selector"),
	"StatefulSet.apps": slices.Concat(
		fields(frozen, "spec", "selector", "serviceName", "volumeClaimTemplates", "podManagementPolicy"),
		fields(requestOnly, "spec", "revisionHistoryLimit"),
	),
	"ControllerRevision.apps": fields(frozen, "", "data"),
	"Job.batch": slices.Concat(
		fields(frozen, "spec", "selector", "template", "completionMode", "podFailurePolicy", "backoffLimitPerIndex", "successPolicy"),
		fields(frozen, "spec", "managedBy"),
		fields(requestOnly, "spec", "completions"),
		when(isSuspended, fields(requestOnly, "spec template", "metadata labels", "metadata annotations")),
		when(isSuspended, fields(requestOnly, "spec template spec", "nodeSelector", "affinity nodeAffinity", "tolerations", "schedulingGates")),
	),

	"RoleBinding.rbac.authorization.k8s.io":         fields(frozen, "", "roleRef"),
	"ClusterRoleBinding.rbac.authorization.k8s.io":  fields(frozen, "", "roleRef"),
	"StorageClass.storage.k8s.io":                   fields(frozen, "", "provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"),
	"VolumeAttachment.storage.k8s.io":               fields(frozen, "", "spec"),
	"VolumeAttributesClass.storage.k8s.io":          fields(frozen, "", "driverName", "parameters"),
	"CSIDriver.storage.k8s.io":                      fields(frozen, "spec", "attachRequired", "volumeLifecycleModes"),
	"PriorityClass.scheduling.k8s.io":               fields(frozen, "", "value", "preemptionPolicy"),
	"IngressClass.networking.k8s.io":                fields(frozen, "spec", "controller"),
	"RuntimeClass.node.k8s.io":                      fields(frozen, "", "handler"),
	"EndpointSlice.discovery.k8s.io":                fields(frozen, "", "addressType"),
	"CertificateSigningRequest.certificates.k8s.io": fields(frozen, "", "spec"),
	"ResourceClaim.resource.k8s.io":                 fields(frozen, "", "spec"),
	"ResourceClaimTemplate.resource.k8s.io":         fields(frozen, "", "spec"),
}

func isTerminating(_, stored *doc.Value) bool { return Terminating(stored) }

func isImmutable(_, stored *doc.Value) bool { return stored.Get("immutable").IsTrue() }

func isGated(_, stored *doc.Value) bool { return stored.Get("spec", "schedulingGates").Len() > 0 }

func isSuspended(_, stored *doc.Value) bool { return stored.Get("spec", "suspend").IsTrue() }

func lacks(path ...string) func(_, stored *doc.Value) bool {
	return func(_, stored *doc.Value) bool { return !stored.Get(path...).IsSet() }
}

func keepsType(requested, stored *doc.Value) bool {
	return doc.Equal(requested.Get("spec", "type"), stored.Get("spec", "type"))
}

func shrinks(stored, value *doc.Value) bool { return len(missingItems(value, stored, doc.Equal)) == 0 }

func keepsTolerations(stored, value *doc.Value) bool {
	return len(missingItems(stored, value, sameToleration)) == 0
}

// sameToleration ignores the one field of a toleration that may change.
func sameToleration(a, b *doc.Value) bool {
	return doc.Equal(a.Without("tolerationSeconds"), b.Without("tolerationSeconds"))
}

func decreases(stored, value *doc.Value) bool {
	order, ok := doc.CompareNumbers(value, stored)
	return !stored.IsSet() || ok && order <= 0
}

func setOrRemoved(stored, value *doc.Value) bool { return !stored.IsSet() || !value.IsSet() }

// missingItems returns the items of a list that another lacks.
func missingItems(list, other *doc.Value, same func(a, b *doc.Value) bool) []doc.Member {
	return slices.DeleteFunc(slices.Clone(list.Members()), func(item doc.Member) bool {
		return slices.ContainsFunc(other.Members(), func(m doc.Member) bool { return same(item.Value, m.Value) })
	})
}
