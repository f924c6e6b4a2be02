package convert

import (
	"slices"
	"strings"

	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
)

// This file has the leaves of a pattern, such as "!*:latest" or ">0 & <10".

// term is one comparison of a leaf.
type term struct {
	// operator is "", "!", or that of an ordering.
	operator string
	operand  value
	// bounds is a match of rangeSyntax, or nil.
	bounds []string
}

// terms returns the alternatives of a leaf, each with the terms that must all hold.
func (t translator) terms(pattern node) (alternatives [][]term) {
	var text strings.Builder
	t.inner = nil
	for _, part := range t.parts(pattern.text()) {
		switch {
		case part.constant.IsContainer() || part.constant == nil && (part.kind == doc.List || part.kind == doc.Object):
			pattern.refuse("a variable that gives a part of the pattern is not converted")
		case part.constant != nil:
			text.WriteString(joinedText([]value{part}).constant.Text())
		case part.fromLookup:
			pattern.refuse("a pattern from a lookup is not converted, as it may hold operators")
		default:
			t.inner = append(t.inner, part)
			text.WriteString(markOf(len(t.inner) - 1))
		}
	}
	for alternative := range strings.SplitSeq(text.String(), "|") {
		var all []term
		for written := range strings.SplitSeq(alternative, "&") {
			all = append(all, t.term(strings.Trim(written, " ")))
		}
		alternatives = append(alternatives, all)
	}
	return alternatives
}

func (t translator) term(text string) (parsed term) {
	for _, operator := range []string{">=", "<=", ">", "<", "!"} {
		if rest, found := strings.CutPrefix(text, operator); found && len(text) > 1 {
			parsed.operator, text = operator, strings.TrimSpace(rest)
			break
		}
	}
	parts := t.split(text)
	parsed.operand = joinedText(parts)
	if len(parts) == 1 {
		parsed.operand = parts[0]
	}
	if parsed.operator == "" {
		parsed.bounds = rangeSyntax.FindStringSubmatch(text)
	}
	if constant := parsed.operand.constant; constant != nil && amountFunctions[parsed.operator] != "" && !isAmount(constant.Text()) {
		t.at.refuse("%q is no number, quantity or duration", constant.Text())
	}
	return parsed
}

// isGlob reports whether the term compares text with a constant.
func (m term) isGlob() bool {
	return m.bounds == nil && m.operand.constant != nil && !isAmount(m.operand.constant.Text())
}

// holds tests a scalar that is present.
func (m term) holds(v value) cel.Expr {
	text := m.operand.constant.Text()
	var equal cel.Expr
	switch {
	case m.bounds != nil:
		return inRange(v, m.bounds)
	case amountFunctions[m.operator] != "":
		return compareAmounts(v, m.operator, m.operand)
	case m.isGlob():
		equal = matchesAnyGlob(v, text)
	case m.operand.constant != nil || v.kind == doc.Number:
		equal = compareAmounts(v, "==", m.operand)
	case v.kind == doc.String && m.operand.plain && m.operand.kind == doc.String:
		equal = isEqual(v, m.operand)
	default:
		equal = cel.Or(cel.Call("matchesGlob", v.get, m.operand.orNull()), cel.Call("sameAmount", v.get, m.operand.orNull()))
	}
	if m.operator == "!" {
		return cel.Not(equal)
	}
	return equal
}

// matchesAnyGlob tests a scalar by its text.
func matchesAnyGlob(v value, globs ...string) cel.Expr {
	isWord := func(glob string) bool { return glob == "true" || glob == "false" }
	switch {
	case slices.Contains(globs, "*") || slices.Contains(globs, "?*") && (v.nonEmpty || v.kind == doc.Bool || v.kind == doc.Number):
		return cel.True
	case v.kind == doc.Bool && len(globs) == 1 && isWord(globs[0]):
		return isEqual(v, constant(doc.NewBool(globs[0] == "true")))
	case v.kind == doc.String || len(globs) == 1 && globs[0] == "?*" || !slices.ContainsFunc(globs, isWord) && v.kind == doc.Absent:
		return matchesGlobs(v.get, globs...)
	}
	return cel.Call("matchesGlob", v.get, oneOrTexts(globs))
}

