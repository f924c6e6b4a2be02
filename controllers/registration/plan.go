package registration

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"maps"
	"math"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/api/v1beta1"
	"dragnet/core/kube"
	"dragnet/core/kube/schema"
	"dragnet/core/rule"
	"dragnet/core/store"
)

// plan is the registration that a set of rules needs.
type plan struct {
	entries    map[phase][]entry
	conditions map[*rule.Rule]Condition
	// apis holds every version of the resources that the entries name.
	apis []kube.API
	// resources holds those that the rules need, whether or not they are refused.
	resources []kube.Resource
}

// planner remembers its work on each rule, so that a plan costs little more than a walk over the rules.
type planner struct {
	settings    Settings
	served      *kube.Kinds
	isServed    map[kube.Resource]bool
	definitions map[kube.API]schema.Definition
	requests    map[*rule.Rule]*ruleRequests
	typeLists   map[uint64][]wantedType
	// refused holds the resources for which the API server accepts no webhook, with its answer.
	refused map[kube.Resource]string
}

// ruleRequests is the requests that the API server must send for one rule.
type ruleRequests struct {
	// key is equal for rules that need the same.
	key        string
	types      []wantedType
	namespaces ruleNamespaces
	// tenant is the rule's namespace, unless that is the system namespace or is not sent.
	tenant    string
	condition Condition
}

// plan is right whether or not namespaces names all that exist.
func (p *planner) plan(rules *store.Snapshot, served *kube.Kinds, namespaces []string) plan {
	earlier := p.requests
	if earlier == nil || !slices.Equal(served.All(), p.served.All()) || p.definitionsChanged(served) {
		earlier, p.definitions, p.isServed = nil, map[kube.API]schema.Definition{}, map[kube.Resource]bool{}
		p.typeLists = map[uint64][]wantedType{}
		for _, api := range served.All() {
			p.isServed[api.Resource] = true
		}
	}
	p.served, p.requests = served, make(map[*rule.Rule]*ruleRequests, rules.Len())
	result := plan{conditions: make(map[*rule.Rule]Condition, rules.Len())}
	var distinct []*ruleRequests
	seen, targets := sets.New[string](), map[string][]rule.Target{}
	for r := range rules.All() {
		if r.Type == v1beta1.TypeGenerate {
			continue // it follows watches, and needs no requests
		}
		requests := earlier[r]
		if requests == nil {
			requests = p.requestsOf(r, targets)
		}
		p.requests[r], result.conditions[r] = requests, p.conditionOf(requests)
		if !seen.Has(requests.key) {
			seen.Insert(requests.key)
			distinct = append(distinct, requests)
		}
	}
	resources := sets.New[kube.Resource]()
	for i, requests := range distinct {
		for _, wanted := range requests.types {
			resources.Insert(wanted.resource)
		}
		distinct[i] = p.withoutRefused(requests)
	}
	result.entries = shrinkToSizeLimit(distinct, p.settings, namespaces)
	result.resources = slices.SortedFunc(maps.Keys(resources), func(a, b kube.Resource) int { return cmp.Compare(a.String(), b.String()) })
	result.apis = slices.DeleteFunc(slices.Clone(served.All()), func(api kube.API) bool { return !resources.Has(api.Resource) })
	return result
}

// requestsOf keeps the targets in byKey, for the rules that have the same.
func (p *planner) requestsOf(r *rule.Rule, byKey map[string][]rule.Target) *ruleRequests {
	requests := &ruleRequests{namespaces: p.namespacesOf(&r.Scope)}
	if len(requests.namespaces.names) > 0 {
		requests.tenant = r.Scope.ConfinedTo()
	}
	operations := slices.DeleteFunc(slices.Clone(r.Scope.Operations), func(o v1beta1.Operation) bool {
		return r.Type == v1beta1.TypePatch && o != v1beta1.Create && o != v1beta1.Update
	})
	targetsKey := r.Scope.TargetsKey()
	targets, found := byKey[targetsKey]
	if !found {
		targets = r.Scope.Targets(p.served)
		byKey[targetsKey] = targets
	}
	for _, t := range targets {
		if !rule.NeverSent(t.API) && r.Scope.Reaches(t.API) && (!t.Namespaced || !requests.namespaces.empty()) {
			requests.types = append(requests.types, p.typesFor(r, t, operations)...)
		}
	}
	var typesHash maphash.Hash
	typesHash.SetSeed(seed)
	for _, wanted := range requests.types {
		maphash.WriteComparable(&typesHash, wanted)
	}
	requests.types = p.shared(typesHash.Sum64(), requests.types)
	requests.key = fmt.Sprintf("%p %s", requests.types, requests.namespaces.key())
	requests.condition = conditionFor(targets, r.Scope.Unserved(targets), operations, requests.types)
	return requests
}

