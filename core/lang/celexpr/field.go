package celexpr

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/core/lang/selector"
)

// CompileField compiles a field of a rule, or reports why not and returns nil. hasItem says that item exists there.
func (s Scope) CompileField(unit *selector.Unit, at *field.Path, source string, result Result, hasItem bool) *Expression {
	e, err := s.Compile(source, result)
	if err != nil {
		unit.Check(at, source, err, nil)
		unit.Weigh(at, source, baseWeight+len(source))
		return nil
	}
	unit.Check(at, source, nil, e.Paths)
	if e.NeedsItem() && !hasItem {
		unit.Report(field.Invalid(at, source, "item exists only in a rule with forEach, or in an operation with a select"))
	}
	unit.Weigh(at, source, e.Weight())
	return e
}
