package engine

import (
	"math"
	"slices"
	"strconv"

	"dragnet/core/doc"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/funcs"
	"dragnet/core/rule"
)

// An expression on the whole object, such as $.spec.replicas > 3, says only whether there is a violation. This file finds out
// whether a change makes it worse, by trying the rule on variations of the object. That works for selects and CEL alike.

const (
	// maxVariations bounds the tries for one rule. An ordinary update of a workload takes some 20.
	maxVariations = 200
	// numberFactor is the step by which a number is moved towards where the rule may let it pass, and maxNumber where that ends.
	numberFactor, maxNumber = 3, 1e12
)

// growthCheck compares two versions of an object that both break a rule.
type growthCheck struct {
	*evaluation
	// attempt has a budget of its own, so that running out of it cannot refuse the request.
	attempt attempt
	// reads holds the paths that the rule reads in the object.
	reads      [][]string
	variations int
}

// placer returns the whole object with another value in the place that is being compared.
type placer func(*doc.Value) *doc.Value

// hasGrown reports whether current breaks the rule in a way that stored does not. The items of forEach tell that themselves.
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
	current = current.Without("status").WithPath([]string{"metadata", "generation"}, nil)
	return g.grew(nil, stored, current, func(whole *doc.Value) *doc.Value { return whole })
}

// judge returns neither if the rule fails on a variation.
func (g *growthCheck) judge(object *doc.Value) (breaks, passes bool) {
	g.variations++
	if g.variations > maxVariations {
		return false, false
	}
	g.env.Context.Object = object
	err := g.within(&g.attempt, func() { breaks = len(g.attempt.rule.Find(&g.env).All()) > 0 })
	g.attempt.budget.Resume()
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

// grew compares the values at a path. That leaves out the indices of lists, as the paths that a rule reads end at a list.
func (g *growthCheck) grew(path []string, was, now *doc.Value, place placer) bool {
	switch {
	case g.variations > maxVariations || doc.Equal(was, now):
		return false
	case now.Kind() == doc.Object:
		return g.mapGrew(path, was, now, place)
	case now.Kind() == doc.List:
		return g.listGrew(path, was, now, place)
	}
	return g.numberGrew(was, now, place)
}

// mapGrew also finds a second cause: taking away the old one would mend the stored object, and not the new one.
func (g *growthCheck) mapGrew(path []string, was, now *doc.Value, place placer) bool {
	for i := 0; i < now.Len() && g.variations <= maxVariations; i++ {
		m := now.Members()[i]
		below := append(slices.Clip(path), m.Key)
		switch before := was.Get(m.Key); {
		case !g.isRead(below):
		case !doc.Equal(before, m.Value):
			if g.grew(below, before, m.Value, func(v *doc.Value) *doc.Value { return place(now.With(m.Key, v)) }) {
				return true
			}
		case g.passes(place(was.Without(m.Key))) && g.breaks(place(now.Without(m.Key))):
			return true
		}
	}
	return false
}

// listGrew tries each new or changed item on its own, and then whether it is the number of items that counts.
func (g *growthCheck) listGrew(path []string, was, now *doc.Value, place placer) bool {
	alone := func(item *doc.Value) *doc.Value {
		if item == nil {
			return place(doc.NewList())
		}
		return place(doc.NewList(item))
	}
	for i := 0; i < now.Len() && i < maxVariations; i++ {
		item := now.At(i)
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
	blank := doc.NewObject()
	return now.Len() > was.Len() && g.passes(alone(blank)) && g.breaks(place(doc.NewList(slices.Repeat([]*doc.Value{blank}, now.Len())...)))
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
