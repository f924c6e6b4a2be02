package convert

import (
	"strings"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
	"dragnet/core/yamldoc"
)

// newOperation returns one whose path leads from the results of a select or, without one, from the object.
func newOperation(op v1beta1.PatchOp, selected string, path doc.Pointer, when cel.Expr) v1beta1.PatchOperation {
	o := v1beta1.PatchOperation{Op: op, Select: selected, Path: path.String()}
	switch {
	case selected != "":
		o.Path = "." + o.Path
	case o.Path == "":
		o.Path = "/"
	}
	if !when.Is(cel.True) {
		o.When = when.Lines(celWidth)
	}
	return o
}

// withValue gives an operation a constant as its value, and anything else as its cel.
func withValue(o v1beta1.PatchOperation, v value) v1beta1.PatchOperation {
	switch constant := v.constant; {
	case !constant.IsSet() || hasBraces(constant):
		o.CEL = v.orNull().Lines(celWidth)
	case constant.Kind() == doc.String && yamldoc.Scalar(constant.Text()) != constant.Text():
		o.Value = rawJSON(doc.NewString(string(constant.JSON()))) // a value that is a string is read as YAML
	default:
		o.Value = rawJSON(constant)
	}
	return o
}

// hasBraces reports whether a template would find an action in v.
func hasBraces(v *doc.Value) (found bool) {
	eachText(v, func(text string) { found = found || strings.Contains(text, "{{") })
	return found
}
