// Package patch compiles and applies the operations of a Patch rule.
package patch

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube/schema"
	"dragnet/core/lang/celexpr"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/render"
	"dragnet/core/lang/selector"
)

// Patch is the compiled operations of one rule. It is safe for concurrent use.
type Patch []operation

type operation struct {
	op       v1beta1.PatchOp
	selector *selector.Select
	path     path
	value    *render.Value
	// strict says that a value which the select cannot read fails the operation.
	strict bool
	// when and cel may be nil.
	when, cel     *celexpr.Expression
	order         order
	inPodTemplate bool
}

// Ops lists the kinds of operation.
var Ops = []v1beta1.PatchOp{
	v1beta1.OpAdd, v1beta1.OpReplace, v1beta1.OpRemove, v1beta1.OpMerge, v1beta1.OpDefault, v1beta1.OpApplyConfiguration, v1beta1.OpJSONPatch,
}

// Compile compiles operations, and reports every error under at. See rule.Rule.IsStrict for strict.
func Compile(operations []v1beta1.PatchOperation, strict bool, at *field.Path, unit *selector.Unit, variables celexpr.Scope) Patch {
	compiled := make(Patch, len(operations))
	for i := 0; i < len(operations) && !unit.Full(); i++ {
		compiled[i].strict = strict
		compiled[i].compile(&operations[i], at.Index(i), unit, variables)
	}
	return compiled
}

func (o *operation) compile(spec *v1beta1.PatchOperation, at *field.Path, unit *selector.Unit, variables celexpr.Scope) {
	o.op = spec.Op
	if !slices.Contains(Ops, o.op) {
		unit.Report(field.NotSupported(at.Child("op"), spec.Op, Ops))
	}
	if spec.Select != "" {
		o.selector = unit.Select(at.Child("select"), spec.Select, false)
	}
	if o.isMutation() {
		o.compileMutation(spec, at, unit)
	} else {
		o.compilePath(spec, at, unit)
	}
	if spec.When != "" {
		o.when = variables.CompileField(unit, at.Child("when"), spec.When, celexpr.Bool, spec.Select != "")
	}
	if spec.CEL != "" {
		o.cel = variables.CompileField(unit, at.Child("cel"), spec.CEL, o.celResult(), spec.Select != "")
	}
	if spec.Prepend {
		o.order = newFirst
	}
	o.compileValue(spec, at, unit)
}

func (o *operation) compilePath(spec *v1beta1.PatchOperation, at *field.Path, unit *selector.Unit) {
	var err error
	o.path, err = compilePath(spec.Path)
	if err == nil && o.path.relative && spec.Select == "" {
		err = errors.New("a path that begins with . needs a select")
	} else if err == nil {
		err = selector.CheckKeys(o.path.keys, spec.Select, o.selector)
	}
	unit.Check(at.Child("path"), spec.Path, err, o.path.reads)
}

func (o *operation) compileValue(spec *v1beta1.PatchOperation, at *field.Path, unit *selector.Unit) {
	switch {
	case o.merges() && spec.Value == nil && spec.CEL == "":
		unit.Report(field.Required(at.Child("value"), "there is nothing to merge"))
	case spec.CEL != "" && spec.Value != nil:
		unit.Report(field.Forbidden(at.Child("cel"), "an operation has cel or a value, not both"))
	case spec.CEL != "" && o.op == v1beta1.OpRemove:
		unit.Report(field.Forbidden(at.Child("cel"), "a remove has no value; for a test, write when"))
	}
	if spec.Prepend && !o.merges() {
		unit.Report(field.Forbidden(at.Child("prepend"), "only merge and default have this field"))
	}
	var err error
	o.value, err = render.CompileJSON(spec.ValueJSON())
	if err == nil {
		err = selector.CheckKeys(o.value.Keys(), spec.Select, o.selector)
	}
	unit.Check(at.Child("value"), field.OmitValueType{}, err, o.value.Reads)
}

// Select returns the select of operation i, or nil.
func (p Patch) Select(i int) *selector.Select { return p[i].selector }

func (o *operation) merges() bool { return o.op == v1beta1.OpMerge || o.op == v1beta1.OpDefault }

// Apply returns the object of env with every operation applied, or an error. Selects and templates
// see the object as it was before.
func (p Patch) Apply(env *selector.Env, objectType *schema.Type) (*doc.Value, error) {
	s, t := &env.Context, targets.Get().(*target)
	t.draft, t.root, t.budget, t.guessed = doc.NewDraft(s.Object, s.Series), objectType, &s.Budget, &s.GuessedListKeys
	defer t.release()
	for i := range p {
		if err := p[i].apply(env, t); err != nil {
			return nil, fmt.Errorf("spec.patch[%d]: %w", i, err)
		}
		t.draft.Settle()
	}
	return t.draft.Value(), env.Context.Budget.Err()
}

func (o *operation) apply(env *selector.Env, t *target) error {
	items := []selector.Item{{}}
	var err error
	switch {
	case o.selector != nil && o.strict:
		items, err = o.selector.ItemsWithDoubt(env)
	case o.selector != nil:
		items, _ = o.selector.Items(env) // a type error selects nothing, as in a criterion
	}
	if err := cmp.Or(env.Context.Budget.Err(), err); err != nil {
		return err
	}
	in := &t.input
	*in = render.Input{Context: &env.Context}
	defer func() { env.Context.Item = nil }()
	for _, in.Item = range items {
		env.Context.Item = in.Item.Value
		var err error
		switch {
		case o.when != nil && !o.when.Holds(in.Context):
			err = t.budget.Err()
		case o.isMutation():
			err = o.mutate(in.Context, t)
		default:
			err = o.applyAt(in, t)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// applyAt makes the change for one result of the select.
func (o *operation) applyAt(in *render.Input, t *target) error {
	written, err := o.path.fill(t.steps[:0], in)
	if err != nil {
		return err
	}
	c, exists := change{op: o.op, steps: written, order: o.order}, true
	if len(written) > 0 && written[0].key == eval.RefsKey {
		c.steps, exists, err = throughView(written, in.Context.Object)
	}
	if exists && o.op != v1beta1.OpRemove {
		c.value, err = o.render(in)
		if err != nil {
			return err
		}
	}
	if exists && o.merges() {
		err = t.merge(c)
	} else if exists {
		err = t.change(c)
	}
	if err != nil {
		return fmt.Errorf("%s %s: %w", o.op, pointer(written), err)
	}
	return nil
}

func (o *operation) render(in *render.Input) (*doc.Value, error) {
	if o.cel == nil {
		return o.value.Render(in)
	}
	v := o.celValue(in.Context)
	return v, in.Context.Budget.Err()
}

// HasDefault reports whether an operation leaves what is set as it is.
func (p Patch) HasDefault() bool {
	return slices.ContainsFunc(p, func(o operation) bool { return o.op == v1beta1.OpDefault })
}
