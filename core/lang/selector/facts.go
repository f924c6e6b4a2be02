package selector

import (
	"slices"

	"dragnet/core/lang/eval"
)

// facts is what is known about a select without running it.
type facts struct {
	reads, itemReads, eachReads [][]string
	shared                      bool

	// The rest is set only for a select that is one path. reorders says that its results may be out of document order.
	plain, branches, descends, reorders, endsInFilter bool
	captures                                          int
}

func factsOf(tree expr) facts {
	var f facts
	f.addReads(tree, false)
	f.shared = f.eachReads == nil && !slices.ContainsFunc(f.reads, mayDifferByRule)
	if p, ok := tree.(*path); ok {
		f.plain = p.isPlain()
		f.branches = p.branches
		f.endsInFilter = p.endsInFilter()
		f.descends = p.has(descentStep)
		f.reorders = f.descends || p.has(sliceStep) || p.has(unionStep)
		for _, s := range p.steps {
			if s.kind.captures() {
				f.captures++
			}
		}
	}
	return f
}

// addReads notes the paths in x. inBracket says that @ is not the item of forEach there.
func (f *facts) addReads(x expr, inBracket bool) {
	for _, operand := range operandsOf(x) {
		f.addReads(operand, inBracket)
	}
	p, ok := x.(*path)
	if !ok {
		return
	}
	var keys []string
	for i, s := range p.steps {
		if s.kind == keyStep && len(keys) == i {
			keys = append(keys, s.key)
		}
		for _, arg := range s.args {
			f.addReads(arg, inBracket || s.kind != itemKeyStep)
		}
	}
	if p.fromItem {
		f.itemReads = append(f.itemReads, keys)
	} else {
		f.reads = append(f.reads, keys)
	}
	if p.fromItem && !inBracket {
		f.eachReads = append(f.eachReads, keys)
	}
	if p.mayChooseRefs() {
		f.reads = append(f.reads, []string{eval.RefsKey})
	}
}

// mayDifferByRule reports whether a read may reach the params or a lookup.
func mayDifferByRule(keys []string) bool {
	return len(keys) > 0 && keys[0] == eval.RefsKey && (len(keys) == 1 || !eval.IsShared(keys[1]))
}

// mayChooseRefs reports whether the first step is a computed key or a union that could name syntheticRefs.
func (p *path) mayChooseRefs() bool {
	if p.fromItem || len(p.steps) == 0 || p.steps[0].kind == filterStep || p.steps[0].kind == sliceStep {
		return false
	}
	return slices.ContainsFunc(p.steps[0].args, func(key expr) bool { return isVariable(key) || constantOf(key).Text() == eval.RefsKey })
}

func (p *path) has(kind stepKind) bool {
	return slices.ContainsFunc(p.steps, func(s step) bool { return s.kind == kind })
}

func (p *path) isPlain() bool { return !p.branches && !p.has(itemKeyStep) && !p.has(computedStep) }
