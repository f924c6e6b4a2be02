package registration

import (
	"strconv"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/rule"
)

// requestFilter holds a webhook entry's objectSelector and matchConditions. The zero value lets every request through.
type requestFilter struct {
	pods podClass
	// skipAPIServer leaves out the API server's own writes.
	skipAPIServer bool
	// skipName leaves out an object of Dragnet's own, which must stay open to repair and removal.
	skipName string
	// unnamed is for a Namespace with generateName that has the name label of one that is not sent.
	// Until it has a name, the API server leaves that label as the client wrote it.
	unnamed bool
}

// podClass splits the creation of Pods in three. Telling a node's critical Pods from others takes CEL,
// so a label that only DaemonSets and StatefulSets give keeps that cost from the rest. Whoever forges
// the label gains nothing, as revisionPods are treated like ordinaryPods.
type podClass int

const (
	ordinaryPods podClass = iota + 1
	revisionPods
	nodeCriticalPods
)

const nodeCritical = `request.userInfo.username == "` + engine.DaemonSetController +
	`" && object.spec.?priorityClassName.orValue("") == "system-node-critical"`

// filterFor leaves out Dragnet's own objects, and what an API server must write in order to start and to be reached.
func filterFor(resource kube.Resource, namespaces namespaceSet) requestFilter {
	f := requestFilter{skipName: rule.OwnObject(resource)}
	switch resource.Parent().String() {
	case "namespaces", "priorityclasses.scheduling.k8s.io", "apiservices.apiregistration.k8s.io",
		"flowschemas.flowcontrol.apiserver.k8s.io", "prioritylevelconfigurations.flowcontrol.apiserver.k8s.io",
		"ipaddresses.networking.k8s.io", "servicecidrs.networking.k8s.io":
		f.skipAPIServer = true
	case "services", "endpoints", "endpointslices.discovery.k8s.io":
		f.skipAPIServer = namespaces.has(metav1.NamespaceDefault)
	case "roles.rbac.authorization.k8s.io", "rolebindings.rbac.authorization.k8s.io":
		f.skipAPIServer = namespaces.has(metav1.NamespaceSystem) || namespaces.has(metav1.NamespacePublic)
	case "configmaps", "leases.coordination.k8s.io":
		f.skipAPIServer = namespaces.has(metav1.NamespaceSystem)
	default:
		f.skipAPIServer = f.skipName != ""
	}
	return f
}

func (l requestFilter) restrict(e *entry) {
	require := func(name, expression string) {
		e.conditions = append(e.conditions, admissionv1.MatchCondition{Name: name, Expression: expression})
	}
	if l.skipAPIServer {
		require("not-the-api-server", `request.userInfo.username != "system:apiserver"`)
	}
	if l.unnamed {
		require("unnamed", `object.metadata.?name.orValue("") == ""`)
	}
	if l.skipName != "" {
		require("not-dragnet", `request.?name.orValue("") != `+strconv.Quote(l.skipName))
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
