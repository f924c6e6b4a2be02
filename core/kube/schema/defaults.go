package schema

import (
	"slices"
	"strings"
	"sync"

	"dragnet/core/lang/eval"
)

// defaulted lists, by kind, the fields that the API server fills in before any webhook is called,
// wherever their parent exists and whatever the other fields say. * stands for the items of a list.
var defaulted = sync.OnceValue(func() map[kindKey][]string {
	under := func(prefix string, fields ...string) (paths []string) {
		for _, field := range fields {
			paths = append(paths, prefix+"."+field)
		}
		return paths
	}
	container := []string{"imagePullPolicy", "resources", "terminationMessagePath", "terminationMessagePolicy", "ports.*.protocol"}
	for _, probe := range []string{"livenessProbe", "readinessProbe", "startupProbe"} {
		container = append(container, under(probe, "timeoutSeconds", "periodSeconds", "successThreshold", "failureThreshold",
			"httpGet.path", "httpGet.scheme")...)
	}
	podSpec := under("volumes.*", "configMap.defaultMode", "secret.defaultMode", "projected.defaultMode", "downwardAPI.defaultMode")
	podSpec = append(podSpec, "dnsPolicy", "restartPolicy", "schedulerName", "securityContext", "terminationGracePeriodSeconds")
	for _, list := range eval.ContainerLists {
		podSpec = append(podSpec, under(list+".*", container...)...)
	}
	all := map[kindKey][]string{
		// The last three come from admission plugins that are on by default.
		{"v1", "Pod"}: under("spec", "enableServiceLinks", "serviceAccountName", "priority",
			"preemptionPolicy"),
		{"v1", "PodTemplate"}:           nil,
		{"v1", "ReplicationController"}: {"spec.replicas"},
		{"v1", "Service"}:               under("spec", "type", "sessionAffinity", "ports.*.protocol", "ports.*.targetPort"),
		{"v1", "Secret"}:                {"type"},
		{"v1", "PersistentVolumeClaim"}: {"spec.volumeMode"},
		{"v1", "PersistentVolume"}:      under("spec", "volumeMode", "persistentVolumeReclaimPolicy"),
		{"apps/v1", "Deployment"}: under("spec", "replicas", "revisionHistoryLimit", "progressDeadlineSeconds",
			"strategy", "strategy.type"),
		{"apps/v1", "ReplicaSet"}: {"spec.replicas"},
		{"apps/v1", "DaemonSet"}:  under("spec", "revisionHistoryLimit", "updateStrategy", "updateStrategy.type"),
		{"apps/v1", "StatefulSet"}: under("spec", "replicas", "revisionHistoryLimit", "podManagementPolicy",
			"updateStrategy", "updateStrategy.type"),
		{"batch/v1", "Job"}: under("spec", "parallelism", "backoffLimit", "completionMode", "suspend"),
		{"batch/v1", "CronJob"}: under("spec", "concurrencyPolicy", "suspend", "successfulJobsHistoryLimit",
			"failedJobsHistoryLimit"),
		{"networking.k8s.io/v1", "NetworkPolicy"}: {"spec.policyTypes"},
		{"scheduling.k8s.io/v1", "PriorityClass"}: {"preemptionPolicy"},
		{"storage.k8s.io/v1", "StorageClass"}:     {"reclaimPolicy", "volumeBindingMode"},

		{"autoscaling/v1", "HorizontalPodAutoscaler"}: {"spec.minReplicas"},
		{"autoscaling/v2", "HorizontalPodAutoscaler"}: {"spec.minReplicas"},
	}
	for key := range all {
		if template, has := eval.TemplateOf(key.apiVersion, key.kind); has {
			all[key] = append(all[key], under(strings.Join(append(template, "spec"), "."), podSpec...)...)
		}
	}
	return all
})

// Defaulted returns the fields of a kind that the API server always fills in, where their parent
// exists, as in spec.containers.*.imagePullPolicy.
func Defaulted(apiVersion, kind string) []string {
	return slices.Clip(defaulted()[kindKey{apiVersion, kind}])
}
