package convert

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
	"dragnet/core/kube"
	"dragnet/core/lang/celexpr"
)

// celPolicy copies the expressions of a policy that is written as Kubernetes' own are, and keeps their text.
type celPolicy struct {
	*conversion
	d *draft
	// renames holds the starts of paths that have another name in a ModRule, each before its replacement.
	renames []string
	// kyverno says that the policy may call Kyverno's own functions.
	kyverno bool
}

var requestPresence = regexp.MustCompile(`has\(\s*request\.(name|namespace|subResource)\s*\)|request\.\?(name|namespace|subResource)\b`)

// expression returns the text of an expression for the rule d.
func (p *celPolicy) expression(d *draft, n node) string {
	source := p.withSafeMacroVariables(strings.TrimSpace(n.required().text()), n)
	// The API server leaves these out where Dragnet has them empty.
	source = requestPresence.ReplaceAllStringFunc(source, func(found string) string {
		groups := requestPresence.FindStringSubmatch(found)
		if groups[1] != "" {
			return `(request.` + groups[1] + ` != "")`
		}
		return "optional.ofNonZeroValue(request." + groups[2] + ")"
	})
	if namespace := d.targets.namespaceName(); !namespace.Is(requestNamespace) {
		source = cel.Rewrite(source, "request.namespace", "("+namespace.String()+")")
	}
	if p.kyverno {
		source = p.withoutKyvernoCalls(d, n, source)
	}
	if d.targets.allNamespaced() { // the name needs no lookup
		source = cel.Rewrite(source, "namespaceObject.metadata.name", "request.namespace")
	}
	// A variable is always there, and what takes its place may be no field.
	source = cel.ReplaceCalls(source, "has", func(args []string) string {
		if len(args) == 1 && strings.Count(args[0], ".") == 1 && strings.HasPrefix(args[0], "variables.") {
			return "true"
		}
		return "has(" + strings.Join(args, ",") + ")"
	})
	source = cel.Rewrite(source, p.renames...)
	if slices.ContainsFunc(cel.Chains(source), func(chain string) bool { return startsWith(chain, "authorizer") }) {
		n.refuse("authorizer is not converted: a ModRule cannot ask what a user may do")
	}
	if err := celexpr.Check(source); err != nil {
		n.refuse("the expression is not converted: %v", err)
	}
	return cel.Wrap(source, celWidth)
}

// macroVariables finds the one or two variables of a macro.
var macroVariables = regexp.MustCompile(`\.\s*(?:all|exists|exists_one|existsOne|map|filter|sortBy|transform\w+|opt\w*Map)` +
	`\(\s*(\w+)\s*,(?:\s*(\w+)\s*,)?`)

// withSafeMacroVariables renames the variables of macros that would hide what the conversion writes into the expression.
func (p *celPolicy) withSafeMacroVariables(source string, at node) string {
	for _, found := range macroVariables.FindAllStringSubmatch(source, -1) {
		for _, name := range found[1:] {
			switch {
			case name == "refs", name == "item" && slices.Contains(p.renames, "item"):
				source = cel.Rewrite(source, name, unusedName("element", func(other string) bool { return strings.Contains(source, other) }))
			case slices.Contains(strings.Fields("object oldObject namespaceObject request params variables"), name):
				at.refuse("a macro's variable must not be called %s", name)
			}
		}
	}
	return source
}

// variables adds those of the policy under their own names, so it comes before any other variable is added.
func (p *celPolicy) variables(list node) {
	for _, v := range list.items() {
		v.only("name expression")
		name, source := v.get("name").required().text(), p.expression(p.d, v.get("expression"))
		if slices.ContainsFunc(p.d.Variables, func(other v1beta1.Variable) bool { return other.Name == name }) {
			other := p.d.addVariable(name, source)
			p.renames = append(p.renames, "variables."+name, "variables."+other)
			continue
		}
		p.d.Variables = append(p.d.Variables, v1beta1.Variable{Name: name, CEL: source})
	}
}

// conditions makes one criterion of all, since one that is false counts even if another fails.
func (p *celPolicy) conditions(list node) {
	var tests []cel.Expr
	for _, condition := range list.items() {
		tests = append(tests, cel.Source(p.expression(p.d, condition.only("name expression").get("expression"))))
	}
	if test := cel.And(tests...); !test.Is(cel.True) && !p.d.narrowOperations(test) {
		p.d.Match = append(p.d.Match, v1beta1.Criterion{CEL: test.Lines(celWidth)})
	}
}

// validations returns a Reject rule for each. message is for those that have none.
func (p *celPolicy) validations(list node, message string) (drafts []*draft) {
	all := list.required().items()
	for i, v := range all {
		v.only("expression message messageExpression reason")
		d := p.d.part(i, len(all))
		d.at = v
		if source := p.expression(d, v.get("expression")); source != "false" {
			d.Match = append(d.Match, v1beta1.Criterion{CEL: source, Negate: true})
		}
		if !v.get("messageExpression").isEmpty() {
			d.MessageExpression = p.expression(d, v.get("messageExpression"))
		}
		d.RejectMessage = escapeTemplate(strings.TrimSpace(cmp.Or(v.get("message").text(), message)))
		if d.RejectMessage == "" && d.MessageExpression == "" {
			d.RejectMessage = escapeTemplate("failed expression: " + strings.TrimSpace(v.get("expression").text()))
		}
		drafts = append(drafts, d)
	}
	return drafts
}

// readThroughPodViews makes expressions for Pods read the pod template of a workload.
func (p *celPolicy) readThroughPodViews() {
	old := func(key string) string { return "variables." + p.d.oldPodTemplate() + "." + key }
	p.renames = append(p.renames,
		"object.metadata.namespace", "object.metadata.namespace", "object.spec", "refs.podSpec", "object.metadata", "refs.podMetadata",
		"oldObject.metadata.namespace", "oldObject.metadata.namespace", "oldObject.spec", old("spec"), "oldObject.metadata", old("metadata"))
}

// oldPodTemplate returns the name of a variable that holds the stored Pod, or the stored workload's template.
func (d *draft) oldPodTemplate() string {
	return d.addVariable("oldPod", `oldObject == null || oldObject.kind == "Pod" ? oldObject :`+"\n"+
		`oldObject.kind == "CronJob" ? oldObject.spec.jobTemplate.spec.template : oldObject.spec.template`)
}

func (n node) failurePolicy() v1beta1.FailurePolicy {
	return v1beta1.FailurePolicy(n.choice(string(v1beta1.Fail), string(v1beta1.Ignore)))
}

// validationAction returns the strongest of validationActions. Dragnet records every rejection and warning, as Audit asks.
func (n node) validationAction() v1beta1.Action {
	named := n.choices("Deny", "Warn", "Audit")
	switch {
	case named == nil || slices.Contains(named, "Deny"):
		return v1beta1.Enforce
	case slices.Contains(named, "Warn"):
		return v1beta1.Warn
	}
	return v1beta1.Audit
}

// lookupKind returns the kind of a resource, which must be known.
func (c *conversion) lookupKind(at node, apiVersion, resource string) kube.API {
	for _, api := range c.Kinds.All() {
		group, version, hasGroup := strings.Cut(apiVersion, "/")
		if !hasGroup {
			group, version = "", apiVersion
		}
		if api.Resource == (kube.Resource{Group: group, Name: resource}) {
			api.Version, api.Kind.Version = version, version
			return api
		}
	}
	at.refuse("the kind of the resource %s in %s is not known: give its CustomResourceDefinition too", resource, apiVersion)
	return kube.API{}
}
