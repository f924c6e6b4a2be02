package registration

import (
	"slices"
	"strconv"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"dragnet/api/v1beta1"
	"dragnet/core/engine"
	"dragnet/core/kube"
)

// lane is what an entry asks of a request besides its resource and namespace. The zero lane asks nothing.
type lane struct {
	pods podLane
	// sparesAPIServer leaves out the API server's own writes.
	sparesAPIServer bool
	// sparesName leaves out an object of Dragnet's own, which must stay open to repair and removal.
	sparesName string
	// unnamed is for a Namespace with generateName that claims the name label of one that is not sent.
	// Until it has a name, the API server leaves that label as the client wrote it.
	unnamed bool
}

// podLane splits the creation of Pods in three. Telling a node's critical Pods from others takes CEL,
// so a label that only DaemonSets and StatefulSets give keeps that cost from the rest. Whoever forges
// the label gains nothing, as revisionPods are treated like ordinaryPods.
type podLane int

const (
	ordinaryPods podLane = iota + 1
	revisionPods
	nodeCriticalPods
)

const nodeCritical = `request.userInfo.username == "` + engine.DaemonSetController +
	`" && object.spec.?priorityClassName.orValue("") == "system-node-critical"`

// laneOf knows what an API server must write in order to start, and to be reached by Dragnet.
func laneOf(resource kube.Resource, namespaces region) lane {
	in := func(names ...string) lane { return lane{sparesAPIServer: slices.ContainsFunc(names, namespaces.has)} }
	switch (kube.Resource{Group: resource.Group, Name: resource.Name}).String() {
	case "clusterroles.rbac.authorization.k8s.io", "clusterrolebindings.rbac.authorization.k8s.io":
		return lane{sparesAPIServer: true, sparesName: Name}
	case "customresourcedefinitions.apiextensions.k8s.io":
		return lane{sparesAPIServer: true, sparesName: "modrules." + v1beta1.GroupVersion.Group}
	case "namespaces", "priorityclasses.scheduling.k8s.io", "apiservices.apiregistration.k8s.io",
		"flowschemas.flowcontrol.apiserver.k8s.io", "prioritylevelconfigurations.flowcontrol.apiserver.k8s.io",
		"ipaddresses.networking.k8s.io", "servicecidrs.networking.k8s.io":
		return lane{sparesAPIServer: true}
	case "services", "endpoints", "endpointslices.discovery.k8s.io":
		return in(metav1.NamespaceDefault)
	case "roles.rbac.authorization.k8s.io", "rolebindings.rbac.authorization.k8s.io":
		return in(metav1.NamespaceSystem, metav1.NamespacePublic)
	case "configmaps", "leases.coordination.k8s.io":
		return in(metav1.NamespaceSystem)
	}
	return lane{}
}

func (l lane) restrict(e *entry) {
	require := func(name, expression string) {
		e.conditions = append(e.conditions, admissionv1.MatchCondition{Name: name, Expression: expression})
	}
	if l.sparesAPIServer {
		require("not-the-api-server", `request.userInfo.username != "system:apiserver"`)
	}
	if l.unnamed {
		require("unnamed", `object.metadata.?name.orValue("") == ""`)
	}
	if l.sparesName != "" {
		require("not-dragnet", `request.?name.orValue("") != `+strconv.Quote(l.sparesName))
	}
	label := metav1.LabelSelectorRequirement{Key: appsv1.ControllerRevisionHashLabelKey, Operator: metav1.LabelSelectorOpExists}
	switch l.pods {
	case ordinaryPods:
		label.Operator = metav1.LabelSelectorOpDoesNotExist
	case revisionPods:
		require("not-node-critical", "!("+nodeCritical+")")
	case nodeCriticalPods:
		require("node-critical", nodeCritical)
	default:
		return
	}
	e.objects = append(e.objects, label)
}
