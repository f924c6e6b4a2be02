package registration

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/api/v1beta1"
	"dragnet/core/kube"
)

const (
	// worthAnEntry is how many mentions of a name an entry must save: about twice its own size.
	worthAnEntry = 250
	// maxKnown bounds the existing namespaces that are listed to spare them a pattern's CEL.
	maxKnown = 2000
)

// entry says which requests one webhook hears, and what becomes of them when Dragnet is unreachable.
type entry struct {
	name                string // users see it in denials
	rules               []admissionv1.RuleWithOperations
	namespaces, objects []metav1.LabelSelectorRequirement
	conditions          []admissionv1.MatchCondition
	onFailure           admissionv1.FailurePolicyType
}

// treatment is what grants must have in common to share an entry, besides their namespaces.
type treatment struct {
	phase phase
	lane  lane
	// versions keeps pins apart, as an entry makes one call however many of its rules match.
	versions  string
	onFailure admissionv1.FailurePolicyType
	labels    string
}

// audience is the namespaces of an entry: the names, or else those of which the formula holds but
// for the names. They are joined with commas.
type audience struct{ formula, names string }

// parcel is an entry in the making.
type parcel struct {
	treatment
	audience
}

// pack gives one entry to the resources that are sent from the same namespaces in the same way. So the
// entries, which the API server tries for every request, grow with the resources and not with the namespaces.
func pack(grants []grant, s Settings, namespaces []string) map[phase][]entry {
	namespaces = slices.DeleteFunc(slices.Sorted(slices.Values(namespaces)), func(name string) bool { return !s.Sends(name) })
	slices.SortStableFunc(grants, func(a, b grant) int {
		return cmp.Or(cmp.Compare(a.resource.String(), b.resource.String()), cmp.Compare(a.operation, b.operation),
			cmp.Compare(a.versions, b.versions), cmp.Compare(a.lane.pods, b.lane.pods), cmp.Compare(a.onFailure, b.onFailure))
	})
	// Each selector repeats the list, so they share the bound.
	lists := sets.New[string]()
	for _, g := range grants {
		if g.listsKnown() {
			lists.Insert(g.labels.String())
		}
	}
	parcels := map[parcel][]grant{}
	byName := map[treatment]map[string][]int{}
	for i, g := range grants {
		t := treatment{g.phase, g.lane, g.versions, g.onFailure, g.labels.String()}
		var known []string
		if g.listsKnown() {
			known = namespaces[:min(len(namespaces), maxKnown/max(1, len(lists)))]
		}
		added, removed := g.namespaces.split(known)
		if g.namespaces.formula != never {
			key := parcel{t, audience{g.namespaces.formula, strings.Join(removed, ",")}}
			parcels[key] = append(parcels[key], g)
		}
		if byName[t] == nil {
			byName[t] = map[string][]int{}
		}
		for _, name := range added {
			byName[t][name] = append(byName[t][name], i)
		}
	}
	for t, wanted := range byName {
		for names, indices := range groupNames(wanted, grants) {
			key := parcel{t, audience{never, names}}
			for _, i := range indices {
				parcels[key] = append(parcels[key], grants[i])
			}
		}
	}

	order := map[parcel]string{}
	for key := range parcels {
		order[key] = fmt.Sprint(key)
	}
	entries := map[phase][]entry{}
	for _, key := range slices.SortedFunc(maps.Keys(parcels), func(a, b parcel) int { return cmp.Compare(order[a], order[b]) }) {
		entries[key.phase] = append(entries[key.phase], key.entry(parcels[key], s))
	}
	return entries
}

// listsKnown says whether the existing namespaces are spared a pattern's CEL. Only the creation of Pods
// is worth so long a list.
func (g grant) listsKnown() bool {
	return g.resource == pods && g.operation == v1beta1.Create && g.lane.pods <= ordinaryPods &&
		g.namespaces.formula != always && g.namespaces.formula != never
}

// groupNames takes the grants that each namespace wants, and returns those for each list of names.
// Many namespaces that want the same many resources form a list of their own, or they would be
// repeated for each resource that one other namespace wants too.
func groupNames(wanted map[string][]int, grants []grant) map[string][]int {
	alike := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		var key []byte
		for _, i := range wanted[name] {
			key = append(strconv.AppendInt(key, int64(i), 10), ' ')
		}
		alike[string(key)] = append(alike[string(key)], name)
	}
	groups, rest := map[string][]int{}, map[int][]string{}
	for _, names := range alike {
		indices, resources := wanted[names[0]], sets.New[string]()
		for _, i := range indices {
			resources.Insert(grants[i].resource.Name)
		}
		if len(names)*(len(resources)-1) >= worthAnEntry {
			groups[strings.Join(names, ",")] = indices
			continue
		}
		for _, i := range indices {
			rest[i] = append(rest[i], names...)
		}
	}
	for _, i := range slices.Sorted(maps.Keys(rest)) {
		slices.Sort(rest[i])
		names := strings.Join(rest[i], ",")
		groups[names] = append(groups[names], i)
	}
	return groups
}

func (p parcel) entry(grants []grant, s Settings) entry {
	e := entry{rules: rulesFor(grants), onFailure: p.onFailure}
	names := strings.FieldsFunc(p.names, func(r rune) bool { return r == ',' })
	switch {
	case p.lane.unnamed:
		e.namespaces = []metav1.LabelSelectorRequirement{named(metav1.LabelSelectorOpIn, s.sent(nil)[0].Values)}
	case p.formula == never:
		e.namespaces = []metav1.LabelSelectorRequirement{named(metav1.LabelSelectorOpIn, names)}
	default:
		e.namespaces = s.sent(names)
	}
	e.namespaces = append(append(e.namespaces, optedOut(metav1.LabelSelectorOpNotIn)), grants[0].labels...)
	if p.formula != never && p.formula != always {
		e.conditions = []admissionv1.MatchCondition{{Name: "target-namespaces", Expression: p.formula}}
	}
	p.lane.restrict(&e)
	return e
}

func optedOut(operator metav1.LabelSelectorOperator) metav1.LabelSelectorRequirement {
	return metav1.LabelSelectorRequirement{Key: v1beta1.IgnoreLabel, Operator: operator, Values: []string{"true"}}
}

// rulesFor lists together the resources of a group that have the same versions and operations.
func rulesFor(grants []grant) (rules []admissionv1.RuleWithOperations) {
	type versioned struct {
		kube.Resource
		versions string
	}
	var order []versioned
	operations := map[versioned][]admissionv1.OperationType{}
	for _, g := range grants {
		key := versioned{g.resource, cmp.Or(g.versions, "*")}
		if operations[key] == nil {
			order = append(order, key)
		}
		operations[key] = append(operations[key], admissionv1.OperationType(g.operation))
	}
	place := map[string]int{}
	for _, r := range order {
		key := fmt.Sprintf("%s %s %s", r.Group, r.versions, operations[r])
		if _, ok := place[key]; !ok {
			place[key] = len(rules)
			rules = append(rules, resources(operations[r], r.Group))
			rules[place[key]].APIVersions = strings.Split(r.versions, ",")
		}
		rules[place[key]].Resources = append(rules[place[key]].Resources, strings.TrimSuffix(r.Name+"/"+r.Subresource, "/"))
	}
	return rules
}

func resources(operations []admissionv1.OperationType, group string, names ...string) admissionv1.RuleWithOperations {
	return admissionv1.RuleWithOperations{
		Operations: operations,
		APIGroups:  []string{group}, APIVersions: []string{"*"}, Resources: names, Scope: new(admissionv1.AllScopes),
	}
}
