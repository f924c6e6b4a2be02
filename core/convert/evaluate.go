package convert

import (
	"slices"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
	"dragnet/core/lang/celexpr"
	"dragnet/core/lang/eval"
)

// operationOnly is a request of which only the operation is known.
type operationOnly v1beta1.Operation

func (operationOnly) Names() []string { return nil }

func (o operationOnly) Ref(string) (*doc.Value, error) {
	return doc.NewObject().With("operation", doc.NewString(string(o))), nil
}

// evaluate returns the answer of a test that reads nothing or, unless that is empty, only the operation.
func evaluate(test cel.Expr, operation v1beta1.Operation) (holds, known bool) {
	e, err := celexpr.Scope{}.Compile(test.String(), celexpr.Bool)
	readsMore := func(keys []string) bool {
		return operation == "" || !slices.Equal(keys, []string{celexpr.Request, "operation"})
	}
	if err != nil || slices.ContainsFunc(e.Reads(), readsMore) {
		return false, false
	}
	s := &eval.Context{Refs: operationOnly(operation)}
	holds = e.Holds(s)
	return holds, s.Budget.Err() == nil
}

// folded returns True or False for a test of constants, and any other as it is.
func folded(test cel.Expr) cel.Expr {
	if holds, known := evaluate(test, ""); known {
		return cel.Bool(holds)
	}
	return test
}
