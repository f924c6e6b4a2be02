package convert

import (
	"regexp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
	"dragnet/core/kube"
)

// A block is an entry of any or all in a match or an exclude, or one of those without such a list. All of its fields must hold.

const blockFields = "resources subjects roles clusterRoles"

func blocksOf(match node) []node {
	match.only("any all " + blockFields)
	listed := slices.Concat(match.get("any").items(), match.get("all").items())
	direct := match.withValue(match.value.Without("any").Without("all"))
	switch {
	case !match.isSet(), listed == nil && direct.isBlank():
		return nil
	case listed == nil:
		listed = []node{direct}
	case !direct.isBlank() || !match.get("any").isEmpty() && !match.get("all").isEmpty():
		match.refuse("must have only one of any, all and resources")
	}
	for _, block := range listed {
		block.only(blockFields).get("resources").only("kinds name names namespaces annotations selector namespaceSelector operations")
	}
	return listed
}

// isBlank reports whether a map has only empty fields. A cluster gives every rule an empty resources.
func (n node) isBlank() bool {
	return every(n.keys(), func(key string) bool { return n.get(key).isEmpty() })
}

var versionSyntax = regexp.MustCompile(`^(\*|v\d+((alpha|beta)\d+)?)$`)

// kindFilters reads the kinds of a block: [[GROUP/]VERSION/]KIND[/SUBRESOURCE].
func (n node) kindFilters() (filters []kindFilter) {
	for _, item := range n.get("resources", "kinds").items() {
		parts := strings.Split(item.required().text(), "/")
		last := parts[len(parts)-1]
		parts = append(parts[:len(parts)-1], strings.Split(last, ".")...)
		f := kindFilter{group: "*", version: "*"}
		if len(parts) > 2 && versionSyntax.MatchString(parts[1]) && (len(parts) == 4 || !versionSyntax.MatchString(parts[0]) || parts[0] == "*") {
			f.group, parts = parts[0], parts[1:]
		}
		if len(parts) > 1 && versionSyntax.MatchString(parts[0]) && (f.group != "*" || parts[1] != strings.ToLower(parts[1]) || parts[0] != "*") {
			f.version, parts = parts[0], parts[1:]
		}
		if len(parts) > 2 || parts[0] == "" || parts[0] == strings.ToLower(parts[0]) && !hasWildcard(parts[0]) {
			item.refuse("the kind %q is not understood", item.text())
		}
		f.kind, f.subresource = parts[0], strings.Join(parts[1:], "")
		filters = append(filters, f)
	}
	return filters
}

// matcher translates the blocks of one rule or exception.
type matcher struct {
	*conversion
	d *draft
	// kinds is what the rule covers, as its blocks name it.
	kinds []kindFilter
}

// newMatcher gives the draft the kinds and operations of a match.
func (c *conversion) newMatcher(d *draft, match node, controllers []kube.API) matcher {
	m := matcher{conversion: c, d: d}
	var operations []v1beta1.Operation
	for _, block := range blocksOf(match) {
		kinds, named := block.kindFilters(), block.get("resources", "operations").operations()
		if kinds == nil && match.get("all").isEmpty() {
			kinds = []kindFilter{{group: "*", version: "*", kind: "*"}}
		}
		if named == nil {
			named = allOperations
		}
		m.kinds, operations = distinct(append(m.kinds, kinds...)), append(operations, named...)
	}
	if m.kinds == nil {
		match.refuse("it names no kind")
	}
	filters := m.kinds
	if slices.ContainsFunc(m.kinds, kindFilter.isPod) && controllers != nil {
		if len(m.kinds) > 1 {
			match.refuse("Pods beside other kinds are converted only with the annotation pod-policies.kyverno.io/autogen-controllers: none")
		}
		d.derived, filters = true, []kindFilter{{group: "*", version: "*", kind: "Pod"}}
		for _, api := range controllers {
			filters = append(filters, kindFilter{group: "*", version: "*", kind: api.Kind.Kind})
		}
	}
	c.coverKinds(d, filters)
	if d.derived { // other groups have kinds of these names, with no pod template there
		d.Match = nil
		for _, api := range d.targets.apis {
			d.Resources = append(d.Resources, api.Name)
		}
	}
	d.setOperations(operations)
	return m
}

func (r kyvernoRule) coverMatch(controllers []kube.API) matcher {
	for _, block := range blocksOf(r.rule.get("exclude")) {
		if kinds := block.kindFilters(); kinds != nil && !slices.ContainsFunc(kinds, kindFilter.isPod) {
			controllers = nil
		}
	}
	return r.newMatcher(r.d, r.rule.get("match").required(), controllers)
}

func (r kyvernoRule) applyMatch(m matcher) {
	m.match(r.rule.get("match"))
	exclude := r.rule.get("exclude")
	for _, block := range blocksOf(exclude) {
		namesNothing := block.get("resources").isBlank() && block.withValue(block.value.Without("resources")).isBlank()
		if namesNothing && (!block.isBlank() || !exclude.get("all").isEmpty()) {
			block.refuse("an exclusion whose fields are all empty is not converted, as it could mean nothing or everything: remove it")
		}
	}
	if !exclude.get("all").isEmpty() {
		m.d.require(cel.Not(cel.And(mapped(blocksOf(exclude), m.test)...)))
		return
	}
	for _, block := range blocksOf(exclude) {
		namespaces := block.get("resources", "namespaces")
		others := oppositeOf(exactNamespaceSelector(block))
		asksOnly := func(key string) bool { return m.test(withoutResourcesField(block, key)).Is(cel.True) }
		switch {
		case block.isBlank():
		case !namespaces.isEmpty() && asksOnly("namespaces"):
			m.d.excludeNamespaces(namespaces.texts())
		case m.d.canScopeBy(others) && asksOnly("namespaceSelector"):
			m.d.addNamespaceSelector(others)
		default:
			m.d.require(cel.Not(m.test(block)))
		}
	}
}

