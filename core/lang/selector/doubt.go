package selector

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"dragnet/core/doc"
)

// A select passes over a value that it cannot read: a filter drops the item, a comparison is false, and a function
// such as quantity gives undefined. That is a doubt, for the rules to which no match means more than doing nothing.

// missingOperand is a type error that only says that a field is not there. It leaves no doubt.
type missingOperand struct{ error }

var errNotANumber = errors.New("a number is compared with something that is none")

func isMissing(v *doc.Value) bool { return !v.IsSet() }

// aboutOperands returns err, as a missingOperand if one is missing.
func aboutOperands(err error, operands ...*doc.Value) error {
	if slices.ContainsFunc(operands, isMissing) {
		return missingOperand{err}
	}
	return err
}

func asDoubt(err error) error {
	if _, missing := errors.AsType[missingOperand](err); missing {
		return nil
	}
	return err
}

// passOver notes an error, which may be nil, that does not end the select.
func (e *Env) passOver(err error) {
	if err != nil && e.doubt == nil {
		e.doubt = asDoubt(err)
	}
}

// noteResult is for a function that gives undefined for what it cannot read.
func (e *Env) noteResult(f *function, args []*doc.Value, result *doc.Value) {
	if result == nil && e.doubt == nil && !slices.ContainsFunc(args, isMissing) {
		e.doubt = fmt.Errorf("%s cannot read its argument", f.name)
	}
}

// ValueWithDoubt is Value for a caller that must tell no match from not knowing. doubt says why a value that is there
// could not be read, and quotes none. v is nil if that ended the select, and else leaves the value out.
func (s *Select) ValueWithDoubt(env *Env) (v *doc.Value, doubt error) {
	env.doubt = nil
	v, err := s.tree.eval(env, env.begin(s))
	if err != nil {
		return nil, cmp.Or(asDoubt(err), env.doubt)
	}
	return v, env.doubt
}

// ItemsWithDoubt is Items in the manner of ValueWithDoubt.
func (s *Select) ItemsWithDoubt(env *Env) (items []Item, doubt error) { return withDoubt(env, s.Items) }

// EachWithDoubt is Each in the manner of ValueWithDoubt.
func (s *Select) EachWithDoubt(env *Env) (items []Item, doubt error) { return withDoubt(env, s.each) }

func withDoubt(env *Env, find func(*Env) ([]Item, error)) (items []Item, doubt error) {
	env.doubt = nil
	items, err := find(env)
	return items, cmp.Or(asDoubt(err), env.doubt)
}
