package rule

import (
	"cmp"
	"fmt"

	"dragnet/api/v1beta1"
	"dragnet/core/lang/selector"
	"dragnet/core/redact"
)

// IsStrict reports whether a value that a select cannot read, such as a mistyped date, stops the rule through its budget. To
// other rules that is no match, as in KubeMod. But a Generate rule deletes objects when its match ends, and a rule that says Fail
// must not let through what it cannot judge.
func (r *Rule) IsStrict() bool {
	return r.Type == v1beta1.TypeGenerate || r.FailurePolicy == v1beta1.Fail
}

// Holds reports whether the entry is wanted for the object of env and an item of forEach. The error says why nobody can tell.
func (e *Entry) Holds(env *selector.Env, item selector.Item) (bool, error) {
	holds, doubt := e.Match.holdsWithDoubt(env, false, true)
	if !holds && doubt == nil {
		return false, nil
	}
	env.Context.Item = item.Value
	defer func() { env.Context.Item = nil }()
	holds, itemDoubt := e.Match.holdsWithDoubt(env, true, true)
	if !holds && itemDoubt == nil {
		return false, nil
	}
	if doubt := cmp.Or(doubt, itemDoubt); doubt != nil {
		return false, redact.Public(doubt)
	}
	return true, nil
}

// judge is Match.holds, with a doubt if the rule is strict.
func (r *Rule) judge(m *Match, env *selector.Env, perItem, keeping bool) (holds bool, doubt error) {
	if r.IsStrict() {
		return m.holdsWithDoubt(env, perItem, keeping)
	}
	return m.holds(env, perItem), nil
}

// holdsWithDoubt returns false and a doubt if no criterion surely fails, and one cannot be judged. A select that has
// left out a value still counts where its verdict is keeping, which is the one by which the rule acts.
func (m *Match) holdsWithDoubt(env *selector.Env, perItem, keeping bool) (holds bool, doubt error) {
	for i := range m.Criteria {
		c := &m.Criteria[i]
		if c.PerItem != perItem {
			continue
		}
		holds, own := c.judgeWithDoubt(env, keeping)
		if own != nil {
			doubt = cmp.Or(doubt, fmt.Errorf("match[%d] cannot be judged: %w", c.Index, own))
		} else if !holds {
			return false, nil
		}
	}
	return doubt == nil, doubt
}

func (c *Criterion) judgeWithDoubt(env *selector.Env, keeping bool) (holds bool, doubt error) {
	if c.CEL != nil {
		holds, _, _ = c.Judge(env) // its errors stop the rule
		return holds, nil
	}
	selected, doubt := c.Select.ValueWithDoubt(env)
	holds = c.accepts(selected, &env.Context.Budget) != c.Negate
	if selected != nil && holds == keeping {
		return holds, nil
	}
	return holds, doubt
}