// match adds criteria for the blocks. What all requests must have goes into the rule's scope and selects, which are indexed.
func (m matcher) match(match node) {
	blocks := blocksOf(match)
	if len(blocks) > 1 && match.get("all").isEmpty() {
		rest := mapped(blocks, func(block node) node { return withoutResourcesField(block, "kinds") })
		if slices.ContainsFunc(rest, func(n node) bool { return !doc.Equal(n.value, rest[0].value) }) {
			m.d.require(cel.Or(mapped(blocks, m.test)...))
			return
		}
		blocks = rest[:1]
	}
	for _, block := range blocks {
		m.d.require(m.test(m.takeIntoScope(block)))
	}
}

func withoutResourcesField(block node, keys ...string) node {
	return block.withValue(block.value.WithPath(append([]string{"resources"}, keys...), nil))
}

// takeIntoScope returns the block without the fields that it has applied.
func (m matcher) takeIntoScope(block node) node {
	d, resources := m.d, block.get("resources")
	take := func(keys ...string) { block = withoutResourcesField(block, keys...) }
	if globs := resources.get("namespaces").texts(); globs != nil && d.targets.isNamespace().Is(cel.False) &&
		d.namespace == "" && d.TargetNamespaceRegex == everywhere {
		d.TargetNamespaceRegex = regexOf(globs)
		take("namespaces")
	}
	if selector := exactNamespaceSelector(block); d.canScopeBy(selector) {
		d.addNamespaceSelector(selector)
		take("namespaceSelector")
	}
	if slices.ContainsFunc(m.kinds, func(f kindFilter) bool { return f.subresource != "" }) {
		resources.without("selector", "labels are not converted for a subresource")
		resources.without("annotations", "annotations are not converted for a subresource")
		return block
	}
	if names := resources.get("names").texts(); names != nil && !slices.ContainsFunc(names, hasWildcard) {
		d.Match = append(d.Match, criterionOn("$.metadata.name", names...))
		take("names")
	}
	labels := resources.get("selector", "matchLabels")
	for _, key := range labels.keys() {
		if glob := labels.get(key).text(); !hasWildcard(key) {
			d.Match = append(d.Match, criterionOn(selectKey("$.metadata.labels", key), glob))
			take("selector", "matchLabels", key)
		}
	}
	return block
}

// exactNamespaceSelector returns that of a block, or nil if it has none or one with globs.
func exactNamespaceSelector(block node) *metav1.LabelSelector {
	selector := block.get("resources", "namespaceSelector")
	if !selector.isSet() || hasWildcard(string(selector.value.JSON())) {
		return nil
	}
	return selector.labelSelector()
}

// canScopeBy reports whether the rule's namespaceSelector, which takes in no cluster-scoped object, does as Kyverno's would.
func (d *draft) canScopeBy(s *metav1.LabelSelector) bool {
	return s != nil && d.namespace == "" && (d.targets.allNamespaced() || needsALabel(s) && d.targets.isNamespace().Is(cel.False))
}

// test translates a block.
func (m matcher) test(block node) cel.Expr {
	d, resources := m.d, block.get("resources")
	tests := []cel.Expr{m.userTest(block)}
	kinds := block.kindFilters()
	if kinds != nil && slices.ContainsFunc(m.kinds, func(covered kindFilter) bool {
		return !slices.ContainsFunc(kinds, func(f kindFilter) bool { return f.covers(covered) || d.derived && f.isPod() })
	}) {
		tests = append(tests, m.kindTest(kinds))
	}
	for _, covered := range m.kinds {
		hasOwnersKind := covered.subresource == "status" || covered.subresource == "resize"
		namesOwner := slices.ContainsFunc(kinds, func(f kindFilter) bool { return f.subresource == "" && globMatches(f.kind, covered.kind) })
		if hasOwnersKind && namesOwner && !slices.ContainsFunc(kinds, func(f kindFilter) bool { return f.covers(covered) }) {
			tests = append(tests, cel.Not(m.kindTest([]kindFilter{covered})))
		}
	}
	if operations := resources.get("operations").operations(); operations != nil {
		tests = append(tests, d.operationTest(operations))
	}
	if name := resources.get("name").text(); name != "" {
		tests = append(tests, matchesGlobs(d.objectName(name), name))
	}
	if names := resources.get("names").texts(); names != nil {
		tests = append(tests, matchesGlobs(d.objectName(names...), names...))
	}
	if namespaces := resources.get("namespaces").texts(); namespaces != nil {
		tests = append(tests, matchesGlobs(d.targets.namespaceName(), namespaces...))
	}
	tests = append(tests, hasEntries(resources.get("annotations"), metadataOf(d.object(), "annotations")),
		globSelects(resources.get("selector"), metadataOf(d.object(), "labels")))
	if selector := resources.get("namespaceSelector"); !selector.isEmpty() {
		if !d.targets.isNamespace().Is(cel.False) {
			selector.refuse("it is not converted for a rule that covers Namespaces themselves, as Kyverno's releases differ on that")
		}
		tests = append(tests, globSelects(selector, metadataOf(namespaceObject, "labels")))
	}
	return cel.And(tests...)
}
