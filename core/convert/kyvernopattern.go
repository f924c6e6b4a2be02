package convert

import (
	"regexp"
	"slices"
	"strings"

	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
	"dragnet/core/lang/eval"
)

// verdict is how a value fares against a pattern. It passes unless it fails or, for a conditional anchor, is skipped.
// The two never hold together.
type verdict struct {
	fail, skip cel.Expr
	// loop is set if to fail is for any item of a list to.
	loop *loop
}

// loop is a test of each result of a select, which it knows by a name.
type loop struct {
	each, name string
	test       cel.Expr
	// list is the list of those results.
	list value
}

var (
	passes  = verdict{fail: cel.False, skip: cel.False}
	fails   = verdict{fail: cel.True, skip: cel.False}
	skipped = verdict{fail: cel.False, skip: cel.True}
)

func failsIf(test cel.Expr) verdict { return verdict{fail: test, skip: cel.False} }

func (v verdict) is(other verdict) bool { return v.fail.Is(other.fail) && v.skip.Is(other.skip) }

func (v verdict) passed() cel.Expr { return cel.And(cel.Not(v.fail), cel.Not(v.skip)) }

// then returns the verdict of the first that does not pass.
func (v verdict) then(next verdict) verdict {
	both := verdict{fail: cel.Or(v.fail, cel.And(cel.Not(v.skip), next.fail)), skip: cel.Or(v.skip, cel.And(cel.Not(v.fail), next.skip))}
	if both.fail.Is(v.fail) {
		both.loop = v.loop
	} else if both.fail.Is(next.fail) {
		both.loop = next.loop
	}
	return both
}

// orIfMissing returns v, with the constant verdict wanted if the value is missing. natural is what v gives then anyway.
func (v verdict) orIfMissing(subject value, natural, wanted verdict) verdict {
	present := subject.present()
	if present.Is(cel.True) || natural.is(wanted) {
		return v
	}
	adjust := func(test, natural, wanted cel.Expr) cel.Expr {
		switch {
		case natural.Is(wanted):
			return test
		case wanted.Is(cel.True):
			return cel.Or(cel.Not(present), test)
		}
		return cel.And(present, test)
	}
	return verdict{fail: adjust(v.fail, natural.fail, wanted.fail), skip: adjust(v.skip, natural.skip, wanted.skip)}
}

// The anchors, by the sign before their parenthesis.
const (
	noAnchor          = "none"
	conditionalAnchor = ""
	globalAnchor      = "<"
	equalityAnchor    = "="
	negationAnchor    = "X"
	existenceAnchor   = "^"
	addAnchor         = "+"
)

var anchorSyntax = regexp.MustCompile(`^([<=X^+]?)\((.+)\)$`)

func anchorOf(key string) (anchor, name string) {
	if found := anchorSyntax.FindStringSubmatch(strings.TrimSpace(key)); found != nil {
		return found[1], found[2]
	}
	return noAnchor, key
}

// hasAnchor reports whether a pattern has, at any depth, an anchor that passes the test.
func hasAnchor(pattern *doc.Value, test func(anchor string) bool) bool {
	return slices.ContainsFunc(pattern.Members(), func(m doc.Member) bool {
		anchor, _ := anchorOf(m.Key)
		return anchor != noAnchor && test(anchor) || hasAnchor(m.Value, test)
	})
}

func anyAnchor(string) bool { return true }

// check returns the verdict of a pattern on a value, and the constant verdict ifMissing if there is none.
func (t translator) check(v value, pattern node, ifMissing verdict) verdict {
	t = t.in(pattern)
	var result verdict
	switch pattern.value.Kind() {
	case doc.Object:
		var natural verdict
		result, natural = t.checkMap(v, pattern)
		result = result.orIfMissing(v, natural, ifMissing)
	case doc.List:
		result = t.checkList(v, pattern, ifMissing)
	default:
		result = t.checkScalar(v, pattern, ifMissing)
	}
	if len(result.fail.String())+len(result.skip.String()) > 4*maxExpression {
		pattern.refuse("the pattern is too complex")
	}
	return result
}

