// Package patch compiles and applies the operations of a Patch rule.
package patch

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/render"
	"dragnet/core/schema"
	"dragnet/core/scope"
	"dragnet/core/selector"
)

// Patch is the compiled operations of one rule. It is safe for concurrent use.
type Patch []operation

type operation struct {
	op       v1beta1.PatchOp
	selector *selector.Select
	path     path
	value    *render.Value
}

// Compile compiles operations, and reports every error under at.
func Compile(operations []v1beta1.PatchOperation, at *field.Path, scale *selector.Scale) (Patch, field.ErrorList) {
	var errs field.ErrorList
	compiled := make(Patch, len(operations))
	for i := 0; i < len(operations) && !scale.Full(); i++ {
		errs = append(errs, compiled[i].compile(&operations[i], at.Index(i), scale)...)
	}
	return compiled, errs
}

func (o *operation) compile(spec *v1beta1.PatchOperation, at *field.Path, scale *selector.Scale) (errs field.ErrorList) {
	switch o.op = spec.Op; o.op {
	case v1beta1.OpAdd, v1beta1.OpReplace, v1beta1.OpRemove:
	default:
		errs = append(errs, field.NotSupported(at.Child("op"), spec.Op, []v1beta1.PatchOp{v1beta1.OpAdd, v1beta1.OpReplace, v1beta1.OpRemove}))
	}
	var err error
	captures, open := 0, false
	if spec.Select != "" {
		if o.selector, err = scale.Compile(spec.Select); err != nil {
			errs, open = append(errs, field.Invalid(at.Child("select"), spec.Select, err.Error())), true
		} else {
			captures, open = o.selector.Captures()
		}
	}
	uncaptured := func(keys int) error {
		switch {
		case keys <= captures || open:
			return nil
		case spec.Select == "":
			return fmt.Errorf("#%d needs a select with a wildcard or filter to capture it", keys-1)
		}
		return fmt.Errorf("#%d is not captured: each wildcard or filter captures one key, from #0, and the select has %d", keys-1, captures)
	}
	if o.path, err = compilePath(spec.Path); err == nil {
		err = uncaptured(o.path.keys)
	}
	if err != nil {
		errs = append(errs, field.Invalid(at.Child("path"), spec.Path, err.Error()))
	}
	if o.value, err = render.CompileValue(spec.Value); err == nil {
		err = uncaptured(o.value.Keys())
	}
	if err != nil {
		errs = append(errs, field.Invalid(at.Child("value"), field.OmitValueType{}, err.Error()))
	}
	return errs
}

// Reads returns the leading keys of the paths that the selects and templates follow.
func (p Patch) Reads() (paths [][]string) {
	for i := range p {
		if paths = append(paths, p[i].value.Reads()...); p[i].selector != nil {
			paths = append(paths, p[i].selector.Reads()...)
		}
	}
	return paths
}

// Apply returns the object of env with every operation applied, or an error. Selects and templates
// see the object as it was before. mirror, which may be nil, is given the same changes.
func (p Patch) Apply(env *selector.Env, objectType *schema.Type, mirror *Mirror) (*doc.Value, error) {
	t := target{draft: doc.NewDraft(env.Scope.Object, env.Scope.Series), root: objectType, budget: &env.Scope.Budget}
	for i := range p {
		if err := p[i].apply(env, &t, mirror); err != nil {
			return nil, fmt.Errorf("spec.patch[%d]: %w", i, err)
		}
		t.draft.Settle()
		mirror.settle()
	}
	return t.draft.Value(), env.Scope.Budget.Err()
}

func (o *operation) apply(env *selector.Env, t *target, mirror *Mirror) error {
	items := []selector.Item{{}}
	if o.selector != nil {
		var err error
		// A type error selects nothing, as in a criterion.
		if items, err = o.selector.Items(env); err != nil {
			return env.Scope.Budget.Err()
		}
	}
	in := render.Input{Scope: &env.Scope}
	var buffer [8]step
	for i := range items {
		in.Item = items[i]
		steps, err := o.path.fill(buffer[:0], &items[i])
		if err != nil {
			return err
		}
		c := change{op: o.op, steps: steps}
		if o.op != v1beta1.OpRemove {
			if c.value, err = o.value.Render(&in); err != nil {
				return err
			}
		}
		if err = c.checkTarget(); err == nil {
			mirror.follow(c, t)
			err = t.apply(c)
		}
		if err != nil {
			return fmt.Errorf("%s %s: %w", o.op, pointer(steps), err)
		}
	}
	return nil
}

func (c *change) checkTarget() error {
	switch c.steps[0].key {
	case "":
		return errors.New("the path names no field")
	case scope.RefsKey:
		return errors.New("synthetic references are not part of the object")
	}
	return nil
}
