package writer

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"dragnet/controllers/cluster"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/kube/fieldset"
)

const rbac = "rbac.authorization.k8s.io"

var (
	networkPolicy = schema.GroupKind{Group: "networking.k8s.io", Kind: "NetworkPolicy"}
	clusterRole   = schema.GroupKind{Group: rbac, Kind: "ClusterRole"}
	// policyKinds are kept whole, as a field that someone adds can void them. An apply replaces each of their lists.
	policyKinds = []schema.GroupKind{
		networkPolicy, {Kind: "ResourceQuota"}, {Kind: "LimitRange"},
		clusterRole, {Group: rbac, Kind: "Role"}, {Group: rbac, Kind: "ClusterRoleBinding"}, {Group: rbac, Kind: "RoleBinding"},
	}
)

// AsApplied returns the manifest of a generated object in the form in which applying it keeps the object right.
func AsApplied(manifest *doc.Value) *doc.Value {
	switch kind := kube.KindOf(manifest).GroupKind(); {
	case kind == clusterRole && manifest.Get("aggregationRule") != nil:
		return manifest.Without("rules") // Kubernetes writes them
	case kind == networkPolicy && manifest.Get("spec", "policyTypes").Len() == 0:
		// The API server works this out only once, so egress rules that came later would have no effect.
		policyTypes := []string{"Ingress"}
		if manifest.Get("spec", "egress").Len() > 0 {
			policyTypes = append(policyTypes, "Egress")
		}
		return manifest.WithPath([]string{"spec", "policyTypes"}, doc.Strings(policyTypes...))
	}
	return manifest
}

func (t *Task) isPolicy() bool { return slices.Contains(policyKinds, t.Ref.GroupKind()) }

func (t *Task) removeAddedFields(ctx context.Context, desired *Desired, live *cluster.Object) (*cluster.Object, error) {
	restored, err := t.withoutAddedFields(ctx, desired, live)
	if err != nil || doc.Equal(restored, live.Value) {
		return live, err
	}
	if err := t.throttleRepair(desired); err != nil {
		return nil, err
	}
	return t.replace(ctx, live, restored)
}

// withoutAddedFields returns a policy without what others have added to it. What the API server and its webhooks made of
// the rule's own write is no such addition.
func (t *Task) withoutAddedFields(ctx context.Context, desired *Desired, live *cluster.Object) (*doc.Value, error) {
	without := func(accepted *doc.Value) *doc.Value {
		restored := withFieldsFrom(accepted, live.Value, desired.Manifest)
		if desired.Manifest.Get("aggregationRule") != nil {
			restored = restored.With("rules", live.Value.Get("rules"))
		}
		return restored.With("metadata", live.Value.Get("metadata")).With("status", live.Value.Get("status"))
	}
	if t.uid == live.UID && t.digest == desired.Digest {
		return without(t.policy), nil
	}
	if doc.Equal(without(nil), live.Value) {
		return live.Value, nil
	}
	// This process has not seen the result of the write. Defaults and the changes of webhooks belong to no manager.
	whole, err := t.readWhole(ctx, live)
	if err != nil {
		return nil, err
	}
	accepted := live.Value
	for entry := range fieldset.Entries(whole) {
		if entry.Manager == t.managers.Object {
			continue
		}
		for _, path := range fieldset.Leaves(entry.Fields()) {
			accepted = path.With(accepted, nil)
		}
	}
	return without(accepted), nil
}

// withFieldsFrom returns live with the fields that manifest lacks as they are in source.
func withFieldsFrom(source, live, manifest *doc.Value) *doc.Value {
	for _, m := range slices.Concat(live.Members(), source.Members()) {
		switch set := manifest.Get(m.Key); {
		case set == nil:
			live = live.With(m.Key, source.Get(m.Key))
		case set.Kind() == doc.Object && live.Get(m.Key).Kind() == doc.Object:
			live = live.With(m.Key, withFieldsFrom(source.Get(m.Key), live.Get(m.Key), set))
		}
	}
	return live
}