// globsOf returns the globs of a leaf that is no more than a choice among them.
func globsOf(alternatives [][]term) (globs []string) {
	for _, all := range alternatives {
		if len(all) > 1 || !all[0].isGlob() || all[0].operator != "" {
			return nil
		}
		globs = append(globs, all[0].operand.constant.Text())
	}
	return globs
}

// scalarTest returns a test of a scalar that is present.
func (t translator) scalarTest(pattern node) func(v value) cel.Expr {
	switch pattern.value.Kind() {
	case doc.Bool:
		return func(v value) cel.Expr { return isEqual(v, constant(pattern.value)) }
	case doc.Number:
		return func(v value) cel.Expr { return compareAmounts(v, "==", constant(pattern.value)) }
	case doc.Null:
		return func(v value) cel.Expr { return cel.Compare(cel.Call("dyn", v.get), "in", cel.Name(`[false, 0, ""]`)) }
	}
	alternatives := t.terms(pattern)
	return func(v value) cel.Expr {
		if globs := globsOf(alternatives); globs != nil {
			return matchesAnyGlob(v, globs...)
		}
		var some []cel.Expr
		for _, all := range alternatives {
			each := mapped(all, func(m term) cel.Expr { return m.holds(v) })
			some = append(some, cel.And(each...))
		}
		return cel.Or(some...)
	}
}

// acceptsMissing reports whether a leaf passes a field that is missing. Kyverno compares that with an amount as zero.
func (t translator) acceptsMissing(pattern node) bool {
	if pattern.value.Kind() != doc.String {
		return !pattern.isSet()
	}
	return slices.ContainsFunc(t.terms(pattern), func(all []term) bool {
		return every(all, func(m term) bool { return !m.isGlob() && folded(m.holds(constant(doc.NewInt(0)))).Is(cel.True) })
	})
}

// checkScalar holds a scalar to a leaf, and a list item by item.
func (t translator) checkScalar(v value, pattern node, ifMissing verdict) verdict {
	if pattern.value.Text() == "*" && ifMissing.is(fails) {
		return failsIf(cel.Not(v.present()))
	}
	test := t.scalarTest(pattern)
	switch {
	case v.kind == doc.Object:
		return fails.orIfMissing(v, fails, ifMissing)
	case v.isScalar():
		return checkWithDefault(v, pattern, test, ifMissing)
	}
	_, name := t.bind(v)
	item := v.itemAt(cel.Name(name))
	if v.kind == doc.List {
		return eachFails(v, name, failsIf(cel.Not(test(item)))).orIfMissing(v, passes, ifMissing)
	}
	// The field of a custom resource may be either.
	return checkWithDefault(v, pattern, func(v value) cel.Expr {
		if pattern.value.Kind() != doc.String {
			return cel.List(v.get).Method("flatten").All(name, test(value{get: item.get, scalar: true}))
		}
		alternatives := t.terms(pattern)
		first := alternatives[0][0]
		switch globs := globsOf(alternatives); {
		case globs != nil:
			return cel.Call("allMatchGlob", v.get, oneOrTexts(globs))
		case len(alternatives) == 1 && len(alternatives[0]) == 1 && first.isGlob():
			return cel.Not(cel.Call("matchesGlob", v.get, first.operand.get))
		}
		return cel.List(v.get).Method("flatten").All(name, test(value{get: item.get, scalar: true}))
	}, ifMissing)
}

// checkWithDefault looks for a constant that fares as a missing value must, since orValue is shorter than a test for presence.
func checkWithDefault(v value, pattern node, test func(value) cel.Expr, ifMissing verdict) verdict {
	candidates := map[doc.Kind][]*doc.Value{doc.Bool: {doc.NewBool(false), doc.NewBool(true)}, doc.Number: {doc.NewInt(0)}}[v.kind]
	if candidates == nil {
		candidates = []*doc.Value{doc.NewString("")}
	}
	for _, candidate := range candidates {
		stand := v.at(cel.Literal(candidate))
		if !v.optional.IsZero() && !hasVariable(pattern.value.Text()) && folded(cel.Not(test(stand))).Is(ifMissing.fail) {
			return failsIf(cel.Not(test(v.at(v.or(stand.get)))))
		}
	}
	unknown := verdict{fail: cel.Null, skip: cel.False}
	return failsIf(cel.Not(test(v.assumed()))).orIfMissing(v, unknown, ifMissing)
}
