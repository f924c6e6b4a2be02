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
	// minSavedNames is how many mentions of a name an entry must save: about twice its own size.
	minSavedNames = 250
	// maxListed bounds the existing namespaces that are listed by name, so that they do not cost a pattern's CEL.
	maxListed = 2000
)

// entry says which requests the API server sends to one webhook, and what becomes of them when Dragnet is unreachable.
type entry struct {
	name                string // users see it in denials
	rules               []admissionv1.RuleWithOperations
	namespaces, objects []metav1.LabelSelectorRequirement
	conditions          []admissionv1.MatchCondition
	failurePolicy       admissionv1.FailurePolicyType
}

// entrySettings is what webhook rules must have in common to share an entry, besides their namespaces.
type entrySettings struct {
	phase  phase
	filter requestFilter
	// versions keeps pins apart, as an entry makes one call however many of its rules match.
	versions      string
	failurePolicy admissionv1.FailurePolicyType
	labels        string
}

// entryNamespaces is the namespaces of an entry: the names, or else those of which the formula holds but
// for the names. They are joined with commas.
type entryNamespaces struct{ formula, names string }

// entryKey is equal for the webhook rules of one entry.
type entryKey struct {
	entrySettings
	entryNamespaces
}

// groupIntoEntries gives one entry to the resources that are sent from the same namespaces in the same way. So the
// entries, which the API server tries for every request, grow with the resources and not with the namespaces.
func groupIntoEntries(rules []webhookRule, s Settings, namespaces []string) map[phase][]entry {
	namespaces = slices.DeleteFunc(slices.Sorted(slices.Values(namespaces)), func(name string) bool { return !s.Sends(name) })
	slices.SortStableFunc(rules, func(a, b webhookRule) int {
		return cmp.Or(cmp.Compare(a.resource.String(), b.resource.String()), cmp.Compare(a.operation, b.operation),
			cmp.Compare(a.versions, b.versions), cmp.Compare(a.filter.pods, b.filter.pods), cmp.Compare(a.failurePolicy, b.failurePolicy),
			cmp.Compare(a.filter.changed, b.filter.changed))
	})
	// Each selector repeats the list, so they share the bound.
	lists := sets.New[string]()
	for _, r := range rules {
		if r.listsExisting() {
			lists.Insert(r.labels.String())
		}
	}
	byEntry := map[entryKey][]webhookRule{}
	byName := map[entrySettings]map[string][]int{}
	for i, r := range rules {
		t := entrySettings{r.phase, r.filter, r.versions, r.failurePolicy, r.labels.String()}
		var existing []string
		if r.listsExisting() {
			existing = namespaces[:min(len(namespaces), maxListed/max(1, len(lists)))]
		}
		added, removed := r.namespaces.split(existing)
		if r.namespaces.formula != never {
			key := entryKey{t, entryNamespaces{r.namespaces.formula, strings.Join(removed, ",")}}
			byEntry[key] = append(byEntry[key], r)
		}
		if byName[t] == nil {
			byName[t] = map[string][]int{}
		}
		for _, name := range added {
			byName[t][name] = append(byName[t][name], i)
		}
	}
	for t, wanted := range byName {
		for names, indices := range groupNames(wanted, rules) {
			key := entryKey{t, entryNamespaces{never, names}}
			for _, i := range indices {
				byEntry[key] = append(byEntry[key], rules[i])
			}
		}
	}

	order := map[entryKey]string{}
	for key := range byEntry {
		order[key] = fmt.Sprint(key)
	}
	entries := map[phase][]entry{}
	for _, key := range slices.SortedFunc(maps.Keys(byEntry), func(a, b entryKey) int { return cmp.Compare(order[a], order[b]) }) {
		entries[key.phase] = append(entries[key.phase], key.entry(byEntry[key], s))
	}
	return entries
}

// listsExisting says whether existing namespaces are listed by name, to save a pattern's CEL. Only the creation of Pods
// is worth so long a list.
func (r webhookRule) listsExisting() bool {
	return r.resource == kube.Pods && r.operation == v1beta1.Create && r.filter.pods != criticalPods &&
		r.namespaces.formula != always && r.namespaces.formula != never
}

// groupNames takes the indices of the webhook rules that each namespace needs, and returns those for each list of names.
// Many namespaces that need the same many resources form a list of their own, or they would be
// repeated for each resource that one other namespace needs too.
func groupNames(wanted map[string][]int, rules []webhookRule) map[string][]int {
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
			resources.Insert(rules[i].resource.Name)
		}
		if len(names)*(len(resources)-1) >= minSavedNames {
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

func (p entryKey) entry(rules []webhookRule, s Settings) entry {
	e := entry{rules: rulesFor(rules), failurePolicy: p.failurePolicy}
	names := strings.FieldsFunc(p.names, func(r rune) bool { return r == ',' })
	switch {
	case p.filter.unnamed:
		e.namespaces = []metav1.LabelSelectorRequirement{named(metav1.LabelSelectorOpIn, s.sent(nil)[0].Values)}
	case p.formula == never:
		e.namespaces = []metav1.LabelSelectorRequirement{named(metav1.LabelSelectorOpIn, names)}
	default:
		e.namespaces = s.sent(names)
	}
	e.namespaces = append(append(e.namespaces, optedOut(metav1.LabelSelectorOpNotIn)), rules[0].labels...)
	if p.formula != never && p.formula != always {
		e.conditions = []admissionv1.MatchCondition{{Name: "target-namespaces", Expression: p.formula}}
	}
	p.filter.restrict(&e)
	return e
}

func optedOut(operator metav1.LabelSelectorOperator) metav1.LabelSelectorRequirement {
	return metav1.LabelSelectorRequirement{Key: v1beta1.IgnoreLabel, Operator: operator, Values: []string{"true"}}
}

// rulesFor lists together the resources of a group that have the same versions and operations.
func rulesFor(webhookRules []webhookRule) (rules []admissionv1.RuleWithOperations) {
	type versioned struct {
		kube.Resource
		versions string
	}
	var order []versioned
	operations := map[versioned][]admissionv1.OperationType{}
	for _, r := range webhookRules {
		key := versioned{r.resource, cmp.Or(r.versions, "*")}
		if operations[key] == nil {
			order = append(order, key)
		}
		operations[key] = append(operations[key], admissionv1.OperationType(r.operation))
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
