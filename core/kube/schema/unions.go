package schema

import (
	"reflect"
	"slices"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	flowcontrolv1 "k8s.io/api/flowcontrol/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	resourcev1 "k8s.io/api/resource/v1"

	"dragnet/core/doc"
)

// union is the fields of a struct of which at most one may be set.
type union struct {
	members []string
	// types holds, for each member, the value of the field "type" that goes with it. It is nil if there is no such field.
	types []string
}

func oneOf(members ...string) union { return union{members: members} }

var (
	profile  = union{members: []string{"localhostProfile"}, types: []string{"Localhost"}}
	strategy = union{members: []string{"rollingUpdate"}, types: []string{"RollingUpdate"}}
)

// unions holds what the Go types say only in comments.
var unions = map[reflect.Type]union{
	reflect.TypeFor[corev1.SeccompProfile]():                       profile,
	reflect.TypeFor[corev1.AppArmorProfile]():                      profile,
	reflect.TypeFor[appsv1.DeploymentStrategy]():                   strategy,
	reflect.TypeFor[appsv1.DaemonSetUpdateStrategy]():              strategy,
	reflect.TypeFor[appsv1.StatefulSetUpdateStrategy]():            strategy,
	reflect.TypeFor[corev1.EnvVar]():                               oneOf("value", "valueFrom"),
	reflect.TypeFor[corev1.EnvFromSource]():                        oneOf("configMapRef", "secretRef"),
	reflect.TypeFor[corev1.VolumeMount]():                          oneOf("subPath", "subPathExpr"),
	reflect.TypeFor[corev1.DownwardAPIVolumeFile]():                oneOf("fieldRef", "resourceFieldRef"),
	reflect.TypeFor[corev1.PodResourceClaim]():                     oneOf("resourceClaimName", "resourceClaimTemplateName"),
	reflect.TypeFor[policyv1.PodDisruptionBudgetSpec]():            oneOf("minAvailable", "maxUnavailable"),
	reflect.TypeFor[batchv1.PodFailurePolicyRule]():                oneOf("onExitCodes", "onPodConditions"),
	reflect.TypeFor[resourcev1.DeviceRequest]():                    oneOf("exactly", "firstAvailable"),
	reflect.TypeFor[admissionregistrationv1.WebhookClientConfig](): oneOf("url", "service"),
	reflect.TypeFor[autoscalingv2.MetricTarget](): {
		members: []string{"value", "averageValue", "averageUtilization"},
		types:   []string{"Value", "AverageValue", "Utilization"},
	},
	reflect.TypeFor[autoscalingv2.MetricSpec](): {
		members: []string{"object", "pods", "resource", "containerResource", "external"},
		types:   []string{"Object", "Pods", "Resource", "ContainerResource", "External"},
	},
	reflect.TypeFor[flowcontrolv1.PriorityLevelConfigurationSpec](): {
		members: []string{"limited", "exempt"}, types: []string{"Limited", "Exempt"},
	},
	reflect.TypeFor[flowcontrolv1.LimitResponse](): {members: []string{"queuing"}, types: []string{"Queue"}},
}

// wholeUnions lists the structs of which every field is a member.
var wholeUnions = []reflect.Type{
	reflect.TypeFor[corev1.ProbeHandler](), reflect.TypeFor[corev1.LifecycleHandler](), reflect.TypeFor[corev1.EnvVarSource](),
	reflect.TypeFor[corev1.VolumeSource](), reflect.TypeFor[corev1.PersistentVolumeSource](), reflect.TypeFor[corev1.VolumeProjection](),
	reflect.TypeFor[networkingv1.IngressBackend](), reflect.TypeFor[networkingv1.ServiceBackendPort](),
}

// Displaced returns the fields of a struct that must change if key is set to value, as they exclude it. Each has its new
// value, or nil if it must go.
func (t *Type) Displaced(object *doc.Value, key string, value *doc.Value) (changes []doc.Member) {
	if t == nil || t.union.members == nil {
		return nil
	}
	u := t.union
	chosen := slices.Index(u.members, key)
	if key == "type" && u.types != nil {
		chosen = slices.Index(u.types, value.Text())
	} else if chosen < 0 {
		return nil
	} else if present := object.Get("type"); u.types != nil && present.IsSet() && present.Text() != u.types[chosen] {
		changes = append(changes, doc.Member{Key: "type", Value: doc.NewString(u.types[chosen])})
	}
	for i, member := range u.members {
		if i != chosen && object.Get(member).IsSet() {
			changes = append(changes, doc.Member{Key: member})
		}
	}
	return changes
}
