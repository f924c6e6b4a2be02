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

// write returns the resource versions of the mutating and the validating configuration.
func (w writer) write(ctx context.Context, content webhooks, apis []kube.API, owner metav1.OwnerReference) (versions [2]string, err error) {
	// The groups of extensions have a dot.
	apis = slices.DeleteFunc(slices.Clone(apis), func(api kube.API) bool { return !strings.Contains(api.Group, ".") })
	record, err := json.Marshal(apis[:min(len(apis), maxRemembered)])
	if err != nil {
		return versions, err
	}
	owners := []metav1.OwnerReference{owner}
	validating := &admissionv1.ValidatingWebhookConfiguration{Name: Name}
	if err := singleton.Ensure(ctx, w.live, validating, func() error {
		validating.OwnerReferences, validating.Webhooks = owners, content.validating
		metav1.SetMetaDataAnnotation(&validating.ObjectMeta, resourcesAnnotation, string(record))
		return nil
	}); err != nil {
		return versions, failedWrite("ValidatingWebhookConfiguration", err)
	}
	mutating := &admissionv1.MutatingWebhookConfiguration{Name: Name}
	if err := singleton.Ensure(ctx, w.live, mutating, func() error {
		mutating.OwnerReferences, mutating.Webhooks = owners, content.mutating
		return nil
	}); err != nil {
		return versions, failedWrite("MutatingWebhookConfiguration", err)
	}
	return [2]string{mutating.ResourceVersion, validating.ResourceVersion}, nil
}

func failedWrite(kind string, err error) error {
	if apierrors.IsForbidden(err) || apierrors.IsInvalid(err) {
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
