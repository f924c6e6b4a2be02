package convert

import (
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
)

// This file has the operations that a rule runs on.

var allOperations = []v1beta1.Operation{v1beta1.Create, v1beta1.Update, v1beta1.Delete, v1beta1.Connect}

// operations reads a list of them, in which * stands for all.
func (n node) operations() (operations []v1beta1.Operation) {
	named := n.choices("CREATE", "UPDATE", "DELETE", "CONNECT", "*")
	for _, o := range allOperations {
		if slices.Contains(named, string(o)) || slices.Contains(named, "*") {
			operations = append(operations, o)
		}
	}
	return operations
}

// setOperations needs the resources. Only a subresource has a CONNECT.
func (d *draft) setOperations(operations []v1beta1.Operation) {
	hasSubresource := slices.ContainsFunc(d.Resources, func(r string) bool { return strings.Contains(r, "/") })
	d.AdmissionOperations = nil
	for _, o := range allOperations {
		if slices.Contains(operations, o) && (o != v1beta1.Connect || hasSubresource) {
			d.AdmissionOperations = append(d.AdmissionOperations, o)
		}
	}
	if d.AdmissionOperations == nil {
		d.at.refuse("it runs on no operation that its resources have")
	}
}

// operationTest tests for some of the rule's operations.
func (d *draft) operationTest(operations []v1beta1.Operation) cel.Expr {
	var names []string
	for _, o := range d.Operations() {
		if slices.Contains(operations, o) {
			names = append(names, string(o))
		}
	}
	if len(names) == len(d.Operations()) {
		return cel.True
	}
	return matchesGlobs(requestOperation, names...)
}

func (d *draft) narrowOperations(test cel.Expr) bool {
	if d.isException {
		return false
	}
	var left []v1beta1.Operation
	for _, operation := range d.Operations() {
		holds, known := evaluate(test, operation)
		if !known {
			return false
		}
		if holds {
			left = append(left, operation)
		}
	}
	if left != nil {
		d.AdmissionOperations = left
	}
	return left != nil
}

func (d *draft) runsOn(operation v1beta1.Operation) bool {
	return slices.Contains(d.Operations(), operation)
}

// dropDelete is for the rules that the source engine does not run on DELETE.
func (d *draft) dropDelete() {
	d.AdmissionOperations = slices.DeleteFunc(slices.Clone(d.Operations()), func(o v1beta1.Operation) bool { return o == v1beta1.Delete })
	if len(d.AdmissionOperations) == 0 {
		d.at.refuse("it runs only on DELETE, where it does nothing")
	}
}
