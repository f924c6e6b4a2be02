package store

import (
	"cmp"
	"slices"

	"dragnet/core/doc"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/pattern"
	"dragnet/core/lang/selector"
	"dragnet/core/rule"
)

// probe runs one select for all the rules of a chunk that need something of its results, and drops
// those whose need is not met. It may keep a rule that will not match, but never drops one that would.
type probe struct {
	selector *selector.Select
	whole    bool
	needing  set
	count    int

	byValue map[string][]int
	screen  *pattern.Screen
	// screened lists the needs that are patterns, until the screen is built.
	screened []screenedNeed
}

type screenedNeed struct {
	rule   int
	groups [][]string
}

func newProbes(rules []*rule.Rule) []*probe {
	type key struct {
		source         string
		whole, pattern bool
	}
	var probes []*probe
	byKey := map[key]*probe{}
	for i, r := range rules {
		for _, need := range r.Match.Needs {
			// To a strict rule, a select that fails is not the end of a match.
			if r.IsStrict() && !need.Select.Plain() {
				continue
			}
			k := key{need.Select.String(), need.Whole, need.Pattern != nil}
			p := byKey[k]
			if p == nil {
				p = &probe{selector: need.Select, whole: need.Whole}
				byKey[k], probes = p, append(probes, p)
			}
			p.add(i, need)
		}
	}
	// For one rule alone, a probe is no cheaper than its criterion.
	probes = slices.DeleteFunc(probes, func(p *probe) bool { return p.count < 2 })
	for _, p := range probes {
		p.buildScreen()
	}
	// The cheap and the widely shared go first, and may leave no rule that needs the others.
	slices.SortStableFunc(probes, func(a, b *probe) int { return cmp.Or(a.costliness()-b.costliness(), b.count-a.count) })
	return probes
}

func (p *probe) costliness() int {
	if p.selector.Plain() && p.screen == nil {
		return 0
	}
	return 1
}

func (p *probe) add(i int, need rule.Need) {
	if p.needing.has(i) || need.Pattern != nil && len(need.Pattern.Required()) == 0 {
		return
	}
	p.needing.add(i)
	p.count++
	if need.Pattern != nil {
		p.screened = append(p.screened, screenedNeed{i, need.Pattern.Required()})
		return
	}
	if p.byValue == nil {
		p.byValue = map[string][]int{}
	}
	for _, value := range need.Values {
		value = selector.Canonical(value)
		p.byValue[value] = append(p.byValue[value], i)
	}
}

// buildScreen takes from each pattern the group of literals that the fewest others share.
func (p *probe) buildScreen() {
	if p.screened == nil {
		return
	}
	shared := make(map[string]int, len(p.screened))
	for _, need := range p.screened {
		for _, group := range need.groups {
			for _, literal := range group {
				shared[literal]++
			}
		}
	}
	commonness := func(group []string) int {
		// Most texts hold any given literal of one or two letters.
		sum := 0
		if pattern.Shortest(group) < 3 {
			sum = chunkSize / 8
		}
		for _, literal := range group {
			sum += shared[literal]
		}
		return sum
	}
	owners := make(map[string][]int, len(p.screened))
	for _, need := range p.screened {
		for _, literal := range slices.MinFunc(need.groups, func(a, b []string) int {
			return cmp.Or(commonness(a)-commonness(b), pattern.Shortest(b)-pattern.Shortest(a))
		}) {
			owners[literal] = append(owners[literal], need.rule)
		}
	}
	p.screen, p.screened = pattern.NewScreen(owners), nil
}

func (p *probe) narrow(live *set, env *selector.Env) {
	var met set
	b := &env.Context.Budget
	// A type error yields no result, here as in the criterion.
	selected, _ := p.selector.Value(env)
	if selected.Kind() != doc.List || p.whole {
		p.meet(&met, selected, b)
	} else {
		for _, result := range selected.Members() {
			p.meet(&met, result.Value, b)
		}
	}
	if b.Err() != nil {
		return
	}
	for i := range live {
		live[i] &= met[i] | ^p.needing[i]
	}
}

func (p *probe) meet(met *set, result *doc.Value, b *budget.Budget) {
	if !result.IsSet() || !b.Spend(2) {
		return
	}
	mark := func(rules []int) {
		b.Spend(len(rules) / 8)
		for _, i := range rules {
			met.add(i)
		}
	}
	if text := selector.Text(result, b); p.screen != nil {
		p.screen.Scan(text, b, mark)
	} else {
		mark(p.byValue[selector.Canonical(text)])
	}
}
