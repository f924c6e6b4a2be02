package registration

import (
	"maps"
	"slices"

	admissionv1 "k8s.io/api/admissionregistration/v1"

	"dragnet/api/v1beta1"
	"dragnet/core/kube"
)

// phase says which handler a request is for.
type phase int

const (
	mutating phase = iota
	validating
	binding
	criticalWorkload
)

// failureMode is what a rule wants while Dragnet is unreachable.
type failureMode int

const (
	failOpen failureMode = iota
	// defaultFail fails open for the requests that a cluster needs in order to come up.
	defaultFail
	statedFail
)

// requestType is the requests for one resource and operation, in one phase.
type requestType struct {
	phase     phase
	resource  kube.Resource
	operation v1beta1.Operation
	// nodeNeeds follows from the resource; see guard.NodeNeeds.
	nodeNeeds bool
	// changed is for status and finalize; see requestFilter.
	changed string
}

// receiver is a rule that must be sent the requests of some type.
type receiver struct {
	// versions lists, with commas, those that the rule is pinned to. It is empty if any will do.
	versions    string
	failureMode failureMode
	namespaces  ruleNamespaces
}

type receiversByType map[requestType][]receiver

func (all receiversByType) add(r *ruleRequests) {
	for _, wanted := range r.types {
		namespaces := r.namespaces
		if !wanted.namespaced {
			namespaces = ruleNamespaces{all: true, system: true}
		}
		all[wanted.requestType] = append(all[wanted.requestType], receiver{wanted.versions, wanted.failureMode, namespaces})
	}
}

// partition is the namespaces from which requests of one type are sent in one version, with one failure policy.
type partition struct {
	versions      string
	failurePolicy admissionv1.FailurePolicyType
	namespaces    namespaceSet
	// labels narrows the namespaces.
	labels requirements
}

func samePartition(a, b partition) bool {
	return a.versions == b.versions && a.failurePolicy == b.failurePolicy && a.namespaces.equal(b.namespaces) &&
		a.labels.String() == b.labels.String()
}

// webhookRule is one resource and operation in the rules of an entry, with all that the entry must say for it.
type webhookRule struct {
	requestType
	partition
	filter requestFilter
}

// webhookRules returns rules that send each request once.
func (all receiversByType) webhookRules() (rules []webhookRule) {
	for key, receivers := range all {
		failFrom := defaultFail
		if key.nodeNeeds {
			failFrom = statedFail
		}
		partitions := partitionByLabels(receivers, failFrom)
		add := func(filter requestFilter, partitions ...partition) {
			for _, p := range partitions {
				rules = append(rules, webhookRule{key, p, filter})
			}
		}
		if key.resource == kube.Pods && key.operation == v1beta1.Create {
			if critical := partitionByLabels(receivers, statedFail); !slices.EqualFunc(partitions, critical, samePartition) {
				add(requestFilter{pods: ordinaryPods}, partitions...)
				add(requestFilter{pods: criticalPods}, critical...)
				continue
			}
		}
		if key == (requestType{phase: mutating, resource: kube.Namespaces, operation: v1beta1.Create}) {
			add(requestFilter{unnamed: true}, partitions...)
		}
		for _, p := range partitions {
			filter := filterFor(key.resource, p.namespaces)
			filter.changed, filter.criticalWorkload = key.changed, key.phase == criticalWorkload
			add(filter, p)
		}
	}
	return rules
}

// partitionByVersion ignores labels. A namespace fails closed if any of its receivers has failFrom or a stricter mode.
//
// Where a rule is pinned to a version, requests are sent in that one, for the other rules too. Partitions overlap where
// rules are pinned to different versions, and where a tenant's pin meets a system rule: one call cannot show both
// versions, and without the second one of the rules could be avoided.
func partitionByVersion(receivers []receiver, failFrom failureMode) (partitions []partition) {
	all, closed, system := map[string][]ruleNamespaces{}, map[string][]ruleNamespaces{}, map[string][]ruleNamespaces{}
	for _, r := range receivers {
		all[r.versions] = append(all[r.versions], r.namespaces)
		if r.failureMode >= failFrom {
			closed[r.versions] = append(closed[r.versions], r.namespaces)
		}
		if r.namespaces.system {
			system[r.versions] = append(system[r.versions], r.namespaces)
		}
	}
	add := func(versions string, closed, all namespaceSet) {
		partitions = append(partitions,
			partition{versions, admissionv1.Fail, closed, nil}, partition{versions, admissionv1.Ignore, all.minus(closed), nil})
	}
	unpinnedClosed, pinned := union(closed[""]), allOrNone(false)
	for _, versions := range slices.Sorted(maps.Keys(all)) {
		if versions != "" {
			namespaces := union(all[versions])
			add(versions, union(closed[versions]).or(namespaces.and(unpinnedClosed)), namespaces)
			pinned = pinned.or(namespaces.minus(union(system[""]))).or(union(system[versions]))
		}
	}
	add("", unpinnedClosed.minus(pinned), union(all[""]).minus(pinned))
	return slices.DeleteFunc(partitions, func(p partition) bool { return p.namespaces.empty() })
}
