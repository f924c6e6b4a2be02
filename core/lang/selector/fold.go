package selector

import (
	"cmp"
	"slices"
)

// folder evaluates the constant parts of a tree, so that their errors are found at compile time and a key
// such as "a" + "b" is known. All parts share one budget, which bounds the time of compiling.
type folder struct {
	env Env
	err error
}

func (f *folder) fold(x expr) expr {
	f.foldAll(operandsOf(x))
	switch x := x.(type) {
	case *path:
		for i, s := range x.steps {
			f.foldAll(s.args)
			if s.kind == computedStep {
				x.steps[i] = stepTo(s.args[0], s.offset)
			}
		}
	case *call:
		if !slices.ContainsFunc(x.args, isVariable) {
			return f.evaluate(x)
		}
	case *chain:
		variable := slices.IndexFunc(x.operands, isVariable)
		if variable < 0 {
			return f.evaluate(x)
		}
		if last := variable - 1; last > 0 {
			head := f.evaluate(&chain{x.operands[:variable], x.operators[:last]})
			return &chain{slices.Concat([]expr{head}, x.operands[variable:]), x.operators[last:]}
		}
	}
	return x
}

func (f *folder) evaluate(x expr) expr {
	if f.err != nil {
		return x
	}
	v, err := x.eval(&f.env, nil)
	f.err = cmp.Or(f.env.Context.Budget.Err(), err)
	return constant{value: v}
}

func (f *folder) foldAll(operands []expr) {
	for i, x := range operands {
		operands[i] = f.fold(x)
	}
}

func isVariable(x expr) bool {
	_, isConstant := x.(constant)
	return !isConstant
}
