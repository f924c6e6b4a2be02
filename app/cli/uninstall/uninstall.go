// Package uninstall removes Dragnet from a cluster, and keeps the ModRules and exceptions, their CRDs, their namespace
// and what they generated. It needs no garbage collector, works while replicas still run, and can be repeated.
package uninstall

import (
	"context"
	"fmt"
	"io"
	"path"
	"slices"
	"time"

	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/api/v1beta1"
	"dragnet/controllers/certs"
	"dragnet/controllers/generate"
	"dragnet/controllers/registration"
	"dragnet/controllers/rules"
)

const (
	name = registration.Name
	// managedName is that of the chart's Role and RoleBinding in each managed namespace.
	managedName = name + "-managed"

	admission = "admissionregistration.k8s.io"
	rbac      = rbacv1.GroupName

	// settle lets the API servers see that the webhooks and Dragnet's rights are gone, and a write that
	// a replica had under way land.
	settle = time.Second
	// releaseAtMost ends the contest with a replica that has rights of its own.
	releaseAtMost = 2 * time.Minute
)

// object names something of version v1.
type object struct{ group, kind, namespace, name string }

// Run removes the installation, and writes a line to out for each object. systemNamespace is used
// only if the installation no longer tells its own.
func Run(ctx context.Context, config *rest.Config, systemNamespace string, out io.Writer) error {
	c, err := client.New(config, client.Options{})
	if err != nil {
		return err
	}
	r := &remover{client: c, out: out}
	webhooks := []object{{admission, "ValidatingWebhookConfiguration", "", name}, {admission, "MutatingWebhookConfiguration", "", name}}
	// A running leader puts the webhooks back until its ClusterRole is gone.
	if err := r.remove(ctx, slices.Concat(webhooks, []object{{rbac, "ClusterRole", "", name}}, webhooks)); err != nil {
		return err
	}
	if len(r.removed) > 0 {
		time.Sleep(settle)
	}
	if err := r.remove(ctx, webhooks); err != nil {
		return err
	}
	remainder, err := r.remainder(ctx, systemNamespace)
	if err != nil {
		return err
	}
	if err := r.remove(ctx, remainder); err != nil {
		return err
	}
	if err := r.release(ctx); err != nil {
		return err
	}
	summary := "Dragnet is removed. The ModRules and exceptions, their CRDs, their namespaces and the generated objects are kept."
	if len(r.removed) == 0 {
		summary = "Dragnet is not installed."
	}
	_, err = fmt.Fprintln(out, summary)
	return err
}

type remover struct {
	client  client.Client
	out     io.Writer
	removed []object
}

// remainder lists what is left once the webhooks are gone. Rights go before what a replica would make again,
// and the ClusterRoleBinding goes last, as it tells a repeated run the system namespace.
func (r *remover) remainder(ctx context.Context, system string) ([]object, error) {
	var binding rbacv1.ClusterRoleBinding
	if err := r.client.Get(ctx, client.ObjectKey{Name: name}, &binding); client.IgnoreNotFound(err) != nil {
		return nil, err
	}
	for _, subject := range binding.Subjects {
		if subject.Kind == rbacv1.ServiceAccountKind && subject.Name == name {
			system = subject.Namespace
			break
		}
	}
	objects := []object{
		{rbac, "ClusterRoleBinding", "", name + "-extra"}, {rbac, "ClusterRole", "", name + "-extra"},
		{rbac, "ClusterRole", "", name + "-view"},
		{rbac, "RoleBinding", system, name}, {rbac, "Role", system, name},
		{"apps", "Deployment", system, name}, {"policy", "PodDisruptionBudget", system, name},
		{"monitoring.coreos.com", "ServiceMonitor", system, name}, {"networking.k8s.io", "NetworkPolicy", system, name},
		{"cert-manager.io", "Certificate", system, name},
		{"", "Service", system, name}, {"", "ServiceAccount", system, name},
		{admission, "ValidatingAdmissionPolicyBinding", "", name}, {admission, "ValidatingAdmissionPolicy", "", name},
		{admission, "ValidatingAdmissionPolicyBinding", "", name + "-exceptions"},
		{admission, "ValidatingAdmissionPolicy", "", name + "-exceptions"},
	}
	for _, kind := range []string{"RoleBinding", "Role"} {
		var list metav1.PartialObjectMetadataList
		list.SetGroupVersionKind(rbacv1.SchemeGroupVersion.WithKind(kind + "List"))
		if err := r.client.List(ctx, &list, client.MatchingLabels{"app.kubernetes.io/name": name},
			client.MatchingFields{metav1.ObjectNameField: managedName}); err != nil {
			return nil, err
		}
		for _, item := range list.Items {
			objects = append(objects, object{rbac, kind, item.Namespace, item.Name})
		}
	}
	return append(objects,
		object{"", "Secret", system, certs.SecretName},
		object{"coordination.k8s.io", "Lease", system, name}, object{"coordination.k8s.io", "Lease", system, rules.ReplicasLease},
		object{"coordination.k8s.io", "Lease", system, generate.UninstallLease},
		object{rbac, "ClusterRoleBinding", "", name},
	), nil
}

