package rule

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/core/doc"
	"dragnet/core/kube/schema"
	"dragnet/core/lang/celexpr"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/render"
)

// Facts is what a rule reads and writes, as far as its selects, templates and CEL tell without being run.
//
// A path is the constant keys that it begins with, and stands for everything below them. An empty one is the
// whole object, which does not include the synthetic references.
type Facts struct {
	// Reads holds paths from $. What CEL reads is given as the path of the same value in a select.
	Reads [][]string
	// Writes holds the paths that a Patch rule may change.
	Writes [][]string
	// Refs lists the synthetic references in Reads. It has "" if the rule may read any.
	Refs []string
	// SecretLookups names the lookups that are for Secrets.
	SecretLookups []string
	// NodeDetails says that the rule may read more of the node reference than its name and labels.
	NodeDetails bool
	// Clock says that the verdict depends on the time, and Random that it differs from one run to the next.
	Clock, Random bool
}

// ReadsRef reports whether the rule may read a synthetic reference.
func (f *Facts) ReadsRef(name string) bool {
	return slices.Contains(f.Refs, name) || slices.Contains(f.Refs, "")
}

// ReadsUser reports whether the rule may read who sends the request.
func (f *Facts) ReadsUser() bool {
	return slices.ContainsFunc(f.Reads, func(keys []string) bool {
		return len(keys) > 0 && doc.Overlap(keys, []string{eval.RefsKey, eval.Request, "userInfo"})
	})
}

// MayWrite reports whether the rule may change anything at or below a path.
func (f *Facts) MayWrite(path ...string) bool {
	return slices.ContainsFunc(f.Writes, func(keys []string) bool { return doc.Overlap(keys, path) })
}

// WritesOnly reports whether all that the rule may change is in one field of the object.
func (f *Facts) WritesOnly(key string) bool {
	return !slices.ContainsFunc(f.Writes, func(keys []string) bool { return len(keys) == 0 || keys[0] != key })
}

// builtInRefs are the names under $.syntheticRefs that a lookup cannot take.
var builtInRefs = []string{
	eval.Authored, eval.Containers, eval.Namespace, eval.Node, eval.OldObject, eval.Params, eval.PodMetadata, eval.PodSpec, eval.Request,
}

// IsReservedRef reports whether a new lookup should not take a name.
func IsReservedRef(name string) bool {
	return name == eval.Variables || name == celexpr.Object || slices.Contains(builtInRefs, name)
}

func (f *Facts) addTemplates(templates render.Outline) {
	f.Clock = f.Clock || slices.ContainsFunc(templates.Functions, render.IsClockFunction)
	f.Random = f.Random || slices.ContainsFunc(templates.Functions, render.IsRandomFunction)
}

// compileFacts needs every other field. It refuses a reference that does not exist, as that would only ever be undefined.
func (c *compiler) compileFacts() {
	known := slices.Clone(builtInRefs)
	for _, ref := range c.spec.Refs {
		known = append(known, ref.As)
	}
	if c.Variables != nil {
		known = append(known, eval.Variables)
	}
	f := &c.Facts
	for _, read := range c.Reads {
		f.Reads = append(f.Reads, read.Keys)
		name, isRef := eval.RefName(read.Keys)
		switch {
		case !isRef || slices.Contains(f.Refs, name):
		case name == "" || slices.Contains(known, name):
			f.Refs = append(f.Refs, name)
		default:
			c.Report(field.Invalid(read.At, field.OmitValueType{}, fmt.Sprintf(
				"the reference %q is neither built in nor the as of an entry in spec.refs; %s", name, schema.Suggest(name, known))))
		}
	}
	if len(c.Errors) > 0 {
		return
	}
	f.addTemplates(render.OutlineOf(c.Message))
	for _, operation := range c.Patch.Outline() {
		f.Writes = append(f.Writes, operation.Target())
		f.addTemplates(render.OutlineOf(operation.Actions...))
		f.addTemplates(operation.Value.Outline())
	}
	c.compileRefReads()
	f.Reads, f.Writes = distinct(f.Reads), distinct(f.Writes)
}

func distinct(paths [][]string) [][]string {
	slices.SortFunc(paths, slices.Compare)
	return slices.Clone(slices.CompactFunc(paths, slices.Equal))
}
