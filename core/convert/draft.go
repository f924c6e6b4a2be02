package convert

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	v1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
	"dragnet/core/rule"
)

// draft is a ModRule in the making.
type draft struct {
	v1beta1.ModRuleSpec
	// at is the part of the source that it is made from.
	at node
	// name is what the rule would like to be called. namespace is empty for the system namespace.
	name, namespace string
	// policy and rule are for the annotations.
	policy, rule string
	targets      targets
	// derived says that the rule is one for Pods which the source engine extends to workloads.
	derived bool
	// isException says that it is to be a ModRuleException, which has no operations of its own. Its Type is set
	// only if one of its rules mutates.
	isException bool
}

// clone returns a copy that can be added to.
func (d *draft) clone() *draft {
	c := *d
	c.ModRuleSpec = *d.DeepCopy()
	return &c
}

// part returns a copy for part i of so many, each of which needs a rule of its own.
func (d *draft) part(i, of int) *draft {
	c := d.clone()
	if of > 1 {
		c.name = fmt.Sprintf("%s-%d", d.name, i+1)
	}
	return c
}

// celWidth leaves room for the indentation in a line of 120 columns.
const celWidth = 108

// require adds criteria for a test. A part that only asks for the operation narrows those of the rule instead.
func (d *draft) require(test cel.Expr) {
	for _, part := range test.Conjuncts() {
		if !part.Is(cel.True) && !d.narrowOperations(part) {
			d.Match = append(d.Match, v1beta1.Criterion{CEL: part.Lines(celWidth)})
		}
	}
}

// criteriaReads returns the chains of names in the CEL of the criteria, and in the variables that they read.
func (d *draft) criteriaReads() (chains []string) {
	for _, criterion := range d.Match {
		chains = append(chains, cel.Chains(criterion.CEL)...)
	}
	for _, v := range slices.Backward(d.Variables) {
		if slices.ContainsFunc(chains, func(chain string) bool { return startsWith(chain, "variables."+v.Name) }) {
			chains = append(chains, cel.Chains(v.CEL)...)
		}
	}
	return chains
}

// startsWith reports whether a chain of names begins with any of the others. An optional step counts as a plain one.
func startsWith(chain string, starts ...string) bool {
	chain = strings.ReplaceAll(chain, "?", "") + "."
	return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(chain, start+".") })
}

var notInName = regexp.MustCompile(`[^a-zA-Z0-9_]+`)

// unusedName returns a name that CEL can read, and that is not taken.
func unusedName(wanted string, taken func(string) bool) string {
	base := strings.Trim(notInName.ReplaceAllString(wanted, "_"), "_")
	if !cel.IsField(base) {
		base = "v" + base
	}
	name := base
	for i := 2; taken(name); i++ {
		name = fmt.Sprint(base, i)
	}
	return name
}

// addVariable returns the name under which the rule has it.
func (d *draft) addVariable(wanted, source string) string {
	if at := slices.IndexFunc(d.Variables, func(v v1beta1.Variable) bool { return v.CEL == source }); at >= 0 {
		return d.Variables[at].Name
	}
	name := unusedName(wanted, func(name string) bool {
		return slices.ContainsFunc(d.Variables, func(v v1beta1.Variable) bool { return v.Name == name })
	})
	d.Variables = append(d.Variables, v1beta1.Variable{Name: name, CEL: source})
	return name
}

// addRef returns the name under which the rule has the lookup.
func (d *draft) addRef(ref v1beta1.Ref) string {
	for _, other := range d.Refs {
		same := ref
		same.As = other.As
		if same == other {
			return other.As
		}
	}
	ref.As = unusedName(ref.As, func(name string) bool {
		return rule.IsReservedRef(name) || slices.ContainsFunc(d.Refs, func(other v1beta1.Ref) bool { return other.As == name })
	})
	d.Refs = append(d.Refs, ref)
	return ref.As
}

func rawJSON(v *doc.Value) *v1.JSON { return &v1.JSON{Raw: v.JSON()} }

func documentOf[T any](value T) *doc.Value {
	data, _ := json.Marshal(value) // the API's types always encode
	v, _ := doc.Parse(data)
	return v
}

// eachText visits the keys and the strings in v.
func eachText(v *doc.Value, visit func(string)) {
	visit(v.Text())
	for _, m := range v.Members() {
		visit(m.Key)
		eachText(m.Value, visit)
	}
}

// escapeTemplate returns a template that prints text.
func escapeTemplate(text string) string { return strings.ReplaceAll(text, "{{", `{{ "{{" }}`) }

// mapTexts returns v with each key and string replaced.
func mapTexts(v *doc.Value, replace func(string) string) *doc.Value {
	if v.Kind() == doc.String {
		return doc.NewString(replace(v.Text()))
	}
	if !v.IsContainer() {
		return v
	}
	members := slices.Clone(v.Members())
	for i, m := range members {
		members[i].Value = mapTexts(m.Value, replace)
		if v.Kind() == doc.Object {
			members[i].Key = replace(m.Key)
		}
	}
	return doc.Container(v.Kind(), members)
}
