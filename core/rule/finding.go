package rule

import (
	"cmp"
	"fmt"
	"slices"

	"dragnet/api/v1beta1"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/selector"
	"dragnet/core/redact"
)

// Finding is what a rule makes of an object.
type Finding struct {
	// Items holds the items of forEach that match or, without forEach, one empty item if the object does.
	Items []selector.Item
	// Spared holds what exceptions have kept out of Items.
	Spared []Spared
}

// Spared is an item that matches, and the most lenient exception that covers it.
type Spared struct {
	selector.Item
	By *Exception
}

// All returns the items that match, whether or not they are spared.
func (f Finding) All() []selector.Item {
	all := slices.Clone(f.Items)
	for _, s := range f.Spared {
		all = append(all, s.Item)
	}
	return all
}

var wholeObject = []selector.Item{{}}

// Find judges the object of env. The finding means nothing once the budget is spent.
func (r *Rule) Find(env *selector.Env) (f Finding) {
	holds, doubt := r.judge(&r.Match, env, false, true)
	if !holds && doubt == nil {
		return f
	}
	if r.ForEach == nil {
		if e := r.spare(env, doubt); e != nil {
			return Finding{Spared: []Spared{{By: e}}}
		}
		return Finding{Items: wholeObject}
	}
	items := r.items(env)
	env.BeginItems()
	defer env.EndItems()
	for i := 0; i < len(items) && env.Context.Budget.Spend(1); i++ {
		env.Context.Item = items[i].Value
		if r.Verify != nil && !r.Verify.Covers(items[i].Value, &env.Context.Budget) {
			continue
		}
		holds, itemDoubt := r.judge(&r.Match, env, true, true)
		if !holds && itemDoubt == nil {
			continue
		}
		if e := r.spare(env, cmp.Or(doubt, itemDoubt)); e != nil {
			f.Spared = append(f.Spared, Spared{items[i], e})
		} else {
			f.Items = append(f.Items, items[i])
		}
	}
	return f
}

// Each returns the items of a rule that has a ForEach, and any type error in that select.
func (r *Rule) Each(env *selector.Env) ([]selector.Item, error) {
	if r.Verify != nil {
		return ImageItems(env.Context.Ref(eval.PodSpec)), nil
	}
	return r.ForEach.Each(env)
}

// items returns those of forEach. Unless the rule is strict, a type error selects nothing, as in a criterion.
func (r *Rule) items(env *selector.Env) []selector.Item {
	if !r.IsStrict() || r.Verify != nil {
		items, _ := r.Each(env)
		return items
	}
	items, doubt := r.ForEach.EachWithDoubt(env)
	if doubt != nil {
		env.Context.Budget.Abort(redact.Public(fmt.Errorf("spec.forEach cannot be judged: %w", doubt)))
	}
	return items
}

// spare returns the exception for the current object or item. If there is none, a doubt about the criteria or about an
// exception stops the rule.
func (r *Rule) spare(env *selector.Env, doubt error) (found *Exception) {
	index := -1
	for e := range r.ExceptionsIn(r.exceptionNamespace(&env.Context)) {
		index++
		if e.Expired(env.Context.Now) {
			continue
		}
		covers, unsure := r.isCovered(env, e)
		switch {
		case covers && e.Action == v1beta1.ExceptionSkip:
			return e
		case covers && (found == nil || found.Action == v1beta1.ExceptionWarn):
			found = e
		case unsure != nil && e.Scope == nil:
			doubt = cmp.Or(doubt, fmt.Errorf("exceptions[%d].%w", index, unsure))
		case unsure != nil:
			doubt = cmp.Or(doubt, fmt.Errorf("%w, in %s", unsure, e))
		}
	}
	if doubt != nil && found == nil {
		env.Context.Budget.Abort(redact.Public(fmt.Errorf("spec.%w", doubt)))
	}
	return found
}

// isCovered judges an exception, whether or not it has expired, on the current object or item.
func (r *Rule) isCovered(env *selector.Env, e *Exception) (covers bool, doubt error) {
	if e.Scope != nil && e.Scope.System && !e.Scope.CoversNamespace(env.Context.Namespace) || !env.Context.Budget.Spend(1) {
		return false, nil
	}
	onObject, objectDoubt := r.judge(&e.Match, env, false, false)
	if !onObject && objectDoubt == nil {
		return false, nil
	}
	onItem, itemDoubt := r.judge(&e.Match, env, true, false)
	if !onItem && itemDoubt == nil || !e.selectsNamespace(&env.Context) {
		return false, nil
	}
	return onObject && onItem, cmp.Or(objectDoubt, itemDoubt)
}

// ExpiredException returns an exception that would spare one of items, had it not expired, or nil.
func (r *Rule) ExpiredException(env *selector.Env, items []selector.Item) *Exception {
	defer func() { env.Context.Item = nil }()
	for e := range r.ExceptionsIn(env.Context.Namespace) {
		for i := 0; i < len(items) && e.Expired(env.Context.Now); i++ {
			env.Context.Item = items[i].Value
			if covers, _ := r.isCovered(env, e); covers && env.Context.Budget.Err() == nil {
				return e
			}
		}
	}
	return nil
}