// checkMap also returns the constant that its verdict is for a value which is missing.
func (t translator) checkMap(v value, pattern node) (result, ifMissing verdict) {
	if v.kind == doc.List || v.isScalar() {
		pattern.refuse("the pattern is a map, and the field is none")
	}
	var anchors, first, last, anchorsIfMissing, othersIfMissing []verdict
	hasCondition := false
	for _, key := range slices.Sorted(slices.Values(pattern.keys())) {
		anchor, _ := anchorOf(key)
		member, missing := t.checkMember(v, pattern, key)
		switch {
		case anchor != noAnchor && anchor != globalAnchor:
			hasCondition = hasCondition || anchor == conditionalAnchor && !member.skip.Is(cel.False)
			anchors, anchorsIfMissing = append(anchors, member), append(anchorsIfMissing, missing)
		case anchor == globalAnchor || hasAnchor(pattern.get(key).value, anyAnchor):
			first, othersIfMissing = slices.Insert(first, 0, member), append(othersIfMissing, missing)
		default:
			last, othersIfMissing = append(last, member), append(othersIfMissing, missing)
		}
	}
	if hasCondition && len(anchors) > 1 {
		pattern.refuse("a conditional anchor beside another anchor is not converted, as Kyverno's releases differ on what that means")
	}
	members := slices.Concat(anchors, first, last)
	if every(members, func(m verdict) bool { return m.skip.Is(cel.False) }) {
		result = inTurn(t.joinContainerLoops(members))
	} else {
		result = together(anchors).then(inTurn(slices.Concat(first, last)))
	}
	return result, together(anchorsIfMissing).then(inTurn(othersIfMissing))
}

func inTurn(verdicts []verdict) verdict {
	result := passes
	for _, v := range verdicts {
		result = result.then(v)
	}
	return result
}

// together fails if any does, and is skipped if all are.
func together(verdicts []verdict) verdict {
	if len(verdicts) <= 1 {
		return inTurn(verdicts)
	}
	result := skipped
	for _, v := range verdicts {
		result = verdict{fail: cel.Or(result.fail, v.fail), skip: cel.And(result.skip, v.skip)}
	}
	return result
}

// joinContainerLoops makes one loop of those that test several lists of containers alike.
func (t translator) joinContainerLoops(members []verdict) []verdict {
	var lists []value
	var joined *loop
	rest := slices.DeleteFunc(slices.Clone(members), func(m verdict) bool {
		if m.loop == nil || !areContainerLists([]string{m.loop.list.key}) || joined != nil && !m.loop.test.Is(joined.test) {
			return false
		}
		joined, lists = new(*m.loop), append(lists, m.loop.list)
		return true
	})
	if len(lists) < 2 {
		return members
	}
	slices.SortFunc(lists, func(a, b value) int {
		return slices.Index(eval.ContainerLists[:], a.key) - slices.Index(eval.ContainerLists[:], b.key)
	})
	joined.list = t.concatenated(lists)
	joined.each, joined.list.key = joined.list.each, ""
	return append(rest, verdict{joined.list.get.Exists(joined.name, joined.test), cel.False, joined})
}

