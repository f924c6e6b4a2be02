package patch

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/lang/celexpr"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/selector"
)

// This file has the two mutations of a MutatingAdmissionPolicy. Their CEL gives all of a change, its place included.

func (o *operation) isMutation() bool {
	return o.op == v1beta1.OpJSONPatch || o.op == v1beta1.OpApplyConfiguration
}

func (o *operation) compileMutation(spec *v1beta1.PatchOperation, at *field.Path, unit *selector.Unit) {
	if spec.CEL == "" {
		unit.Report(field.Required(at.Child("cel"), fmt.Sprintf("%s takes its change from cel", o.op)))
	}
	if spec.Path != "" && spec.Path != v1beta1.PodTemplatePath {
		unit.Report(field.Invalid(at.Child("path"), spec.Path, fmt.Sprintf("%s has no path, or else %s", o.op, v1beta1.PodTemplatePath)))
	}
	o.inPodTemplate = spec.Path != ""
}

// celResult returns what the cel of the operation must give.
func (o *operation) celResult() celexpr.Result {
	switch o.op {
	case v1beta1.OpJSONPatch:
		return celexpr.List
	case v1beta1.OpApplyConfiguration:
		return celexpr.Map
	}
	return celexpr.AnyValue
}

// celValue evaluates the cel of the operation. It is nil once the budget is spent.
func (o *operation) celValue(s *eval.Context) *doc.Value {
	v := o.cel.Value(s)
	if !s.Budget.Write(v.Size()) {
		return nil
	}
	return v
}

// checkpoint returns the document as it is now. Later changes leave that value alone.
func (t *target) checkpoint(s *eval.Context) *doc.Value {
	t.draft.Settle()
	t.draft = doc.NewDraft(t.draft.Value(), s.Series)
	return t.draft.Value()
}

// mutate shows its CEL the object as the operations before it have left it.
func (o *operation) mutate(s *eval.Context, t *target) error {
	original, current := s.Object, t.checkpoint(s)
	defer func() { s.Object = original }()
	s.Object = current
	var base []step
	if o.inPodTemplate {
		keys, exists := eval.TemplatePath(current)
		if !exists {
			return nil
		}
		base = stepsOf(keys)
	}
	value := o.celValue(s)
	switch {
	case value == nil:
		return s.Budget.Err()
	case o.op == v1beta1.OpApplyConfiguration && value.Kind() == doc.Object:
		return t.mergeMembers(change{op: v1beta1.OpMerge, steps: base, value: value, order: asApplied})
	case o.op == v1beta1.OpApplyConfiguration || value.Kind() != doc.List:
		return fmt.Errorf("cel must give %s, not %s", o.celResult(), value.Kind())
	}
	for i, m := range value.Members() {
		err := t.jsonPatch(m.Value, base, s)
		if errors.Is(err, errTestFailed) {
			t.draft = doc.NewDraft(current, s.Series)
			return nil
		}
		if err != nil {
			return fmt.Errorf("item %d: %s %s: %w", i, m.Value.Get("op").Text(), m.Value.Get("path").Text(), err)
		}
		t.draft.Settle()
	}
	return nil
}

var (
	errTestFailed = errors.New("a test failed")
	errNoSuchPath = errors.New("there is nothing at that place")
)

func stepsOf(keys []string) (steps []step) {
	for _, key := range keys {
		steps = append(steps, step{key: key})
	}
	return steps
}

func parsePointer(base []step, text string) ([]step, error) {
	keys := strings.SplitN(text, "/", maxSteps+2)
	if keys[0] != "" || len(keys) < 2 || len(keys) > maxSteps+1 {
		return nil, fmt.Errorf("a path begins with /, and has at most %d steps", maxSteps)
	}
	for i, key := range keys {
		keys[i] = doc.UnescapeStep(key)
	}
	return slices.Concat(base, stepsOf(keys[1:])), nil
}

// at returns what steps lead to, or nil.
func (t *target) at(steps []step) *doc.Value {
	v := t.draft.Value()
	for _, s := range steps {
		v = v.At(t.locate(v, s, false))
	}
	return v
}

// jsonPatch makes one operation of RFC 6902 as the API server does: it creates no parents, and may replace a missing key.
func (t *target) jsonPatch(operation *doc.Value, base []step, s *eval.Context) error {
	steps, err := parsePointer(base, operation.Get("path").Text())
	if err != nil {
		return err
	}
	op, value := operation.Get("op").Text(), operation.Get("value")
	switch op {
	case "test":
		if found := t.at(steps); !doc.Equal(found, value) && (found.IsSet() || value.IsSet()) {
			return errTestFailed
		}
		return nil
	case "remove":
		if t.at(steps) == nil {
			return errNoSuchPath
		}
		return t.change(change{op: v1beta1.OpRemove, steps: steps})
	case "move", "copy":
		value, err = t.take(base, operation.Get("from").Text(), op == "move", s)
		if err != nil {
			return fmt.Errorf("from: %w", err)
		}
	case "add", "replace":
		if value == nil {
			return errors.New("there is no value")
		}
	default:
		return errors.New("op must be add, remove, replace, move, copy or test")
	}
	switch parent := t.at(steps[:len(steps)-1]); {
	case !parent.IsContainer():
		return errors.New("the parent of that place is missing")
	case op == "replace" && parent.Kind() == doc.List:
		return t.change(change{op: v1beta1.OpReplace, steps: steps, value: value})
	}
	return t.change(change{op: v1beta1.OpAdd, steps: steps, value: value})
}

// take returns the value that a move or copy reads.
func (t *target) take(base []step, from string, remove bool, s *eval.Context) (*doc.Value, error) {
	steps, err := parsePointer(base, from)
	if err != nil {
		return nil, err
	}
	t.checkpoint(s) // the draft must not edit in place what then stands in two places
	value := t.at(steps)
	switch {
	case value == nil:
		return nil, errNoSuchPath
	case !t.budget.Write(value.Size()):
		return nil, t.budget.Err()
	case remove:
		err = t.change(change{op: v1beta1.OpRemove, steps: steps})
		t.draft.Settle()
	}
	return value, err
}
