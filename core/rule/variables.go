package rule

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/core/kube/schema"
	"dragnet/core/lang/celexpr"
	"dragnet/core/lang/eval"
)

// maxVariables bounds the depth of one evaluation, and the search for a name.
const maxVariables = 100

// compileVariables follows the lookups, which variables may read, and precedes every other field with CEL.
func (c *compiler) compileVariables() {
	at := c.at.Child("variables")
	if len(c.spec.Variables) == 0 {
		return
	}
	if len(c.spec.Variables) > maxVariables {
		c.Report(field.TooMany(at, len(c.spec.Variables), maxVariables))
		return
	}
	for _, read := range c.Reads {
		if name, _ := eval.RefName(read.Keys); name == eval.Variables {
			c.Report(field.Invalid(read.At, field.OmitValueType{}, "a lookup cannot read variables"))
		}
	}
	if slices.ContainsFunc(c.Lookups, func(l Lookup) bool { return l.As == eval.Variables }) {
		c.Report(field.Forbidden(at, "a lookup is named variables"))
	}
	for i, spec := range c.spec.Variables {
		if !variableName.MatchString(spec.Name) {
			c.Report(field.Invalid(at.Index(i).Child("name"), spec.Name, "must be letters, digits and _, with no digit first"))
		} else if c.Variables.Find(spec.Name) != nil {
			c.Report(field.Duplicate(at.Index(i).Child("name"), spec.Name))
		}
		// Whether there is an item is checked where the variable is read.
		e := c.Variables.CompileField(&c.Unit, at.Index(i).Child("cel"), spec.CEL, celexpr.AnyValue, true)
		if e == nil {
			e, _ = c.Variables.Compile("null", celexpr.AnyValue) // so that what reads it is not refused too
		}
		c.Variables = c.Variables.With(spec.Name, e)
	}
}

// compileSelectedVariables finds the variables that selects and templates read.
func (c *compiler) compileSelectedVariables() {
	for _, read := range c.Reads {
		if name, _ := eval.RefName(read.Keys); name != eval.Variables || c.Variables == nil {
			continue
		}
		refuse := func(format string, args ...any) {
			c.Report(field.Invalid(read.At, field.OmitValueType{}, fmt.Sprintf(format, args...)))
		}
		if len(read.Keys) < 3 {
			refuse("variables must be followed by a name")
			continue
		}
		name := read.Keys[2]
		switch v := c.Variables.Find(name); {
		case v == nil:
			refuse("there is no variable %q in spec.variables; %s", name, schema.Suggest(name, c.Variables.Names()))
		case v.ItemReads() != nil:
			refuse("the variable %q reads item, so only CEL can read it", name)
		case c.SelectedVariables.Find(name) == nil:
			c.SelectedVariables = append(c.SelectedVariables, v)
		}
	}
}

// ThroughVariables returns paths from $, with what the variables among them read.
func (r *Rule) ThroughVariables(reads [][]string) [][]string {
	if r.SelectedVariables == nil {
		return reads
	}
	all := slices.Clone(reads)
	for _, v := range r.SelectedVariables {
		isRead := func(keys []string) bool {
			return len(keys) > 2 && slices.Equal(keys[:3], []string{eval.RefsKey, eval.Variables, v.Name})
		}
		if slices.ContainsFunc(reads, isRead) {
			all = append(all, v.Paths()...)
		}
	}
	return all
}
