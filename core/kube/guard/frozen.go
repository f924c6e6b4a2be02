// Package guard keeps objects manageable under Patch and Reject rules. It knows which changes the API server would refuse
// (frozen.go, kubelet.go), holds back the rules that would make them (update.go), lets an unchanged manifest apply again
// (restore.go), and names the requests that must always get through (exempt.go).
package guard

import "slices"

var everyKind = slices.Concat(
	fields(frozen, "metadata", "name", "namespace", "uid", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds"),
	when(isTerminating, only(shrinks, "metadata", "finalizers")),
)

var immutableData = when(isImmutable, fields(frozen, "", "data", "binaryData", "stringData", "immutable"))

// byKind follows the update validation of Kubernetes 1.30 to 1.34; test/frozen compares it with the API server. A later
// entry is an exception to an earlier one, for the same field or one below it.
var byKind = map[string][]entry{
	"Pod": slices.Concat(
		fields(frozen, "", "spec"),
		fields(requestOnly, "spec", "containers * image", "initContainers * image"),
		only(keepsTolerations, "spec", "tolerations"),
		only(shrinks, "spec", "schedulingGates"),
		only(decreases, "spec", "activeDeadlineSeconds"),
		when(isGated, only(wasMissing, "spec", "nodeSelector *")),
		when(isGated, only(narrowsNodes, "spec affinity nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution")),
		when(isGated, only(anyChange, "spec affinity nodeAffinity", "preferredDuringSchedulingIgnoredDuringExecution")),
		when(addsDebugContainer, fields(requestOnly, "spec", "ephemeralContainers")),
		fields(frozen, "metadata annotations", "container.apparmor.security.beta.kubernetes.io/*", "kubernetes.io/config.mirror"),
	),
	"ConfigMap": immutableData,
	"Secret":    slices.Concat(immutableData, fields(frozen, "", "type")),
	// Where an update leaves out what the API server has allocated, it keeps its value.
	"Service": slices.Concat(
		when(both(hasClusterIP), only(isLeftOut, "spec", "clusterIP")),
		when(both(hasClusterIP), fields(frozen, "spec", "clusterIPs")),
		when(both(hasAddress), fields(frozen, "spec", "ipFamilies")),
		when(keepsPrimary("clusterIPs"), fields(requestOnly, "spec", "clusterIPs")),
		when(keepsPrimary("ipFamilies"), fields(requestOnly, "spec", "ipFamilies")),
		when(both(isLoadBalancer), fields(frozen, "spec", "loadBalancerClass")),
		when(both(hasHealthCheck), only(isLeftOut, "spec", "healthCheckNodePort")),
	),
	"PersistentVolumeClaim": slices.Concat(
		fields(frozen, "", "spec"),
		when(mayResize, fields(requestOnly, "spec", "resources requests storage")),
		when(mayChangeAttributes, fields(requestOnly, "spec", "volumeAttributesClassName")),
		when(hasNoVolume, fields(requestOnly, "spec", "volumeName")),
		when(mayGetClass, fields(requestOnly, "spec", "storageClassName")),
		fields(frozen, "metadata annotations", storageClassAnnotation),
	),
	"PersistentVolume": slices.Concat(
		fields(frozen, "", "spec"),
		fields(free, "spec", "capacity", "accessModes", "claimRef", "persistentVolumeReclaimPolicy", "storageClassName", "mountOptions"),
		only(wasMissing, "spec", "nodeAffinity", "csi controllerExpandSecretRef"),
		when(hasAttributes, fields(requestOnly, "spec", "volumeAttributesClassName")), // Kubernetes 1.30 refuses a change
	),
	"Node":          slices.Concat(only(wasEmpty, "spec", "podCIDR", "podCIDRs", "providerID"), fields(frozen, "spec", "externalID")),
	"ResourceQuota": only(keepsSet, "spec", "scopes"),
	"Event.events.k8s.io": fields(frozen, "",
		"eventTime", "reportingController", "reportingInstance", "action", "reason", "regarding", "related", "note", "type", "deprecated*"),

	"Deployment.apps": fields(frozen, "spec", "selector"),
	"DaemonSet.apps":  fields(frozen, "spec", "selector"),
	"ReplicaSet.apps": fields(frozen, "spec", "selector"),
	"StatefulSet.apps": slices.Concat(
		fields(frozen, "spec", "selector", "serviceName", "volumeClaimTemplates", "podManagementPolicy"),
		fields(requestOnly, "spec", "revisionHistoryLimit"), // Kubernetes 1.30 refuses a change
	),
	"ControllerRevision.apps": fields(frozen, "", "data"),
	"Job.batch": slices.Concat(
		fields(frozen, "spec", "selector", "template", "completionMode", "podFailurePolicy", "backoffLimitPerIndex", "successPolicy"),
		fields(frozen, "spec", "managedBy", "completions"),
		when(isElastic, fields(requestOnly, "spec", "completions")),
		when(neverStarted, only(anyChange, "spec template metadata", "labels", "annotations")),
		when(neverStarted, only(anyChange, "spec template spec", "nodeSelector", "affinity nodeAffinity", "tolerations", "schedulingGates")),
	),

	"CustomResourceDefinition.apiextensions.k8s.io": slices.Concat(
		fields(frozen, "spec", "group", "scope", "names kind", "names plural"),
		when(dropsStoredVersion, fields(frozen, "spec", "versions")),
	),
	"CSINode.storage.k8s.io": slices.Concat(
		only(isLeftOut, "spec", "drivers *"),
		fields(requestOnly, "spec", "drivers * allocatable"), // a feature gate decides
	),
	"ServiceCIDR.networking.k8s.io": slices.Concat(
		fields(frozen, "spec", "cidrs"),
		when(addsCIDR, fields(requestOnly, "spec", "cidrs")),
	),

	"RoleBinding.rbac.authorization.k8s.io":         fields(frozen, "", "roleRef"),
	"ClusterRoleBinding.rbac.authorization.k8s.io":  fields(frozen, "", "roleRef"),
	"StorageClass.storage.k8s.io":                   fields(frozen, "", "provisioner", "parameters", "reclaimPolicy", "volumeBindingMode"),
	"VolumeAttachment.storage.k8s.io":               fields(frozen, "", "spec"),
	"VolumeAttributesClass.storage.k8s.io":          fields(frozen, "", "driverName", "parameters"),
	"CSIDriver.storage.k8s.io":                      fields(frozen, "spec", "attachRequired", "volumeLifecycleModes"),
	"CSIStorageCapacity.storage.k8s.io":             fields(frozen, "", "nodeTopology", "storageClassName"),
	"IPAddress.networking.k8s.io":                   fields(frozen, "spec", "parentRef"),
	"PriorityClass.scheduling.k8s.io":               fields(frozen, "", "value", "preemptionPolicy"),
	"IngressClass.networking.k8s.io":                fields(frozen, "spec", "controller"),
	"RuntimeClass.node.k8s.io":                      fields(frozen, "", "handler"),
	"EndpointSlice.discovery.k8s.io":                fields(frozen, "", "addressType"),
	"CertificateSigningRequest.certificates.k8s.io": fields(frozen, "", "spec"),
	"ResourceSlice.resource.k8s.io":                 fields(frozen, "spec", "driver", "nodeName", "pool name"),
	"ResourceClaim.resource.k8s.io":                 fields(frozen, "", "spec"),
	"ResourceClaimTemplate.resource.k8s.io":         fields(frozen, "", "spec"),
}
