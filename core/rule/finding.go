package rule

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/core/lang/selector"
	"dragnet/core/redact"
)

// Exception is a compiled entry of spec.exceptions.
type Exception struct {
	Reason string
	// Until is zero if it never ends.
	Until time.Time
	Match Match
}

// Expired reports whether the exception has ended by that time.
func (e *Exception) Expired(now time.Time) bool { return !e.Until.IsZero() && !now.Before(e.Until) }

// ParseTime reads an RFC 3339 time, or a date, which begins at midnight UTC.
func ParseTime(text string) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, nil
		}
	}
	return time.Time{}, errors.New("must be a time such as 2030-01-31T12:00:00Z, or a date")
}

func (c *compiler) compileExceptions() {
	for i, spec := range c.spec.Exceptions {
		at := c.at.Child("exceptions").Index(i)
		e := Exception{Reason: spec.Reason, Match: c.compileCriteria(spec.Match, at.Child("match"))}
		if len(spec.Match) == 0 {
			c.Report(field.Required(at.Child("match"), "an exception needs at least one criterion"))
		}
		if spec.Reason == "" {
			c.Report(field.Required(at.Child("reason"), "say why there is an exception"))
		}
		if spec.Until != "" {
			var err error
			e.Until, err = ParseTime(spec.Until)
			c.Check(at.Child("until"), spec.Until, err, nil)
			c.Facts.Clock = true
		}
		c.Exceptions = append(c.Exceptions, e)
	}
}

// Finding is what a rule makes of an object.
type Finding struct {
	// Items holds the items of forEach that match or, without forEach, one empty item if the object does.
	Items []selector.Item
	// Spared is an exception that kept something out of Items.
	Spared *Exception
}

var wholeObject = []selector.Item{{}}

// Find judges the object of env. The finding means nothing once the budget is spent.
func (r *Rule) Find(env *selector.Env) (f Finding) {
	holds, doubt := r.judge(&r.Match, env, false, true)
	if !holds && doubt == nil {
		return f
	}
	if r.ForEach == nil {
		f.Spared = r.spare(env, doubt)
		if f.Spared == nil {
			f.Items = wholeObject
		}
		return f
	}
	items := r.items(env)
	f.Items = items[:0]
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
			f.Spared = e
		} else {
			f.Items = append(f.Items, items[i])
		}
	}
	return f
}

// items returns those of forEach. Unless the rule is strict, a type error selects nothing, as in a criterion.
func (r *Rule) items(env *selector.Env) []selector.Item {
	if !r.IsStrict() {
		items, _ := r.ForEach.Each(env)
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
func (r *Rule) spare(env *selector.Env, doubt error) *Exception {
	for i := range r.Exceptions {
		e := &r.Exceptions[i]
		if e.Expired(env.Context.Now) {
			continue
		}
		onObject, objectDoubt := r.judge(&e.Match, env, false, false)
		if !onObject && objectDoubt == nil {
			continue
		}
		onItem, itemDoubt := r.judge(&e.Match, env, true, false)
		if onObject && onItem {
			return e
		}
		if doubt == nil && (onItem || itemDoubt != nil) {
			doubt = fmt.Errorf("exceptions[%d].%w", i, cmp.Or(objectDoubt, itemDoubt))
		}
	}
	if doubt != nil {
		env.Context.Budget.Abort(redact.Public(fmt.Errorf("spec.%w", doubt)))
	}
	return nil
}
