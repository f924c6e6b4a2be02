package rule

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/core/doc"
	"dragnet/core/kube/schema"
	"dragnet/core/lang/eval"
)

// builtInRefs are the names under $.syntheticRefs that a lookup cannot take.
var builtInRefs = []string{
	eval.Authored, eval.Containers, eval.Namespace, eval.Node, eval.OldObject, eval.Params, eval.PodMetadata, eval.PodSpec, eval.Request,
}

// own is the data that a rule brings along.
type own struct {
	params     *doc.Value
	namespaces labels.Selector
	// refs lists the synthetic references that the rule reads; "" stands for all.
	refs []string
}

// Params returns spec.params, or nil.
func (r *Rule) Params() *doc.Value { return r.own.params }

// ReadsRef reports whether a select or template of the rule may read a synthetic reference.
func (r *Rule) ReadsRef(name string) bool {
	return slices.Contains(r.own.refs, name) || slices.Contains(r.own.refs, "")
}

// checkRefs refuses a reference that does not exist, as it would only ever be undefined.
func (c *compiler) checkRefs() {
	known := slices.Clone(builtInRefs)
	for _, ref := range c.spec.Refs {
		known = append(known, ref.As)
	}
	for _, read := range c.Reads {
		if len(read.Keys) == 0 || read.Keys[0] != eval.RefsKey {
			continue
		}
		name := ""
		if len(read.Keys) > 1 {
			name = read.Keys[1]
		}
		if name != "" && !slices.Contains(known, name) {
			c.Report(field.Invalid(read.At, field.OmitValueType{},
				fmt.Sprintf("the reference %q is neither built in nor the as of an entry in spec.refs; %s", name, schema.Suggest(name, known))))
		} else if !slices.Contains(c.own.refs, name) {
			c.own.refs = append(c.own.refs, name)
		}
	}
}
