package rule

import (
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/api/v1beta1"
	"dragnet/core/lang/selector"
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
	if r.Type == v1beta1.TypeGenerate {
		return r.findToGenerate(env)
	}
	if !r.Match.holds(env, false) {
		return f
	}
	if r.ForEach == nil {
		f.Spared = r.exception(env)
		if f.Spared == nil {
			f.Items = wholeObject
		}
		return f
	}
	// A type error selects nothing, as in a criterion.
	items, _ := r.ForEach.Each(env)
	f.Items = items[:0]
	env.BeginItems()
	defer env.EndItems()
	for _, item := range items {
		env.Context.Item = item.Value
		if !env.Context.Budget.Spend(1) || r.Verify != nil && !r.Verify.Covers(item.Value, &env.Context.Budget) || !r.Match.holds(env, true) {
			continue
		}
		if e := r.exception(env); e != nil {
			f.Spared = e
		} else {
			f.Items = append(f.Items, item)
		}
	}
	return f
}

func (r *Rule) exception(env *selector.Env) *Exception {
	for i := range r.Exceptions {
		e := &r.Exceptions[i]
		if !e.Expired(env.Context.Now) && e.Match.holds(env, false) && e.Match.holds(env, true) {
			return e
		}
	}
	return nil
}
