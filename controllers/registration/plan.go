package registration

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/api/v1beta1"
	"dragnet/core/kube"
	"dragnet/core/rule"
	"dragnet/core/store"
)

// Verdict is what the registration makes of one rule, in the words of its Ready condition.
type Verdict struct {
	Ready           bool
	Reason, Message string
}

// plan is the registration that a set of rules needs.
type plan struct {
	entries  map[phase][]entry
	verdicts map[*rule.Rule]Verdict
	// apis holds every version of the resources that the entries name.
	apis []kube.API
}

// planner remembers its work on each rule, so that a plan costs little more than a walk over the rules.
type planner struct {
	settings Settings
	apis     []kube.API
	reaches  map[string]*reach
	demands  map[*rule.Rule]*demand
}

// demand is what one rule needs to hear.
type demand struct {
	// key is equal for equal demands.
	key      string
	reachKey string
	phase    phase
	targets  []target
	// operations leaves out those in which the rule can do nothing.
	operations []v1beta1.Operation
	namespaces cover
	// tenant is the rule's namespace, if that is sent and is not the system namespace.
	tenant     string
	strictness strictness
	readsNode  bool
	verdict    Verdict
}

// plan is right whether or not namespaces names all that exist.
func (p *planner) plan(rules *store.Snapshot, apis []kube.API, namespaces []string) plan {
	if !slices.Equal(apis, p.apis) {
		p.apis, p.reaches, p.demands = apis, nil, nil
	}
	result := plan{verdicts: make(map[*rule.Rule]Verdict, rules.Len())}
	// Only what is still in use is carried over.
	reaches, demands := map[string]*reach{}, make(map[*rule.Rule]*demand, rules.Len())
	var distinct []*demand
	seen := sets.New[string]()
	if p.reaches == nil {
		p.reaches = reaches
	}
	for r := range rules.All() {
		if r.Type == v1beta1.TypeGenerate {
			continue // it follows watches, and needs no requests
		}
		d := p.demands[r]
		if d == nil {
			d = p.demandOf(r, rules)
		}
		reaches[d.reachKey], demands[r], result.verdicts[r] = p.reaches[d.reachKey], d, d.verdict
		if !seen.Has(d.key) {
			seen.Insert(d.key)
			distinct = append(distinct, d)
		}
	}
	p.reaches, p.demands = reaches, demands

	claimed, entries := fit(distinct, p.settings, namespaces)
	result.entries = entries
	resources := claimed.resources()
	result.apis = slices.DeleteFunc(slices.Clone(apis), func(api kube.API) bool { return !resources.Has(api.Resource) })
	return result
}

func (p *planner) demandOf(r *rule.Rule, rules *store.Snapshot) *demand {
	d := &demand{
		reachKey: r.Scope.TargetsKey(), phase: validating, operations: r.Scope.Operations,
		namespaces: p.namespacesOf(r, rules), strictness: p.strictnessOf(r), readsNode: r.Facts.ReadsRef("node"),
	}
	if d.namespaces.system = r.Namespace == p.settings.SystemNamespace; !d.namespaces.system && len(d.namespaces.names) > 0 {
		d.tenant = r.Namespace
	}
	if r.Type == v1beta1.TypePatch {
		d.phase = mutating
		d.operations = slices.DeleteFunc(slices.Clone(r.Scope.Operations), func(o v1beta1.Operation) bool {
			return o != v1beta1.Create && o != v1beta1.Update
		})
	}
	found := p.reaches[d.reachKey]
	if found == nil {
		found = reachOf(r, p.apis)
		p.reaches[d.reachKey] = found
	}
	clusterWide := r.Scope.CoversNamespace("")
	inNamespaces := d.namespaces.all || d.namespaces.pattern != nil || len(d.namespaces.names) > 0
	for _, t := range found.targets {
		if t.Namespaced && inNamespaces || !t.Namespaced && clusterWide {
			d.targets = append(d.targets, t)
		}
	}
	d.key = fmt.Sprint(d.reachKey, d.operations, d.namespaces.key(), clusterWide, d.strictness, d.readsNode)
	d.verdict = verdictOf(d, found)
	return d
}

// namespacesOf is the one place where a rule's scope becomes namespaces to send.
func (p *planner) namespacesOf(r *rule.Rule, rules *store.Snapshot) cover {
	var c cover
	switch managed := p.settings.ManagedNamespaces; {
	case r.Namespace != p.settings.SystemNamespace:
		c.names = []string{r.Namespace}
	case len(managed) > 0:
		c.names = slices.DeleteFunc(slices.Clone(managed), func(namespace string) bool { return !r.Scope.CoversNamespace(namespace) })
	case r.Scope.NamespaceRegex != nil:
		c = coverOf(r.Scope.NamespaceRegex.String())
	case r.Scope.NamespaceSelector != nil:
		c.all = true
	}
	c.labels = requirementsOf(r.Scope.NamespaceSelector)
	c.names = slices.DeleteFunc(c.names, func(namespace string) bool { return !p.settings.Sends(namespace) })
	return c
}

// strictnessOf is the one place where a rule's failure policy is read.
func (p *planner) strictnessOf(r *rule.Rule) strictness {
	switch {
	case r.FailurePolicy == v1beta1.Fail:
		return statedFail
	case r.FailurePolicy == "" && p.settings.DefaultFailurePolicy != v1beta1.Ignore:
		return defaultFail
	}
	return failOpen
}

func verdictOf(d *demand, found *reach) Verdict {
	var unserved string
	if len(found.unserved) > 0 {
		unserved = " Not served: " + strings.Join(found.unserved, ", ") + "."
	}
	switch {
	case len(found.targets) == 0 && found.unsent:
		return Verdict{false, v1beta1.ReasonNeverSent,
			"Requests for what the rule names never reach a rule: admission configuration, ModRules, reviews and read-only resources." + unserved}
	case len(found.targets) == 0:
		return Verdict{false, v1beta1.ReasonNotServed,
			"The cluster serves no resource that the rule can match. It takes effect when one is installed; a subresource needs spec.resources." + unserved}
	case len(d.operations) == 0:
		return Verdict{true, v1beta1.ReasonNothingToMatch, "A Patch rule acts only on CREATE and UPDATE."}
	case len(d.targets) == 0:
		return Verdict{true, v1beta1.ReasonNothingToMatch,
			"None of the rule's kinds is in its scope. Cluster-scoped objects need a rule in the system namespace; " +
				"from there, namespaced ones need a namespaceSelector, or a targetNamespaceRegex that matches a namespace that is sent."}
	}
	return Verdict{true, v1beta1.ReasonActive, "The rule is in effect." + unserved}
}
