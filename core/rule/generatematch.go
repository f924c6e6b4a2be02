package rule

import (
	"cmp"
	"fmt"

	"dragnet/core/lang/selector"
	"dragnet/core/redact"
)

// When a Generate rule stops matching, objects are deleted. So a value that it cannot read, such as a mistyped date, is
// not the end of a match as in other rules: it stops the rule through its budget.

func (r *Rule) findToGenerate(env *selector.Env) (f Finding) {
	holds, doubt := r.Match.holdsWithDoubt(env, true)
	if !holds && doubt == nil {
		return f
	}
	if doubt != nil {
		doubt = fmt.Errorf("spec.%w", doubt)
	}
	for i := range r.Exceptions {
		e := &r.Exceptions[i]
		if e.Expired(env.Context.Now) {
			continue
		}
		spared, exceptionDoubt := e.Match.holdsWithDoubt(env, false)
		if spared {
			return Finding{Spared: e}
		}
		if doubt == nil && exceptionDoubt != nil {
			doubt = fmt.Errorf("spec.exceptions[%d].%w", i, exceptionDoubt)
		}
	}
	if doubt != nil {
		env.Context.Budget.Abort(redact.Public(doubt))
		return f
	}
	return Finding{Items: wholeObject}
}

// Holds reports whether the entry is wanted for the object of env. The error says why nobody can tell.
func (e *Entry) Holds(env *selector.Env) (bool, error) {
	holds, doubt := e.Match.holdsWithDoubt(env, true)
	if doubt != nil {
		return false, redact.Public(doubt)
	}
	return holds, nil
}

// holdsWithDoubt returns false and a doubt if no criterion surely fails, and one cannot be judged. A select that has
// left out a value still counts where its verdict is keeping, which is the one that deletes nothing.
func (m *Match) holdsWithDoubt(env *selector.Env, keeping bool) (holds bool, doubt error) {
	for i := range m.Criteria {
		c := &m.Criteria[i]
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
