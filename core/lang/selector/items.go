package selector

import (
	"cmp"
	"slices"
	"strconv"

	"dragnet/core/doc"
	"dragnet/core/lang/eval"
)

// Item is one result of a select.
type Item struct {
	Value *doc.Value
	// Keys are those that the wildcards and filters took.
	Keys []Key
	// Location leads from the top of the object to Value. It is nil if Value is not part of the object.
	Location []Key
}

// Key is a step into a container.
type Key struct {
	In       *doc.Value
	Position int
}

// IsIndex reports whether the step is into a list.
func (k Key) IsIndex() bool { return k.In.Kind() == doc.List }

// String returns the key, or the index as text.
func (k Key) String() string {
	if k.IsIndex() {
		return strconv.Itoa(k.Position)
	}
	return k.In.Members()[k.Position].Key
}

// Items returns the results in document order. A path that does not branch has at most one, even if
// that is a list, and a select that is false has none.
func (s *Select) Items(env *Env) ([]Item, error) {
	items, err := itemsOf(s.tree, env, env.begin(s))
	if err := cmp.Or(env.Context.Budget.Err(), err); err != nil {
		return nil, err
	}
	if s.facts.reorders {
		slices.SortStableFunc(items, func(a, b Item) int {
			return slices.CompareFunc(a.Location, b.Location, func(a, b Key) int { return a.Position - b.Position })
		})
	}
	return items, nil
}

// itemsOf evaluates x, and keeps the locations if its value comes from a path.
func itemsOf(x expr, env *Env, item *node) ([]Item, error) {
	switch x := x.(type) {
	case *path:
		found, err := x.find(env, item)
		items := make([]Item, len(found))
		for i, n := range found {
			items[i] = n.item()
		}
		return items, err
	case *choice:
		chosen, err := x.choose(env, item)
		if err != nil {
			return nil, err
		}
		return itemsOf(chosen, env, item)
	case *chain:
		for i := 0; x.operators[0].precedence == coalescing; i++ {
			if i == len(x.operators) {
				return itemsOf(x.operands[i], env, item)
			}
			if v, err := x.operands[i].eval(env, item); err != nil || holds(v) {
				return itemsOf(x.operands[i], env, item)
			}
		}
	}
	v, err := x.eval(env, item)
	if !holds(v) {
		return nil, err
	}
	return []Item{{Value: v}}, err
}

func (n *node) item() Item {
	if n.role == roleContainers {
		return Item{Value: n.value}
	}
	var depth, captures int
	top := n
	for ; top.parent != nil; top = top.parent {
		depth++
		if top.captured {
			captures++
		}
	}
	item := Item{Value: n.resolve()}
	if !n.env.Context.Budget.Spend(depth) {
		return item
	}
	keys := make([]Key, depth+captures)
	location := keys[:depth:depth]
	item.Keys = keys[depth:]
	for ; n.parent != nil; n = n.parent {
		depth--
		location[depth] = Key{n.parent.value, int(n.position)}
		if n.captured {
			captures--
			item.Keys[captures] = n.key()
		}
	}
	if top.role == roleRoot || top.role == roleObject {
		item.Location = location
	}
	return item
}

// key returns the step to n as a wildcard or filter took it.
func (n *node) key() Key {
	if n.inView > 0 {
		return Key{n.env.Context.Ref(eval.Containers), int(n.inView) - 1}
	}
	return Key{n.parent.value, int(n.position)}
}

// Each is Items, except that a list which is the only result of a plain path gives its items. The caller must not change the result.
func (s *Select) Each(env *Env) ([]Item, error) {
	if !s.Branches() || !s.Shared() || env.Context.Budget.Err() != nil {
		return s.each(env)
	}
	env.refreshMemos()
	if items, known := env.eachMemo[s]; known {
		return items, nil
	}
	items, err := s.each(env)
	if err == nil {
		env.rememberEach(s, items)
	}
	return items, err
}

func (s *Select) each(env *Env) ([]Item, error) {
	items, err := s.Items(env)
	if len(items) != 1 || len(items[0].Keys) > 0 || s.Branches() || items[0].Value.Kind() != doc.List {
		return items, err
	}
	list := items[0].Value
	items = make([]Item, list.Len())
	for i := range items {
		items[i] = Item{Value: list.At(i), Keys: []Key{{list, i}}}
	}
	return items, err
}