var seed = maphash.MakeSeed()

// shared returns one slice for all rules that need the same types, as thousands of rules need a few hundred each.
func (p *planner) shared(hash uint64, types []wantedType) []wantedType {
	if known := p.typeLists[hash]; slices.Equal(known, types) {
		return known
	}
	p.typeLists[hash] = types
	return types
}

// namespacesOf is the one place where a rule's scope becomes namespaces to send.
func (p *planner) namespacesOf(scope *rule.Scope) (n ruleNamespaces) {
	switch {
	case !scope.System:
		n.names = []string{scope.Namespace}
	case len(p.settings.ManagedNamespaces) > 0:
		n.names = slices.Clone(p.settings.ManagedNamespaces)
	case scope.NamespaceRegex != nil:
		n = parseNamespaceRegex(scope.NamespaceRegex.String())
	case scope.NamespaceSelector != nil:
		n.all = true
	}
	n.system, n.labels = scope.System, requirementsOf(scope.NamespaceSelector)
	n.names = slices.DeleteFunc(n.names, func(name string) bool { return !p.settings.Sends(name) || !scope.CoversNamespace(name) })
	return n
}

func conditionFor(served []rule.Target, unserved []string, operations []v1beta1.Operation, types []wantedType) Condition {
	var note string
	if len(unserved) > 0 {
		note = " Not served: " + strings.Join(unserved, ", ") + "."
	}
	switch {
	case len(served) == 0:
		return Condition{false, v1beta1.ReasonNotServed, "The cluster serves no resource that the rule can match. " +
			"It takes effect when one is installed; a subresource needs spec.resources." + note}
	case !slices.ContainsFunc(served, func(t rule.Target) bool { return !rule.NeverSent(t.API) }):
		return Condition{false, v1beta1.ReasonNeverSent, "Requests for what the rule names never reach a rule: " +
			"admission configuration, ModRules, reviews and read-only resources." + note}
	case len(operations) == 0:
		return Condition{true, v1beta1.ReasonNothingToMatch, "A Patch rule acts only on CREATE and UPDATE."}
	case len(types) == 0:
		return Condition{true, v1beta1.ReasonNothingToMatch,
			"None of the rule's kinds is in its scope. Cluster-scoped objects need a rule in the system namespace; " +
				"from there, namespaced ones need a namespaceSelector, or a targetNamespaceRegex that matches a namespace that is sent."}
	}
	return Condition{true, v1beta1.ReasonActive, "The rule is in effect." + note}
}

// maxNameBytes bounds the names in one configuration to well under the 1.5 MiB that etcd stores.
const maxNameBytes = 600 << 10

// shrinkToSizeLimit returns the entries for some rules. Only if those would be too large to store, the tenants that need
// the most types of request are each sent what any of them needs, so that one list names them all.
func shrinkToSizeLimit(rules []*ruleRequests, s Settings, namespaces []string) map[phase][]entry {
	types := map[string]int{}
	for _, r := range rules {
		types[r.tenant] += len(r.types)
	}
	delete(types, "")
	for limit := math.MaxInt; ; limit = min(limit/4, 64) {
		large := maps.Clone(types)
		maps.DeleteFunc(large, func(_ string, count int) bool { return count <= limit })
		receivers, shared, names := receiversByType{}, receiversByType{}, slices.Sorted(maps.Keys(large))
		for _, r := range rules {
			if large[r.tenant] > 0 {
				shared.add(r)
			} else {
				receivers.add(r)
			}
		}
		for key, ofType := range shared {
			seen := sets.New[string]()
			for _, r := range ofType {
				if id := fmt.Sprint(r.versions, " ", r.failureMode); !seen.Has(id) {
					seen.Insert(id)
					receivers[key] = append(receivers[key], receiver{r.versions, r.failureMode, ruleNamespaces{names: names}})
				}
			}
		}
		entries := groupIntoEntries(receivers.webhookRules(), s, namespaces)
		inValidating := nameBytes(entries[validating]) + nameBytes(entries[binding]) + nameBytes(entries[criticalWorkload])
		if limit == 0 || max(nameBytes(entries[mutating]), inValidating) <= maxNameBytes {
			return entries
		}
	}
}

func nameBytes(entries []entry) (size int) {
	for _, e := range entries {
		for _, requirement := range e.namespaces {
			size += len(strings.Join(requirement.Values, `","`))
		}
	}
	return size
}
