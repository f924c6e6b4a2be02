package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"dragnet/core/doc"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/lang/eval"
	"dragnet/core/redact"
)

// workloadNotice is an Event that waits to be sent. It shares no memory with the request.
type workloadNotice struct {
	// owner is the object's controller, or else the object.
	owner         corev1.ObjectReference
	outcome       engine.Status
	object, rules string
	at            time.Time

	key     eventKey
	request uint64
	// withdrawn says that the patched request has been rejected since. The mutex of workloadEvents guards it.
	withdrawn bool
}

func nameIn(metadata *doc.Value) string {
	return cmp.Or(metadata.Get("name").Text(), metadata.Get("generateName").Text())
}

// unvalidated copies text that the API server has yet to check, and cuts it to the length of a name.
func unvalidated(text string) string {
	return strings.Clone(redact.Line(text, validation.DNS1123SubdomainMaxLength))
}

// referenceTo takes an owner reference twice, or an object and its metadata.
func referenceTo(typed, named *doc.Value, namespace string) corev1.ObjectReference {
	return corev1.ObjectReference{
		APIVersion: unvalidated(typed.Get("apiVersion").Text()), Kind: unvalidated(typed.Get("kind").Text()),
		Namespace: unvalidated(namespace), Name: unvalidated(nameIn(named)), UID: types.UID(unvalidated(named.Get("uid").Text())),
	}
}

func newWorkloadNotice(req *engine.Request, result *engine.Result, outcome engine.Status, owner corev1.ObjectReference) *workloadNotice {
	var rules []string
	for i := range result.Outcomes {
		if id := result.Outcomes[i].ID; causes(&result.Outcomes[i], outcome) && !slices.Contains(rules, id) {
			rules = append(rules, id)
		}
	}
	object := fmt.Sprintf("%s %q", redact.Line(result.Input.Get("kind").Text(), 63), unvalidated(nameIn(result.Input.Get("metadata"))))
	names := redact.Shorten(strings.Join(rules, ", "), maxRuleNames)
	return &workloadNotice{owner: owner, outcome: outcome, object: object, rules: names, at: req.Now}
}

// workloadOf leads from a ReplicaSet or a Job to its controller, and finds the UID of a new workload. If the object cannot be
// read, the reference stays as it is. exists is false for a new object that the API server has not stored.
func workloadOf(ctx context.Context, ref corev1.ObjectReference, stored engine.Workloads) (workload corev1.ObjectReference, exists bool) {
	_, hasTemplate := eval.TemplateOf(ref.APIVersion, ref.Kind)
	mayHaveController := kube.MakesPodsForWorkload(ref.GroupVersionKind().GroupKind())
	if !hasTemplate || ref.UID != "" && !mayHaveController || len(validation.IsDNS1123Subdomain(ref.Name)) > 0 {
		return ref, true
	}
	api, _ := kube.BuiltIn().Of(ref.GroupVersionKind())
	object, err := stored.Workload(ctx, api, ref.Namespace, ref.Name)
	if err != nil {
		return ref, ref.UID != "" || !apierrors.IsNotFound(err)
	}
	if controller := kube.ControllerOf(object); controller != nil && mayHaveController {
		return referenceTo(controller, controller, ref.Namespace), true
	}
	return referenceTo(object, object.Get("metadata"), ref.Namespace), true
}

// message has no rejection and no path, as either could quote a Secret.
func (n *workloadNotice) message(workload corev1.ObjectReference) string {
	text := fmt.Sprintf("%s was %s by ModRule %s.", n.object, strings.ToLower(string(n.outcome)), n.rules)
	target := strings.ToLower(workload.Kind) + "/" + workload.Name
	// People paste the command, so it has nothing that a shell would act on.
	if workload.UID == "" || len(content.IsLabelKey(target)) > 0 {
		return text
	}
	return text + " For the details, run: dragnet explain " + target + " -n " + workload.Namespace
}
