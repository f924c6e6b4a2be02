package engine

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"dragnet/core/doc"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/funcs"
	"dragnet/core/rule"
)

// An expression on the whole object, such as $.spec.replicas > 3, says only whether there is a violation. This file finds out
// whether a change makes it worse, by trying the rule on variations of the object. That works for selects and CEL alike.

const (
	// variationSteps is charged for each try, besides the rule's own work. An ordinary update of a workload takes some 30 tries.
	variationSteps = 200
	// stepsPerCopiedKey is charged for the maps that a variation copies.
	stepsPerCopiedKey = 5
	// numberFactor is the step by which a number is moved towards where the rule may let it pass, and maxNumber where that ends.
	numberFactor, maxNumber = 3, 1e12
)

// growthCheck compares two versions of an object that both break a rule.
type growthCheck struct {
	*evaluation
	// attempt has a budget of its own, which bounds the whole comparison.
	attempt attempt
	// reads holds the paths that the rule reads in the object.
	reads [][]string
	// gaveUp says that the budget or the time has run out.
	gaveUp bool
}

// placer returns the whole object with another value in the place that is being compared.
type placer func(*doc.Value) *doc.Value

// hasGrown reports whether current breaks the rule in a way that stored does not. The items of forEach tell that themselves.
// A change that is too large to compare counts as growth.
func (e *evaluation) hasGrown(r *rule.Rule, stored, current *doc.Value) bool {
	if r.ForEach != nil {
		return false
	}
	g := growthCheck{evaluation: e, attempt: e.beginCharged(r)}
	for _, keys := range r.Facts.Reads {
		if path, inObject := eval.PathInObject(current, keys); inObject {
			g.reads = append(g.reads, path)
		}
	}
	defer func(object *doc.Value) { e.env.Context.Object = object }(e.env.Context.Object)
	stored, current = withoutServerFields(stored), withoutServerFields(current)
	grew := g.grew(nil, stored, current, func(whole *doc.Value) *doc.Value { return whole })
	if g.gaveUp {
		e.warn(r, "cannot tell whether so large a change makes the old violation worse")
	}
	return grew || g.gaveUp
}

func withoutServerFields(object *doc.Value) *doc.Value {
	return object.Without("status").WithPath([]string{"metadata", "generation"}, nil).WithPath([]string{"metadata", "resourceVersion"}, nil)
}

// spend reports whether the comparison may go on.
func (g *growthCheck) spend(steps int) bool {
	g.gaveUp = g.gaveUp || !g.attempt.budget.Spend(steps)
	return !g.gaveUp
}

// judge returns neither if the rule fails on a variation.
func (g *growthCheck) judge(object *doc.Value) (breaks, passes bool) {
	if !g.spend(variationSteps) {
		return false, false
	}
	g.env.Context.Object = object
	err := g.within(&g.attempt, func() { breaks = len(g.attempt.rule.Find(&g.env).All()) > 0 })
	g.attempt.budget.Resume()
	g.gaveUp = errors.Is(err, budget.ErrSteps) || errors.Is(err, errLate) || errors.Is(err, errNamespaceSteps) || errors.Is(err, errBusy)
	return err == nil && breaks, err == nil && !breaks
}

func (g *growthCheck) breaks(object *doc.Value) bool {
	breaks, _ := g.judge(object)
	return breaks
}

func (g *growthCheck) passes(object *doc.Value) bool {
	_, passes := g.judge(object)
	return passes
}

func (g *growthCheck) isRead(path []string) bool {
	return slices.ContainsFunc(g.reads, func(read []string) bool { return doc.Overlap(read, path) })
}

// differs reports whether the rule reads anything at or below a path that is not the same in both values.
func (g *growthCheck) differs(path []string, was, now *doc.Value) bool {
	return slices.ContainsFunc(g.reads, func(read []string) bool {
		rest := read[min(len(path), len(read)):]
		return doc.Overlap(read, path) && !doc.Equal(was.Get(rest...), now.Get(rest...))
	})
}

