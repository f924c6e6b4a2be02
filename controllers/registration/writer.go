package registration

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/controllers/singleton"
	"dragnet/core/kube"
)

const (
	// resourcesAnnotation records the registered resources that a CRD or an aggregated API may provide, so
	// that they stay registered if discovery cannot see them when Dragnet starts.
	resourcesAnnotation = "admission.kubemod.io/resources"
	// maxRemembered keeps that within the 256 KiB that annotations may have.
	maxRemembered = 500
	// aksAnnotation keeps AKS from adding to the namespaceSelector of every webhook.
	aksAnnotation = "admissions.enforcer/disabled"
)

var (
	key        = client.ObjectKey{Name: Name}
	errRefused = errors.New("the API server refuses it")
)

// writer reads and writes the two configurations.
type writer struct {
	live   client.Client
	cached client.Reader
}

// remembered returns what write recorded, or nothing.
func (w writer) remembered(ctx context.Context) (apis []kube.API) {
	var current admissionv1.ValidatingWebhookConfiguration
	if w.cached.Get(ctx, key, &current) != nil || json.Unmarshal([]byte(current.Annotations[resourcesAnnotation]), &apis) != nil {
		return nil
	}
	return apis
}

// stored is what the API server has of the configurations.
type stored struct {
	// enforcing says that they are those of a Dragnet that has been called.
	enforcing bool
	// generations changes with the webhooks of the mutating and of the validating configuration.
	generations [2]string
	// lastWriters holds the field manager, other than Dragnet, that wrote each most recently.
	lastWriters [2]string
}

func (w writer) read(ctx context.Context) (s stored, err error) {
	var mutating admissionv1.MutatingWebhookConfiguration
	var validating admissionv1.ValidatingWebhookConfiguration
	err = errors.Join(client.IgnoreNotFound(w.live.Get(ctx, key, &mutating)), client.IgnoreNotFound(w.live.Get(ctx, key, &validating)))
	return describe(&mutating, &validating), err
}

func describe(mutating *admissionv1.MutatingWebhookConfiguration, validating *admissionv1.ValidatingWebhookConfiguration) (s stored) {
	const name = modRulesName + nameSuffix
	s.enforcing = slices.ContainsFunc(mutating.Webhooks, func(w admissionv1.MutatingWebhook) bool { return w.Name == name }) ||
		slices.ContainsFunc(validating.Webhooks, func(w admissionv1.ValidatingWebhook) bool { return w.Name == name })
	for i, metadata := range []metav1.ObjectMeta{mutating.ObjectMeta, validating.ObjectMeta} {
		s.generations[i] = fmt.Sprint(metadata.UID, " ", metadata.Generation)
		s.lastWriters[i] = lastWriter(metadata.ManagedFields)
	}
	return s
}

func lastWriter(entries []metav1.ManagedFieldsEntry) (manager string) {
	var latest metav1.Time
	for _, entry := range entries {
		if entry.Time != nil && !entry.Time.Before(&latest) && !strings.HasPrefix(entry.Manager, Name) {
			manager, latest = entry.Manager, *entry.Time
		}
	}
	return manager
}

// write returns what is stored afterwards.
func (w writer) write(ctx context.Context, content webhooks, apis []kube.API, owner metav1.OwnerReference) (s stored, err error) {
	// The groups of extensions have a dot.
	apis = slices.DeleteFunc(slices.Clone(apis), func(api kube.API) bool { return !strings.Contains(api.Group, ".") })
	record, err := json.Marshal(apis[:min(len(apis), maxRemembered)])
	if err != nil {
		return s, err
	}
	owners := []metav1.OwnerReference{owner}
	validating := &admissionv1.ValidatingWebhookConfiguration{Name: Name, Annotations: map[string]string{aksAnnotation: "true"}}
	if err := singleton.Ensure(ctx, w.live, validating, func() error {
		validating.OwnerReferences, validating.Webhooks = owners, content.validating
		metav1.SetMetaDataAnnotation(&validating.ObjectMeta, resourcesAnnotation, string(record))
		metav1.SetMetaDataAnnotation(&validating.ObjectMeta, aksAnnotation, "true")
		return nil
	}); err != nil {
		return s, failedWrite("ValidatingWebhookConfiguration", err)
	}
	mutating := &admissionv1.MutatingWebhookConfiguration{Name: Name, Annotations: map[string]string{aksAnnotation: "true"}}
	if err := singleton.Ensure(ctx, w.live, mutating, func() error {
		mutating.OwnerReferences, mutating.Webhooks = owners, content.mutating
		metav1.SetMetaDataAnnotation(&mutating.ObjectMeta, aksAnnotation, "true")
		return nil
	}); err != nil {
		return s, failedWrite("MutatingWebhookConfiguration", err)
	}
	return describe(mutating, validating), nil
}

func failedWrite(kind string, err error) error {
	if apierrors.IsForbidden(err) || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err) {
		err = fmt.Errorf("%w: %w", errRefused, err)
	}
	return fmt.Errorf("write the %s: %w", kind, err)
}

// empty takes every webhook out. It creates nothing, so that the configurations can then be deleted.
func (w writer) empty(ctx context.Context) error {
	var validating admissionv1.ValidatingWebhookConfiguration
	var mutating admissionv1.MutatingWebhookConfiguration
	return errors.Join(emptyOne(ctx, w.live, &validating, &validating.Webhooks), emptyOne(ctx, w.live, &mutating, &mutating.Webhooks))
}

func emptyOne[W any](ctx context.Context, c client.Client, configuration client.Object, webhooks *[]W) error {
	if err := c.Get(ctx, key, configuration); err != nil || len(*webhooks) == 0 {
		return client.IgnoreNotFound(err)
	}
	*webhooks = nil
	return c.Update(ctx, configuration)
}
