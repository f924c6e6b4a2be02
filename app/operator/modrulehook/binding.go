package modrulehook

import (
	"context"
	"encoding/json"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"dragnet/api/v1beta1"
	"dragnet/core/redact"
)

// BindingPath is where PodBinder is served.
const BindingPath = "/pod-binding"

// bindingTimeout ends the work before the API server stops waiting and binds the Pod.
const bindingTimeout = 4 * time.Second

// PodBinder writes the name of its node onto a Pod that asks for the node reference, before the binding
// is stored. That update runs the rules while the Pod cannot start yet. A binding is never refused.
//
// Pods are read through Live: one read for each binding costs less than a cache of every Pod.
type PodBinder struct {
	Live   client.Reader
	Writer client.Writer
}

// Handle implements admission.Handler.
func (b PodBinder) Handle(ctx context.Context, request admission.Request) admission.Response {
	if request.DryRun != nil && *request.DryRun {
		return admission.Allowed("")
	}
	if err := b.annotate(ctx, request); client.IgnoreNotFound(err) != nil {
		// A rule's rejection may quote the Pod, so only the kind of error is logged.
		log.FromContext(ctx).Info("A Pod is bound without its node reference", "reason", redact.Error(err))
		return admission.Allowed("").WithWarnings("Dragnet could not give the Pod its node reference: " + redact.Error(err))
	}
	return admission.Allowed("")
}

func (b PodBinder) annotate(ctx context.Context, request admission.Request) error {
	ctx, cancel := context.WithTimeout(ctx, bindingTimeout)
	defer cancel()
	var binding corev1.Binding
	if err := json.Unmarshal(request.Object.Raw, &binding); err != nil {
		return err
	}
	var pod corev1.Pod
	if err := b.Live.Get(ctx, client.ObjectKey{Namespace: request.Namespace, Name: binding.Name}, &pod); err != nil {
		return err
	}
	if pod.Annotations[v1beta1.InjectNodeRefAnnotation] != "true" || !canBind(&binding, &pod) {
		return nil
	}
	// With no resource version the patch cannot conflict. The UID keeps it off a namesake.
	patch, err := json.Marshal(metav1.PartialObjectMetadata{
		UID: pod.UID, Annotations: map[string]string{v1beta1.NodeNameAnnotation: binding.Target.Name}})
	if err != nil {
		return err
	}
	return b.Writer.Patch(ctx, &pod, client.RawPatch(types.MergePatchType, patch))
}

// canBind repeats the checks that the API server makes after admission, so that a binding that it
// refuses leaves no wrong node on the Pod.
func canBind(binding *corev1.Binding, pod *corev1.Pod) bool {
	return (binding.UID == "" || binding.UID == pod.UID) &&
		pod.Spec.NodeName == "" && pod.DeletionTimestamp == nil && len(pod.Spec.SchedulingGates) == 0
}