// release takes the finalizer off the Generate rules, which nobody else now would. A replica that still runs puts
// it back until the API server sees that its rights are gone.
func (r *remover) release(ctx context.Context) error {
	return wait.PollUntilContextTimeout(ctx, settle, releaseAtMost, true, func(ctx context.Context) (done bool, err error) {
		var list metav1.PartialObjectMetadataList
		list.SetGroupVersionKind(v1beta1.GroupVersion.WithKind(v1beta1.Kind + "List"))
		if err := r.client.List(ctx, &list); meta.IsNoMatchError(err) || apierrors.IsNotFound(err) {
			return true, nil
		} else if err != nil {
			return false, fmt.Errorf("list the ModRules: %w", err)
		}
		held := slices.DeleteFunc(list.Items, func(m metav1.PartialObjectMetadata) bool {
			return !slices.Contains(m.Finalizers, v1beta1.GenerateFinalizer)
		})
		for _, modRule := range held {
			modRule.SetGroupVersionKind(v1beta1.GroupVersion.WithKind(v1beta1.Kind))
			if err := rules.SetFinalizer(ctx, r.client, &modRule, false); client.IgnoreNotFound(err) != nil && !apierrors.IsConflict(err) {
				return false, fmt.Errorf("take the finalizer off the ModRule %s/%s: %w", modRule.Namespace, modRule.Name, err)
			}
			r.announce("released", object{v1beta1.GroupVersion.Group, v1beta1.Kind, modRule.Namespace, modRule.Name})
		}
		return len(held) == 0, nil
	})
}

func (o object) String() string { return o.kind + " " + path.Join(o.namespace, o.name) }

func (r *remover) announce(done string, o object) {
	if !slices.Contains(r.removed, o) {
		r.removed = append(r.removed, o)
		_, _ = fmt.Fprintln(r.out, done, o) // a closed pipe must not stop it half-way
	}
}

func (r *remover) remove(ctx context.Context, objects []object) error {
	// An API server that is behind may still call a webhook that is gone.
	patience := wait.Backoff{Duration: settle / 2, Steps: 10}
	for _, o := range objects {
		target := &metav1.PartialObjectMetadata{Namespace: o.namespace, Name: o.name}
		target.SetGroupVersionKind(schema.GroupVersionKind{Group: o.group, Version: "v1", Kind: o.kind})
		err := retry.OnError(patience, apierrors.IsInternalError, func() error {
			return r.client.Delete(ctx, target, client.PropagationPolicy(metav1.DeletePropagationBackground))
		})
		switch {
		case apierrors.IsNotFound(err), meta.IsNoMatchError(err):
		case err != nil:
			return fmt.Errorf("delete the %s: %w", o, err)
		default:
			r.announce("deleted", o)
		}
	}
	return nil
}
