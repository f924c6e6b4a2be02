package lint

import (
	"slices"
	"strings"

	"dragnet/core/doc"
	"dragnet/core/kube/schema"
	"dragnet/core/lang/selector"
)

var neverHolds = Check{
	ID:       "never-holds",
	Summary:  "A select, or a part of it, gives the same answer for every object.",
	Hint:     "dragnet explain shows what a select yields for an object",
	Severity: Error,
	run: func(p *pass) {
		for _, sel := range p.selects {
			if !p.full() && !sel.IsLiteral() {
				checkSelect(p, sel)
			}
		}
	},
}

// checkSelect refuses a select that can never hold, and only warns of a useless part in one that can.
func checkSelect(p *pass, sel *selection) {
	known := map[int][]place{}
	for _, path := range sel.paths {
		known[path.Offset] = path.places
	}
	shape, flaws := sel.Check(func(offset int) selector.Shape { return shapeAt(known[offset]) })
	problem, hint := whyNever(sel, shape)
	for _, flaw := range flaws {
		severity := Warning
		if flaw.Certain || problem != "" {
			severity = Error
		}
		p.report(severity, site{sel.field, Mark{Offset: flaw.Offset}}, flaw.Hint, flaw.Message)
	}
	if problem != "" && len(flaws) == 0 {
		p.report(Error, site{field: sel.field}, hint, problem)
	}
}

// whyNever returns "" if a select of that shape can hold, and so can its criterion.
func whyNever(sel *selection, shape selector.Shape) (problem, hint string) {
	results := shape.Types &^ selector.List
	if shape.Types.Has(selector.List) {
		results |= shape.Items
	}
	results &^= selector.Undefined
	const eachHint = "end the path with [*] to compare each item, or with the key to compare"
	switch c := sel.criterion; {
	case results == 0, results == selector.False && (c == nil || !c.Compares()):
		return "the select can never hold", ""
	case c == nil:
	case shape.Types == selector.True && c.Negate && !c.Compares():
		return "the select always holds, so with negate the criterion never does", ""
	case c.Values != nil && !slices.ContainsFunc(c.Values, func(text string) bool { return isTextOf(text, results) }):
		if results.Has(selector.List | selector.Map) {
			hint = eachHint
		}
		return "each result is " + results.String() + ", and never has the text that it is compared with", hint
	case c.Pattern != nil && results == selector.List && !c.Pattern.MayMatchBetween('[', ']'):
		return "each result is a list, and so the text [a b], which matchRegex never matches", eachHint
	}
	return "", ""
}

// isTextOf reports whether a value of one of the types may be compared as that text.
func isTextOf(text string, types selector.Types) bool {
	possible := selector.TypeOf(doc.NewString(text))
	switch {
	case possible == selector.NumericText:
		possible |= selector.Number
	case text == "true":
		possible |= selector.True
	case text == "false":
		possible |= selector.False
	case strings.HasPrefix(text, "["):
		possible |= selector.List
	case strings.HasPrefix(text, "map["):
		possible |= selector.Map
	}
	return types.Has(possible)
}

// shapeAt returns what the schemas say of the value at any of some places.
func shapeAt(places []place) (shape selector.Shape) {
	if !all(places, isCertain) {
		return selector.AnyShape
	}
	for _, at := range places {
		shape.Types |= typesOfForm[at.form()]
		if at.form() == schema.List {
			shape.Items |= typesOfForm[at.each().form()]
		}
	}
	return shape
}

// isCertain is false within params and below a custom resource's top, where any metadata is only taken to be an object's.
func isCertain(at place) bool {
	for k := at.keys; k != nil; k = k.parent {
		if k.in == nil {
			return false
		}
	}
	return at.form() != schema.Unknown
}

var typesOfForm = map[schema.Form]selector.Types{
	schema.Unknown: selector.AnyType, schema.Struct: selector.Map, schema.Map: selector.Map, schema.List: selector.List,
	schema.String: selector.String, schema.Bytes: selector.String, schema.Time: selector.String, schema.Bool: selector.Bool,
	schema.Int32: selector.Number, schema.Int64: selector.Number, schema.Float: selector.Number,
	schema.Quantity: selector.Numeric, schema.IntOrString: selector.Number | selector.String,
}
