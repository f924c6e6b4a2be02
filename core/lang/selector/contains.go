package selector

import (
	"dragnet/core/doc"
	"dragnet/core/lang/budget"
)

const (
	// A list of longList items or more is indexed once it has been searched for a string so often that
	// this would have paid.
	longList   = 32
	indexAfter = 2
	// indexSteps is what indexing costs for each item, besides its text.
	indexSteps = 3
)

// searches is what is known of a long list.
type searches struct {
	count   int
	strings map[string]struct{}
}

// membership is the operator in.
func membership(env *Env, item, list *doc.Value) (*doc.Value, error) {
	if list.IsSet() && list.Kind() != doc.List {
		return nil, typeError("in", item, list)
	}
	if list.Len() >= longList && item.Kind() == doc.String {
		if index := env.index(list); index != nil {
			_, found := index[item.Text()]
			return doc.NewBool(found), nil
		}
	}
	return doc.NewBool(contains(item, list, &env.Context.Budget)), nil
}

func contains(item, list *doc.Value, cost *budget.Budget) bool {
	for _, m := range list.Members() {
		// Texts of different lengths are told apart without being read.
		compared := 0
		if len(m.Value.Text()) == len(item.Text()) {
			compared = len(item.Text())
		}
		if !cost.Scan(compared) {
			return false
		}
		if same(item, m.Value, cost) {
			return true
		}
	}
	return false
}

// index returns the strings of a list, or nil while it is not worth making.
func (e *Env) index(list *doc.Value) map[string]struct{} {
	s := e.searched[list]
	if s.strings != nil {
		return s.strings
	}
	s.count++
	if s.count > indexAfter {
		s.strings = make(map[string]struct{}, list.Len())
		for _, m := range list.Members() {
			if m.Value.Kind() == doc.String && e.Context.Budget.Spend(indexSteps+len(m.Value.Text())/(4*budget.BytesPerStep)) {
				s.strings[m.Value.Text()] = struct{}{}
			}
		}
	}
	if e.searched == nil {
		e.searched = map[*doc.Value]searches{}
	}
	e.searched[list] = s
	return s.strings
}
