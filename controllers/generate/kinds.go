package generate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"dragnet/api/v1beta1"
	"dragnet/controllers/cluster"
	"dragnet/controllers/generate/fairqueue"
	"dragnet/controllers/registration"
	"dragnet/core/engine"
	"dragnet/core/kube"
	"dragnet/core/kube/marks"
	"dragnet/core/lang/eval"
	"dragnet/core/rule"
)

// kinds is what one version of a rule matches and writes, among the served resources. It is immutable.
type kinds struct {
	served  *kube.Kinds
	matched map[schema.GroupKind]kube.API
	// written is what the rule needs in status.generate.kinds.
	written []v1beta1.GeneratedKind
	// notServed says why the rule cannot run, or is empty.
	notServed string
}

// kindsOf takes nil for a rule that wants nothing.
func kindsOf(r *rule.Rule, served *kube.Kinds) *kinds {
	k := &kinds{served: served, matched: map[schema.GroupKind]kube.API{}}
	if r == nil {
		return k
	}
	for _, api := range r.Scope.StoredTargets(served) {
		k.matched[api.Kind.GroupKind()] = api
	}
	if len(k.matched) == 0 {
		k.notServed = "The cluster serves none of the rule's kinds in its scope. Cluster-scoped objects need a rule in the system " +
			"namespace with no namespaceSelector; from there, namespaced ones need that or a targetNamespaceRegex."
	}
	for i, entry := range r.Generate {
		api, isServed := served.Of(entry.Kind)
		if !isServed && k.notServed == "" {
			k.notServed = fmt.Sprintf("spec.generate[%d]: %v.", i, kube.NotServed(entry.Kind))
		}
		_, isMatched := k.matched[entry.Kind.GroupKind()]
		if isMatched && isServed && r.Scope.MatchesAPI(api) {
			k.matched[entry.Kind.GroupKind()] = api // a field set holds for one version
		}
		apiVersion, kind := entry.Kind.ToAPIVersionAndKind()
		k.written = withKinds(k.written, v1beta1.GeneratedKind{APIVersion: apiVersion, Kind: kind, Matched: isMatched})
	}
	return k
}

func kindOf(k v1beta1.GeneratedKind) schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(k.APIVersion, k.Kind)
}

// withKinds returns a sorted inventory that has each kind once, in the version that was added last.
func withKinds(inventory []v1beta1.GeneratedKind, added ...v1beta1.GeneratedKind) []v1beta1.GeneratedKind {
	byKind := map[schema.GroupKind]v1beta1.GeneratedKind{}
	for _, k := range slices.Concat(inventory, added) {
		k.Matched = k.Matched || byKind[kindOf(k).GroupKind()].Matched
		byKind[kindOf(k).GroupKind()] = k
	}
	return slices.SortedFunc(maps.Values(byKind), func(a, b v1beta1.GeneratedKind) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.APIVersion, b.APIVersion))
	})
}

// cacheKey is a kind as the targets of a rule, or else as the objects that rules have generated.
type cacheKey struct {
	kind    schema.GroupKind
	targets bool
}

// sources returns what a rule must watch: what it matches, and wherever it may have written. A system rule has no namespace.
func (k *kinds) sources(inventory []v1beta1.GeneratedKind, namespace string) map[cacheKey]cluster.Source {
	sources := map[cacheKey]cluster.Source{}
	add := func(api kube.API, targets bool) {
		source := cluster.Source{Resource: api.GroupVersionResource(), Namespace: namespace}
		if !targets {
			source.LabelSelector = marks.Label
		}
		if api.Namespaced || namespace == "" {
			sources[cacheKey{api.Kind.GroupKind(), targets}] = source
		}
	}
	for _, written := range inventory {
		// The objects outlive the version in which they were written.
		if versions := k.served.Versions(kindOf(written).GroupKind()); len(versions) > 0 {
			api, _ := k.served.Of(kindOf(written))
			add(cmp.Or(api, versions[0]), false)
			add(cmp.Or(api, versions[0]), written.Matched)
		}
	}
	for _, api := range k.matched {
		add(api, true)
	}
	return sources
}

