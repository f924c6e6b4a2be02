package registration

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"dragnet/core/kube"
	"dragnet/core/kube/guard"
	"dragnet/core/rule"
)

// requestFilter holds a webhook entry's objectSelector and matchConditions. The zero value lets every request through.
type requestFilter struct {
	pods podClass
	// changed, for status and finalize, lists with commas the fields of metadata of which one must change.
	changed string
	// criticalWorkload is for a new pod template of a critical class, unless an administrator or a controller writes it.
	criticalWorkload bool
	// skipAPIServer leaves out the API server's own writes.
	skipAPIServer bool
	// skipNames leaves out Dragnet's own objects, which must stay open to repair and removal. Spaces separate them.
	skipNames string
	// unnamed is for a Namespace with generateName that has the name label of one that is not sent.
	// Until it has a name, the API server leaves that label as the client wrote it.
	unnamed bool
}

// podClass splits the creation of Pods in two, where they have different failure policies.
type podClass int

const (
	ordinaryPods podClass = iota + 1
	criticalPods
)

// oneOf returns CEL that tests whether a value is one of some texts.
func oneOf(value string, texts ...string) string {
	list, _ := json.Marshal(texts) // JSON strings are CEL too
	return value + " in " + string(list)
}

const (
	user = "request.userInfo.username"
	// isAdministrator asks the API server's authorizer, so it works while Dragnet is down.
	isAdministrator = `authorizer.group("*").resource("*").check("*").allowed()`
)

// isCriticalPod is guard.IsCriticalPod in CEL.
var isCriticalPod = oneOf(`object.spec.?priorityClassName.orValue("")`, guard.CriticalClasses...) +
	" && " + oneOf(user, guard.PodCreators...)

var isWorkloadController = oneOf(user,
	guard.ControllerManager, guard.ControllerPrefix+"deployment-controller", guard.ControllerPrefix+"cronjob-controller")

func templateOf(object string) string {
	return fmt.Sprintf("%[1]s.?spec.template.or(%[1]s.?spec.jobTemplate.spec.template)", object)
}

// isCriticalWorkload leaves out the ReplicaSets and Jobs that controllers make of workloads which were judged before.
var isCriticalWorkload = strings.Join([]string{
	oneOf(templateOf("object")+`.spec.priorityClassName.orValue("")`, guard.CriticalClasses...),
	"(oldObject == null || " + templateOf("object") + " != " + templateOf("oldObject") + ")",
	"!(" + isWorkloadController + ")",
	"!" + isAdministrator,
}, " && ")

// changesMetadata keeps ordinary status updates from being sent. The Deployment controller writes the revision in this way.
func changesMetadata(fields []string) string {
	changes := make([]string, len(fields))
	for i, field := range fields {
		changes[i] = fmt.Sprintf("object.metadata.?%[1]s != oldObject.metadata.?%[1]s", field)
	}
	return "(" + strings.Join(changes, " || ") + ") && !(" + isWorkloadController + ")"
}

// filterFor leaves out Dragnet's own objects, and what an API server must write in order to start and to be reached.
func filterFor(resource kube.Resource, namespaces namespaceSet) requestFilter {
	f := requestFilter{skipNames: strings.Join(rule.OwnObjects(resource), " ")}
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
		f.skipAPIServer = f.skipNames != ""
	}
	return f
}

func (f requestFilter) restrict(e *entry) {
	require := func(name, expression string) {
		e.conditions = append(e.conditions, admissionv1.MatchCondition{Name: name, Expression: expression})
	}
	if f.skipAPIServer {
		require("not-the-api-server", user+` != "system:apiserver"`)
	}
	if f.unnamed {
		require("unnamed", `object.metadata.?name.orValue("") == ""`)
	}
	if f.skipNames != "" {
		var tests []string
		for name := range strings.FieldsSeq(f.skipNames) {
			tests = append(tests, `request.?name.orValue("") != `+strconv.Quote(name))
		}
		require("not-dragnet", strings.Join(tests, " && "))
	}
	if f.changed != "" {
		require("changes-metadata", changesMetadata(strings.Split(f.changed, ",")))
	}
	if f.criticalWorkload {
		require("critical-workload", isCriticalWorkload)
	}
	switch f.pods {
	case ordinaryPods:
		require("not-critical", "!("+isCriticalPod+")")
	case criticalPods:
		require("critical", isCriticalPod)
	}
}
