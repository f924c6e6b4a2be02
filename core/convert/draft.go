package convert

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	v1 "k8s.io/apiextensions-api/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/lint"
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
	// isException says that it is to be a ModRuleException, which has no operations of its own.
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

var mention = regexp.MustCompile(`\b(variables|refs|syntheticRefs)\s*(?:\.\??\s*|\[\??\\?["'])(\w+)`)

// dropUnused leaves out the variables and lookups that nothing reads.
func (d *draft) dropUnused() {
	variables, refs := d.Variables, d.Refs
	d.Variables, d.Refs = nil, nil
	used := sets.New[string]()
	note := func(v *doc.Value) {
		eachText(v, func(text string) {
			text = strings.ReplaceAll(text, "syntheticRefs.variables", "variables")
			for _, found := range mention.FindAllStringSubmatch(text, -1) {
				used.Insert(strings.Replace(found[1], "syntheticRefs", "refs", 1) + "." + found[2])
			}
		})
	}
	note(documentOf(d.ModRuleSpec))
	for _, v := range slices.Backward(variables) {
		if used.Has("variables." + v.Name) {
			d.Variables = slices.Insert(d.Variables, 0, v)
			note(documentOf(v))
		}
	}
	for _, ref := range slices.Backward(refs) {
		if used.Has("refs." + ref.As) {
			d.Refs = slices.Insert(d.Refs, 0, ref)
			note(documentOf(ref))
		}
	}
}

// eachText visits the keys and the strings in v.
func eachText(v *doc.Value, visit func(string)) {
	visit(v.Text())
	for _, m := range v.Members() {
		visit(m.Key)
		eachText(m.Value, visit)
	}
}

// tidy leaves out what is the default anyway.
func (d *draft) tidy() {
	d.dropUnused()
	if d.Action == v1beta1.Enforce {
		d.Action = ""
	}
	if slices.Equal(d.AdmissionOperations, createAndUpdate) {
		d.AdmissionOperations = nil
	}
	// Elsewhere, a patch that cannot be applied refuses the request.
	if d.Type == v1beta1.TypePatch {
		d.FailurePolicy = cmp.Or(d.FailurePolicy, v1beta1.Fail)
	}
	if d.namespace != "" || d.TargetNamespaceRegex == everywhere && (d.NamespaceSelector != nil || d.targets.allClusterScoped()) {
		d.TargetNamespaceRegex = ""
	}
	if len(d.Match) == 0 && d.ForEach == "" && d.Type != v1beta1.TypeVerify {
		d.Match = []v1beta1.Criterion{{Select: "$.kind"}}
		if d.derived {
			d.Match[0].Select = "$.syntheticRefs.podSpec"
		}
	}
}

var notInObjectName = regexp.MustCompile(`[^a-z0-9]+`)

// objectName returns a valid name that no earlier rule has.
func (c *conversion) objectName(kind, namespace, wanted string) string {
	const maxName = 200
	base := cmp.Or(strings.Trim(notInObjectName.ReplaceAllString(strings.ToLower(wanted), "-"), "-"), "rule")
	if len(base) > maxName {
		base = fmt.Sprintf("%s%.4x", base[:maxName], sha256.Sum256([]byte(wanted)))
	}
	name := base
	for i := 2; c.names[kind+"/"+namespace+"/"+name]; i++ {
		name = fmt.Sprintf("%s-%d", base, i)
	}
	c.names[kind+"/"+namespace+"/"+name] = true
	return name
}

func (c *conversion) manifest(kind string, d *draft, spec *doc.Value) *doc.Value {
	text := doc.NewString
	namespace := cmp.Or(d.namespace, c.SystemNamespace)
	d.name = c.objectName(kind, namespace, d.name)
	annotations := doc.NewObject().With(PolicyAnnotation, text(d.policy))
	if d.rule != "" {
		annotations = annotations.With(RuleAnnotation, text(d.rule))
	}
	metadata := doc.NewObject().With("name", text(d.name)).With("namespace", text(namespace)).With("annotations", annotations)
	return doc.NewObject().With("apiVersion", text(v1beta1.GroupVersion.String())).With("kind", text(kind)).
		With("metadata", metadata).With("spec", inReadingOrder(spec))
}

// leaveOutWorkloads drops the resources of a rule that covers Pods and all workloads anyway, as it reads a pod view.
func (c *conversion) leaveOutWorkloads(d *draft) {
	if !d.derived || d.Type != v1beta1.TypeReject || len(distinct(d.Resources)) != 1+len(rule.Workloads) {
		return
	}
	short := &v1beta1.ModRule{Spec: d.ModRuleSpec}
	short.Namespace, short.Spec.Resources = c.SystemNamespace, nil
	if compiled, _ := rule.Compile(short, c.SystemNamespace); compiled != nil && compiled.Scope.Coverage == rule.PodTemplates {
		d.Resources = nil
	}
}

// finish adds the ModRule to p, if a cluster would take it.
func (c *conversion) finish(d *draft, p *Policy) {
	if d.namespace == c.SystemNamespace {
		d.at.refuse("no rule applies in the system namespace")
	}
	// The API server shows its admission policies to no other engine either, so those may be named along with others.
	isHidden := func(api kube.API) bool { return rule.NeverSent(api) && api.Group != admissionGroup }
	if d.Type != v1beta1.TypeGenerate && (d.targets.every(rule.NeverSent) || slices.ContainsFunc(d.targets.apis, isHidden)) {
		d.at.refuse("no rule sees webhook configurations, admission policies, or token and access reviews")
	}
	d.tidy()
	c.leaveOutWorkloads(d)
	manifest := c.manifest(v1beta1.Kind, d, documentOf(d.ModRuleSpec))
	compiled, errs := rule.Load(manifest.JSON(), c.SystemNamespace, nil)
	if compiled != nil {
		errs = lint.Refusals(compiled)
	}
	if len(errs) > 0 {
		d.at.refuse("as a ModRule it would be refused: %s: %s", errs[0].Field, cmp.Or(errs[0].Detail, errs[0].ErrorBody()))
	}
	d.checkRequestReads(compiled)
	p.Objects, p.Rules = append(p.Objects, manifest), append(p.Rules, compiled)
}

// checkRequestReads refuses a rule that reads what Dragnet does not know of a request.
func (d *draft) checkRequestReads(r *rule.Rule) {
	if d.Type == v1beta1.TypeGenerate && (r.Facts.ReadsUser() || r.Facts.ReadsRef("oldObject")) {
		d.at.refuse("it reads the user or the old object, and a Generate rule sees only stored objects")
	}
	known := strings.Fields("operation userInfo dryRun subResource name namespace kind resource")
	for _, keys := range r.Facts.Reads {
		if len(keys) > 2 && keys[0] == "syntheticRefs" && keys[1] == "request" && !slices.Contains(known, keys[2]) {
			d.at.refuse("it reads request.%s, which a ModRule cannot see", keys[2])
		}
	}
}

// escapeTemplate returns a template that prints text.
func escapeTemplate(text string) string { return strings.ReplaceAll(text, "{{", `{{ "{{" }}`) }