func (r *ruleState) startWatchers() {
	c, w := r.controller, &r.watchers
	watcher := func(record func(*cluster.Object, engine.Ref) (reconcile bool)) *cluster.Watcher {
		return c.cluster.NewWatcher(func(object *cluster.Object) {
			r.mu.Lock()
			defer r.mu.Unlock()
			if object == nil || record(object, engine.RefOf(object.Value)) {
				r.reconcileSoon()
			}
		})
	}
	dependency := func(_ *cluster.Object, ref engine.Ref) bool {
		r.changes.dependencies.Insert(ref)
		return true
	}
	w.lookups = watcher(dependency)
	w.namespaces = watcher(func(namespace *cluster.Object, ref engine.Ref) bool {
		system := c.settings.SystemNamespace
		return (r.key.Namespace == system || ref.Name == r.key.Namespace || ref.Name == system) && dependency(namespace, ref)
	})
	w.targets = watcher(func(object *cluster.Object, ref engine.Ref) bool {
		if r.targets[ref] != nil && targetOrphans(object.Value) {
			r.orphanOutputs(ref, object.UID)
		}
		r.changes.targets.Insert(ref)
		return true
	})
	w.generated = watcher(func(object *cluster.Object, ref engine.Ref) bool {
		key := outputKey{Ref: ref}
		// Another leader may have drawn a name that the rule must take up.
		if r.outputs[key] == nil && r.HasLabel(object) && r.ValuesMark(object.Value) != "" {
			r.changes.found[key] = object.Value
			return true
		}
		if r.outputs[key] != nil || r.HasLabel(object) {
			r.enqueue(key, fairqueue.Urgent)
		}
		return false
	})
	w.namespaces.Watch(c.cluster.Namespaces.Source)
}

func (r *ruleState) stopWatchers() {
	for _, w := range []*cluster.Watcher{r.watchers.namespaces, r.watchers.lookups, r.watchers.targets, r.watchers.generated} {
		w.Watch()
	}
}

// watch has the right caches running for a version of the rule, which is nil if it wants nothing. It returns the kinds
// that the rule may write or have written.
func (r *ruleState) watch(compiled *rule.Rule, served *kube.Kinds, inventory []v1beta1.GeneratedKind) []v1beta1.GeneratedKind {
	c, k, namespace := r.controller, r.kinds, r.key.Namespace
	if r.planner.rule != compiled {
		k, r.planner = nil, newPlanner(compiled, c.settings.SystemNamespace)
	}
	if k == nil || k.served != served {
		k, r.planner.upToDate = kindsOf(compiled, served), false
	}
	if namespace == c.settings.SystemNamespace {
		namespace = ""
	}
	inventory = withKinds(inventory, k.written...)
	sources := k.sources(inventory, namespace)
	var lookups []cluster.Source
	if compiled != nil {
		lookups = cluster.LookupSources(compiled, served)
	}
	if compiled != nil && compiled.FactsIn(v1beta1.AllNamespaces).ReadsRef(eval.Node) {
		lookups = append(lookups, c.cluster.Nodes.Source)
	}
	byRole := map[bool][]cluster.Source{}
	for key, source := range sources {
		byRole[key.targets] = append(byRole[key.targets], source)
	}
	r.watchers.lookups.Watch(lookups...)
	r.watchers.targets.Watch(byRole[true]...)
	r.watchers.generated.Watch(byRole[false]...)
	caches := map[cacheKey]*cluster.Cache{}
	for key, source := range sources {
		caches[key] = c.cluster.Cache(source)
	}
	r.planner.upToDate = r.planner.upToDate && maps.Equal(caches, r.caches)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.caches, r.kinds = caches, k
	return inventory
}

// cacheProblem returns why some cache cannot be read. If that is only because it has just started, the condition is zero.
func (r *ruleState) cacheProblem() (condition registration.Condition, found bool) {
	byKind := func(a, b cacheKey) int { return cmp.Compare(a.kind.String(), b.kind.String()) }
	for _, key := range slices.SortedFunc(maps.Keys(r.caches), byKind) {
		c := r.caches[key]
		err := c.Err()
		found = found || err != nil
		switch message := fmt.Sprintf("The rule cannot run: %v.", err); {
		case err != nil && c.Forbidden():
			grant := cluster.Grant("read", c.Resource.GroupResource(), "list", "watch")
			if r.caches[cacheKey{key.kind, false}] != nil {
				grant = cluster.Grant("generate", c.Resource.GroupResource(), "get", "list", "watch", "create", "patch", "delete")
			}
			return registration.Condition{Reason: v1beta1.ReasonGenerateForbidden, Message: message + " " + grant}, true
		case err != nil && !c.Loading():
			condition = registration.Condition{Reason: v1beta1.ReasonProgressing, Message: message}
		}
	}
	return condition, found
}
