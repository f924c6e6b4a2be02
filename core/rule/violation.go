package rule

import (
	"slices"
	"strconv"

	"dragnet/core/doc"
	"dragnet/core/lang/funcs"
	"dragnet/core/lang/selector"
)

// Violations names the ways in which the object of env matches the rule, so that each is known again
// after an update. With forEach there is one for each of items. Otherwise they are the results of a
// list that each make a criterion hold, and the texts that one compares. An expression, a number or a test for
// something missing gives none.
func (r *Rule) Violations(env *selector.Env, items []selector.Item) (names []string) {
	if r.ForEach != nil {
		around := r.ForEach.ItemReads()
		paths := around
		for i := range r.Match.Criteria {
			if c := &r.Match.Criteria[i]; c.PerItem && c.CEL != nil {
				paths = slices.Concat(paths, c.CEL.ItemReads())
			} else if c.PerItem {
				paths = slices.Concat(paths, c.Select.EachReads())
			}
		}
		if r.Verify != nil {
			paths = slices.Concat(paths, [][]string{{"image"}})
		}
		for _, item := range items {
			names = append(names, violation(env, nil, item, around, paths))
		}
		return names
	}
	for i := range r.Match.Criteria {
		c := &r.Match.Criteria[i]
		for _, item := range c.culprits(env) {
			names = append(names, violation(env, strconv.AppendInt(nil, int64(i), 10), item, c.Select.ItemReads(), c.Select.ItemReads()))
		}
	}
	return names
}

func (c *Criterion) culprits(env *selector.Env) []selector.Item {
	_, selected, _ := c.Judge(env)
	if selected.Kind() == doc.String && c.Compares() && funcs.Number(selected) == nil {
		return []selector.Item{{Value: selected}}
	}
	if selected.Kind() != doc.List || c.All != c.Negate {
		return nil
	}
	items, _ := c.Select.Each(env)
	return slices.DeleteFunc(slices.Clone(items), func(item selector.Item) bool {
		return c.acceptsOne(item.Value, &env.Context.Budget) == c.Negate
	})
}

// violation is where an item is, by keys and names rather than indices, and what the rule reads of it
// (paths) and of the items around it. So it survives a new order, and edits that the rule does not look at.
func violation(env *selector.Env, name []byte, item selector.Item, around, paths [][]string) string {
	describe := func(v *doc.Value, paths [][]string) {
		name = v.Get("name").AppendSortedJSON(append(name, ' '))
		for _, path := range paths {
			if env.Context.Budget.Scan(v.Get(path...).Size()) {
				name = v.Get(path...).AppendSortedJSON(append(name, ' '))
			}
		}
	}
	for _, key := range item.Keys {
		if !key.IsIndex() {
			name = append(append(name, '/'), key.String()...)
		}
		describe(key.In.At(key.Position), around)
	}
	v := item.Value
	has := func(path []string) bool { return v.Get(path...) != nil }
	if v.IsContainer() && (v.Get("name") != nil || slices.ContainsFunc(paths, has)) {
		describe(v, paths)
	} else if env.Context.Budget.Scan(v.Size()) {
		name = v.AppendSortedJSON(append(name, '='))
	}
	return string(name)
}

// ItemID is equal for an item of forEach in a workload and in its Pods. It is the names on the way to the item, such as
// that of its container, or else its key and value.
func ItemID(item selector.Item) string {
	id := item.Value.Get("name").Text()
	for _, key := range item.Keys {
		if name := key.In.At(key.Position).Get("name").Text(); name != "" {
			id += "/" + name
		}
	}
	if id != "" {
		return id
	}
	if last := len(item.Keys) - 1; last >= 0 && !item.Keys[last].IsIndex() {
		id = item.Keys[last].String()
	}
	return string(item.Value.AppendSortedJSON([]byte(id + "=")))
}