// grew compares the values at a path. That leaves out the indices of lists, as the paths that a rule reads end at a list.
func (g *growthCheck) grew(path []string, was, now *doc.Value, place placer) bool {
	switch {
	case !g.spend(now.Len()) || !g.differs(path, was, now):
		return false
	case now.Kind() == doc.Object:
		return g.sizeGrew(was, now, place) || g.mapGrew(path, was, now, place)
	case now.Kind() == doc.List:
		return g.sizeGrew(was, now, place) || g.listGrew(path, was, now, place)
	case now.Kind() == doc.String && g.sizeGrew(was, now, place):
		return true
	}
	return g.numberGrew(was, now, place)
}

// mapGrew looks for growth under each key, and for a second cause: taking the old one away would mend the stored object,
// and not the new one. Where no one key is the old cause, it tries each new or changed key on its own.
func (g *growthCheck) mapGrew(path []string, was, now *doc.Value, place placer) bool {
	with := func(object *doc.Value, key string, v *doc.Value) *doc.Value {
		g.spend(stepsPerCopiedKey * object.Len())
		return place(object.With(key, v))
	}
	hasOneCause, breaksAlone := false, false
	for _, m := range now.Members() {
		before, below := was.Get(m.Key), append(slices.Clip(path), m.Key)
		if g.gaveUp || !g.isRead(below) {
			continue
		}
		isCause := before != nil && g.passes(with(was, m.Key, nil))
		if isCause && g.breaks(with(now, m.Key, nil)) {
			return true
		}
		hasOneCause = hasOneCause || isCause
		if !g.differs(below, before, m.Value) {
			continue
		}
		if g.grew(below, before, m.Value, func(v *doc.Value) *doc.Value { return with(now, m.Key, v) }) {
			return true
		}
		breaksAlone = breaksAlone || g.breaks(with(doc.NewObject(), m.Key, m.Value)) && g.passes(with(doc.NewObject(), m.Key, before))
	}
	return breaksAlone && !hasOneCause
}

// listGrew tries each new or changed item on its own.
func (g *growthCheck) listGrew(path []string, was, now *doc.Value, place placer) bool {
	alone := func(item *doc.Value) *doc.Value {
		if item == nil {
			return place(doc.NewList())
		}
		return place(doc.NewList(item))
	}
	for i, m := range now.Members() {
		item := m.Value
		if doc.Equal(was.At(i), item) || !g.spend(was.Len()) {
			continue
		}
		before := sameItem(was, item)
		if before == nil && was.Len() == now.Len() && item.Get("name") == nil {
			before = was.At(i)
		}
		if doc.Equal(before, item) || !g.breaks(alone(item)) {
			continue
		}
		if g.passes(alone(before)) || before != nil && g.grew(path, before, item, alone) {
			return true
		}
	}
	return false
}

// sizeGrew reports whether a map, list or text has become longer, and it is the length that breaks the rule.
func (g *growthCheck) sizeGrew(was, now *doc.Value, place placer) bool {
	size := func(v *doc.Value) int { return v.Len() + len(v.Text()) }
	return size(now) > size(was) && g.passes(place(filler(now.Kind(), 1))) && g.breaks(place(filler(now.Kind(), size(now))))
}

// filler returns a map, a list or a text of that length, whose content means nothing.
func filler(kind doc.Kind, length int) *doc.Value {
	switch kind {
	case doc.List:
		return doc.NewList(slices.Repeat([]*doc.Value{doc.NewObject()}, length)...)
	case doc.Object:
		members := make([]doc.Member, length)
		for i := range members {
			members[i] = doc.Member{Key: strconv.Itoa(i), Value: doc.NewString("")}
		}
		return doc.NewObject(members...)
	}
	return doc.NewString(strings.Repeat("x", length))
}

// numberGrew reports whether the rule would let some value pass on the side from which a number has moved away.
func (g *growthCheck) numberGrew(was, now *doc.Value, place placer) bool {
	from, wasNumber := funcs.Number(was).Float()
	to, isNumber := funcs.Number(now).Float()
	if !wasNumber || !isNumber || from == to {
		return false
	}
	for tried := from; tried > 0 && to > from || tried < maxNumber && to < from; {
		if to > from {
			tried = math.Floor(min(tried, maxNumber) / numberFactor)
		} else {
			tried = math.Floor(max(tried, 0)*numberFactor) + 1
		}
		value := doc.NewInt(int64(tried))
		if now.Kind() == doc.String {
			value = doc.NewString(strconv.FormatInt(int64(tried), 10))
		}
		if g.passes(place(value)) {
			return true
		}
	}
	return false
}
