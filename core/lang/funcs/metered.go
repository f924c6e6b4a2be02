package funcs

import (
	"strings"

	"dragnet/core/doc"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/pattern"
)

// Metered is a function of selects and CEL that pays for any work beyond reading its arguments. Templates have Sprig's.
type Metered struct {
	Arity int
	// Gives is the kind of its result, if that is always the same or else undefined.
	Gives doc.Kind
	// Call's result means nothing once the budget is spent.
	Call func(args []*doc.Value, b *budget.Budget) *doc.Value
}

// General returns the functions that both selects and CEL have, by name.
func General() map[string]Metered {
	return map[string]Metered{
		"matchesGlob":     {2, doc.Bool, matchesGlob},
		"allMatchGlob":    {2, doc.Bool, allMatchGlob},
		"selectorMatches": {2, doc.Bool, selectorMatches},
		"compareVersions": {2, doc.Number, compareVersions},
		"greaterThan":     ordered(func(order int) bool { return order > 0 }),
		"atLeast":         ordered(func(order int) bool { return order >= 0 }),
		"lessThan":        ordered(func(order int) bool { return order < 0 }),
		"atMost":          ordered(func(order int) bool { return order <= 0 }),
		"sameAmount":      ordered(func(order int) bool { return order == 0 }),
		"regexReplace":    {3, doc.String, regexReplace},
		"toText":          {1, doc.String, toText},
		"fromJson":        {Arity: 1, Call: fromJSON},
		"firstNonEmpty":   {Arity: 2, Call: firstNonEmpty},
	}
}

// OnText returns the functions of selects for which CEL has methods, by name.
func OnText() map[string]Metered {
	return map[string]Metered{
		"lower":      onText(1, doc.String, func(t []string) *doc.Value { return doc.NewString(strings.ToLower(t[0])) }),
		"upper":      onText(1, doc.String, func(t []string) *doc.Value { return doc.NewString(strings.ToUpper(t[0])) }),
		"startsWith": onText(2, doc.Bool, func(t []string) *doc.Value { return doc.NewBool(strings.HasPrefix(t[0], t[1])) }),
		"endsWith":   onText(2, doc.Bool, func(t []string) *doc.Value { return doc.NewBool(strings.HasSuffix(t[0], t[1])) }),
		"trimPrefix": onText(2, doc.String, func(t []string) *doc.Value { return doc.NewString(strings.TrimPrefix(t[0], t[1])) }),
		"trimSuffix": onText(2, doc.String, func(t []string) *doc.Value { return doc.NewString(strings.TrimSuffix(t[0], t[1])) }),
		"split":      {2, doc.List, split},
		"join":       {2, doc.String, join},
	}
}

// onText makes a function of scalars. For anything else it gives undefined.
func onText(arity int, gives doc.Kind, call func(texts []string) *doc.Value) Metered {
	return Metered{arity, gives, func(args []*doc.Value, _ *budget.Budget) *doc.Value {
		texts, ok := scalarTexts(args)
		if !ok {
			return nil
		}
		return call(texts)
	}}
}

// scalarText returns a string as it is, and a number or boolean as JSON.
func scalarText(v *doc.Value) (text string, isScalar bool) {
	switch {
	case v.Kind() == doc.String:
		return v.Text(), true
	case !v.IsSet() || v.IsContainer():
		return "", false
	}
	return string(v.JSON()), true
}

func scalarTexts(values []*doc.Value) (texts []string, ok bool) {
	for _, v := range values {
		text, isScalar := scalarText(v)
		if !isScalar {
			return nil, false
		}
		texts = append(texts, text)
	}
	return texts, true
}

// valueSteps is what it costs to make one value.
const valueSteps = 8

func split(args []*doc.Value, b *budget.Budget) *doc.Value {
	texts, ok := scalarTexts(args)
	if !ok || !b.Spend(valueSteps*strings.Count(texts[0], texts[1])) {
		return nil
	}
	return doc.Strings(strings.Split(texts[0], texts[1])...)
}

func join(args []*doc.Value, b *budget.Budget) *doc.Value {
	texts, ok := scalarTexts(itemsOf(args[0]))
	if !ok || args[0].Kind() != doc.List || !b.Scan(budget.Product(len(texts), len(args[1].Text()))) {
		return nil
	}
	return doc.NewString(strings.Join(texts, args[1].Text()))
}

// itemsOf returns the items of a list. Any other value stands for a list of one.
func itemsOf(v *doc.Value) (items []*doc.Value) {
	if v.Kind() != doc.List {
		return []*doc.Value{v}
	}
	for _, m := range v.Members() {
		items = append(items, m.Value)
	}
	return items
}

func regexReplace(args []*doc.Value, b *budget.Budget) *doc.Value {
	texts, ok := scalarTexts(args)
	if !ok {
		return nil
	}
	text, replacement := texts[0], texts[2]
	p, err := pattern.CompileWithin(texts[1], b)
	if err != nil {
		b.Abort(err)
	}
	// Each position may match, and each $1 may stand for the whole text.
	if p == nil || !b.Search(p.CostOfAll(text)) || !b.Scan(budget.Product(1+len(text), 1+len(replacement))) {
		return nil
	}
	return doc.NewString(p.ReplaceAllString(text, replacement))
}

func toText(args []*doc.Value, _ *budget.Budget) *doc.Value {
	switch v := args[0]; {
	case v == nil:
		return doc.NewString("null")
	case v.Kind() == doc.String:
		return v
	default:
		return doc.NewString(string(v.AppendSortedJSON(nil)))
	}
}

func fromJSON(args []*doc.Value, b *budget.Budget) *doc.Value {
	text := args[0].Text()
	if !b.Spend(2 * len(text)) {
		return nil
	}
	v, err := doc.Parse([]byte(text))
	if err != nil {
		return nil
	}
	return v
}

func firstNonEmpty(args []*doc.Value, _ *budget.Budget) *doc.Value {
	if first := args[0]; first.Kind() == doc.Number || first.IsTrue() || first.Text() != "" || first.Len() > 0 {
		return first
	}
	return args[1]
}
