package convert

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"dragnet/api/v1beta1"
)

// asGenerateRule checks and clears what a Generate rule does not have, and has it act when Kyverno would. keep says that what
// was generated outlives the policy.
func (d *draft) asGenerateRule(synchronize, existing, keep bool, out *Policy) {
	onUpdate := d.runsOn(v1beta1.Update)
	switch {
	case !d.runsOn(v1beta1.Create):
		d.at.refuse("generating on UPDATE or DELETE alone is not converted: a Generate rule matches stored objects")
	case !onUpdate && d.matchCanChange():
		d.at.refuse("it generates on CREATE alone, and a Generate rule also acts when an object comes to match later: " +
			"add UPDATE to its operations if that is what you want")
	}
	d.AdmissionOperations, d.FailurePolicy = nil, ""
	var options v1beta1.GenerateOptions
	if !existing {
		options.Existing, options.ExistingOnUpdate = new(false), onUpdate
	}
	switch {
	case !synchronize:
		options.Sync, options.OnRemove = v1beta1.SyncOnce, v1beta1.RemoveKeep
	case keep:
		options.OnRemove = v1beta1.RemoveKeepOnRuleDeletion
	}
	if options != (v1beta1.GenerateOptions{}) {
		d.GenerateOptions = &options
	}
	out.note("Dragnet does not take over the objects that Kyverno has generated: delete them to have them made again")
	if d.selectsByNamespaceLabels() || d.Refs != nil {
		out.note("the rule follows a change to a namespace or to what it looks up at once, where Kyverno waits for an update of the trigger")
	}
}

// matchCanChange reports whether an object that does not match when it is created could match later.
func (d *draft) matchCanChange() bool {
	selectsChangeable := func(c v1beta1.Criterion) bool {
		return !slices.Contains([]string{"", "$.kind", "$.apiVersion", "$.metadata.name"}, c.Select)
	}
	isChangeable := func(chain string) bool {
		return startsWith(chain, "object", "refs", "namespaceObject") &&
			!startsWith(chain, "object.kind", "object.apiVersion", "object.metadata.name", "object.metadata.namespace")
	}
	return d.selectsByNamespaceLabels() || slices.ContainsFunc(d.Match, selectsChangeable) ||
		slices.ContainsFunc(d.criteriaReads(), isChangeable)
}

// selectsByNamespaceLabels reports whether namespaceSelector reads more than the name.
func (d *draft) selectsByNamespaceLabels() bool {
	readsLabel := func(r metav1.LabelSelectorRequirement) bool { return r.Key != corev1.LabelMetadataName }
	return d.NamespaceSelector != nil && slices.ContainsFunc(requirementsOf(d.NamespaceSelector), readsLabel)
}
