package generate

import (
	"context"
	"slices"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"dragnet/api/v1beta1"
	"dragnet/controllers/rules"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/kube/guard"
)

func hasFinalizer(stored *rules.Stored) bool {
	return slices.Contains(stored.Finalizers, v1beta1.GenerateFinalizer)
}

func (c *Controller) hasFinalizer(ctx context.Context, key client.ObjectKey) bool {
	stored := &rules.Stored{}
	return c.client.Get(ctx, key, stored) == nil && hasFinalizer(stored)
}

// whyRelease returns why the finalizer must go with the rule's objects in place, or "". Unless whoever deleted the rule
// has asked for that, it is Dragnet or a whole namespace that someone wants gone, and the right to remove the finalizer goes next.
func (p *pass) whyRelease(ctx context.Context) (why string, err error) {
	c := p.controller
	if c.ruleOrphans(p.stored) {
		return "The rule is deleted with --cascade=orphan.", nil
	}
	if p.stored.DeletionTimestamp != nil && keepsOnRemove(p.stored) {
		return "The rule is deleted, and says onRemove: Keep.", nil
	}
	if at := c.uninstallAnnounced.Load(); at != nil && time.Since(*at) < uninstallPeriod {
		return "Dragnet is being uninstalled.", nil
	}
	// Before the clean-up begins, what decides on it is read live: it reaches the caches in no fixed order.
	readLive := p.stored.DeletionTimestamp != nil && p.mode != cleanup
	for _, name := range []string{c.settings.SystemNamespace, p.key.Namespace} {
		namespace := c.cluster.Namespaces.Get("", name)
		if readLive {
			namespace, err = c.cluster.Client.Get(ctx, c.cluster.Namespaces.Resource, "", name)
			if err != nil {
				return "", err
			}
		}
		if namespace != nil && guard.Terminating(namespace.Value) {
			return "The namespace " + name + " is being deleted.", nil
		}
	}
	if !readLive {
		return "", nil
	}
	crd, err := c.cluster.Client.CRD(ctx, kube.ModRules.String())
	if err == nil && (crd == nil || guard.Terminating(crd)) {
		return "The CRD of ModRules is being deleted.", nil
	}
	return "", err
}

// keepsOnRemove reads the spec as it is stored, as the rule may be invalid or stopped.
func keepsOnRemove(stored *rules.Stored) bool {
	spec, _ := doc.Parse(stored.Spec)
	onRemove := v1beta1.RemovePolicy(spec.Get("generateOptions", "onRemove").Text())
	return onRemove == v1beta1.RemoveKeep || onRemove == v1beta1.RemoveKeepOnRuleDeletion
}