// checkMember returns the verdict on one key of a map, and what that is if the map lacks it.
func (t translator) checkMember(parent value, of node, key string) (result, ifMissing verdict) {
	anchor, name := anchorOf(key)
	pattern := of.get(key)
	t = t.in(pattern)
	keyValue := joinedText(t.parts(name))
	ifMissing = map[string]verdict{noAnchor: fails, conditionalAnchor: skipped}[anchor]
	switch {
	case anchor == addAnchor:
		pattern.refuse("the anchor +() belongs in a mutation")
	case anchor == noAnchor && !pattern.value.IsContainer() && t.acceptsMissing(pattern):
		ifMissing = passes
	case ifMissing.fail.IsZero():
		ifMissing = passes
	}
	if (parent.key == "labels" || parent.key == "annotations") && hasWildcard(keyValue.constant.Text()) {
		return t.checkMatchingKeys(parent, keyValue.constant.Text(), anchor, pattern), ifMissing
	}
	v := t.member(parent, keyValue)
	if anchor == conditionalAnchor && v.kind == doc.Object && pattern.value.Text() == "*" {
		pattern.refuse(`"*" in a condition is not converted for a map, which it never matches in Kyverno: write {}`)
	}
	switch anchor {
	case negationAnchor:
		return failsIf(v.present()), ifMissing
	case existenceAnchor:
		return t.checkExistence(v, pattern), ifMissing
	case conditionalAnchor:
		return verdict{fail: cel.False, skip: cel.Not(t.check(v, pattern, fails).passed())}, ifMissing
	case globalAnchor:
		return verdict{fail: cel.False, skip: cel.Not(t.check(v, pattern, passes).passed())}, ifMissing
	}
	return t.check(v, pattern, ifMissing), ifMissing
}

// checkMatchingKeys is checkMember for a glob among labels or annotations. Kyverno checks any one of the keys that match.
func (t translator) checkMatchingKeys(parent value, glob, anchor string, pattern node) verdict {
	t, name := t.bind(value{key: "keys"})
	all, matches := parent.or(noLabels), matchesGlobs(cel.Name(name), glob)
	exists := all.Exists(name, matches)
	if anchor == negationAnchor {
		return failsIf(exists)
	}
	good := t.check(parent.itemAt(parent.get.Index(cel.Name(name))), pattern, fails).passed()
	bad := all.Exists(name, cel.And(matches, cel.Not(good)))
	switch anchor {
	case noAnchor:
		return failsIf(cel.Or(cel.Not(exists), bad))
	case conditionalAnchor:
		return verdict{fail: cel.False, skip: cel.Not(all.Exists(name, cel.And(matches, good)))}
	case equalityAnchor:
		return failsIf(bad)
	}
	pattern.refuse("this anchor is not converted for a key with a wildcard")
	return verdict{}
}

func (t translator) checkExistence(list value, pattern node) verdict {
	t, name := t.bind(list)
	var missing []cel.Expr
	for _, item := range pattern.required().items() {
		item.expect(doc.Object)
		missing = append(missing, cel.Not(list.get.Exists(name, t.check(list.itemAt(cel.Name(name)), item, fails).passed())))
	}
	return failsIf(cel.And(list.present(), cel.Or(missing...)))
}

// checkList holds every item to the one item of the pattern. It is skipped if all items are.
func (t translator) checkList(list value, pattern node, ifMissing verdict) verdict {
	items := pattern.items()
	if len(items) != 1 || items[0].value.Kind() == doc.List {
		pattern.refuse("a list in a pattern is converted only if it has one item, as Kyverno ignores any other")
	}
	if list.kind != doc.List && (list.kind != doc.Absent || list.scalar) {
		pattern.refuse("the pattern is a list, and the field is none")
	}
	t, name := t.bind(list)
	item := list.itemAt(cel.Name(name))
	item.scalar = item.scalar || !items[0].value.IsContainer()
	return eachFails(list, name, t.check(item, items[0], fails)).orIfMissing(list, passes, ifMissing)
}

func eachFails(list value, name string, item verdict) verdict {
	result := verdict{fail: list.list().Exists(name, item.fail), skip: cel.False}
	if !item.skip.Is(cel.False) {
		hasItems := cel.Or(cel.Bool(list.nonEmpty), cel.Compare(list.list(), "!=", cel.List()))
		result.skip = cel.And(hasItems, list.list().All(name, item.skip))
	}
	result.loop = &loop{list.eachItem(), name, item.fail, list}
	return result
}
