// Package convert turns the policies of other admission engines into ModRules. It is `dragnet import`.
//
// A policy is converted whole or not at all. Each source has a converter that reads it through node, which refuses every field
// that the converter does not name, and fills in drafts. A draft becomes a ModRule only if that compiles.
//
//   - admission*.go: Kubernetes' own policies, and what Kyverno's CEL policies and Gatekeeper share with them.
//   - kyverno*.go: ClusterPolicy and Policy. jmes*.go translates their JMESPath to CEL, with the types of value.go.
//   - gatekeeper*.go: constraints and mutators.
//   - draft.go, finish.go, write.go: the rule in the making, its checks, and its YAML.
package convert

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/rule"
)

// The annotations of a converted rule.
const (
	PolicyAnnotation = "import.kubemod.io/policy"
	RuleAnnotation   = "import.kubemod.io/rule"
)

// Options says where the rules will run.
type Options struct {
	SystemNamespace string
	// Namespace is that of a namespaced policy which names none.
	Namespace string
	// Kinds knows the resources of kinds. The CRDs among the objects are added to it.
	Kinds *kube.Kinds
	// Library holds the rules that ship with Dragnet, as NAME.yaml. Those of the Pod Security Standards are copied.
	Library fs.FS
}

// Policy is what became of one policy or exception.
type Policy struct {
	Source *doc.Value
	// Refusal is nil if it was converted.
	Refusal *Refusal
	// Comment is its title and description, and Notes what its new owner must know.
	Comment, Notes []string
	// Objects holds the ModRules or ModRuleExceptions, and Rules the former compiled.
	Objects []*doc.Value
	Rules   []*rule.Rule

	drafts []*draft
	kinds  *kube.Kinds
}

// Refusal says why a policy is not converted.
type Refusal struct {
	// Object is the policy, or one that belongs to it, such as its binding. Field is a path such as spec.rules[0].match.
	Object        *doc.Value
	Field, Reason string
}

func (r *Refusal) Error() string { return strings.TrimPrefix(r.Field+": "+r.Reason, ": ") }

// conversion is one run.
type conversion struct {
	Options
	objects  []node
	policies []*Policy
	// names holds the IDs of the rules so far.
	names map[string]bool
}

// converter fills in a Policy, or panics with a *Refusal.
type converter func(c *conversion, source node, p *Policy)

// The API groups of the sources.
const (
	admissionGroup  = "admissionregistration.k8s.io"
	kyvernoGroup    = "kyverno.io"
	kyvernoCELGroup = "policies.kyverno.io"
	constraintGroup = "constraints.gatekeeper.sh"
	templateGroup   = "templates.gatekeeper.sh"
	mutatorGroup    = "mutations.gatekeeper.sh"
)

// IsSource reports whether the objects of a kind are policies, or belong to one.
func IsSource(group, kind string) bool {
	if group == admissionGroup {
		return strings.Contains(kind, "AdmissionPolicy")
	}
	if group == kyvernoGroup {
		return strings.HasSuffix(kind, "Policy") || kind == "PolicyException"
	}
	return slices.Contains([]string{kyvernoCELGroup, constraintGroup, templateGroup, mutatorGroup, "expansion.gatekeeper.sh"}, group)
}

func converterFor(source node) converter {
	switch group, kind := source.group(), strings.TrimPrefix(source.kind(), "Namespaced"); {
	case !IsSource(group, kind):
		return nil
	case kind == "PolicyException":
		return (*conversion).kyvernoException
	case group == admissionGroup && strings.HasSuffix(kind, "Binding"):
		return (*conversion).checkBinding
	case group == admissionGroup:
		return (*conversion).admissionPolicy
	case group == kyvernoGroup && (kind == "ClusterPolicy" || kind == "Policy"):
		return (*conversion).kyvernoPolicy
	case group == kyvernoCELGroup && kyvernoCELFields[kind] != "":
		return (*conversion).kyvernoCELPolicy
	case group == templateGroup:
		return (*conversion).checkTemplate
	case group == constraintGroup:
		return (*conversion).constraint
	case group == mutatorGroup && slices.Contains([]string{"Assign", "AssignMetadata", "ModifySet"}, kind):
		return (*conversion).mutator
	}
	return func(_ *conversion, source node, _ *Policy) { source.get("kind").refuse("this kind is not converted") }
}

func (n node) group() string { return kube.KindOf(n.object).Group }

// Convert returns a Policy for each object that is one, with the exceptions last. It passes over other objects.
func Convert(objects []*doc.Value, options Options) []*Policy {
	c := &conversion{Options: options, names: map[string]bool{}}
	c.Kinds = cmp.Or(c.Kinds, kube.BuiltIn()).WithCRDs(objects)
	var exceptions []node
	for _, object := range objects {
		if source := rootOf(object); source.kind() == "PolicyException" {
			exceptions = append(exceptions, source)
		} else {
			c.objects = append(c.objects, source)
		}
	}
	seen := map[string]bool{}
	for _, source := range slices.Concat(c.objects, exceptions) {
		convert := converterFor(source)
		if convert == nil {
			continue
		}
		metadata := source.value.Get("metadata")
		id := fmt.Sprint(source.group(), source.kind(), metadata.Get("namespace"), metadata.Get("name"))
		if seen[id] {
			convert = func(*conversion, node, *Policy) {
				source.get("metadata", "name").refuse("an earlier object has this name")
			}
		}
		seen[id] = true
		p := c.run(convert, source)
		if p.Refusal != nil && source.kind() == "PolicyException" {
			c.noteMissingException(source.value)
		}
		if p.Refusal != nil || p.Objects != nil {
			c.policies = append(c.policies, p)
		}
	}
	return c.policies
}

func (c *conversion) run(convert converter, source node) (p *Policy) {
	defer func() {
		fault := recover()
		if refusal, isRefusal := fault.(*Refusal); isRefusal {
			p = &Policy{Source: source.value, Refusal: refusal}
		} else if fault != nil {
			p = &Policy{Source: source.value, Refusal: &Refusal{Object: source.value, Reason: fmt.Sprintf("internal error: %v", fault)}}
		}
	}()
	if source.value.Size() > rule.MaxSize {
		source.refuse("it is larger than a cluster can store")
	}
	p = &Policy{Source: source.value, kinds: c.Kinds}
	p.describe(source)
	convert(c, source.only("apiVersion kind metadata spec status"), p)
	for _, d := range p.drafts {
		c.finish(d, p)
	}
	return p
}

// describe takes the title and description from where each engine's authors put them.
func (p *Policy) describe(source node) {
	for _, key := range []string{
		"policies.kyverno.io/title", "metadata.gatekeeper.sh/title",
		"policies.kyverno.io/description", "description", "kubernetes.io/description",
	} {
		if text := source.annotation(key); strings.TrimSpace(text) != "" {
			p.Comment = append(p.Comment, text)
		}
	}
}

func (p *Policy) note(text string) {
	if !slices.Contains(p.Notes, text) {
		p.Notes = append(p.Notes, text)
	}
}

// find returns the objects of a kind for which test holds.
func (c *conversion) find(group, kind string, test func(*doc.Value) bool) (found []node) {
	for _, n := range c.objects {
		if n.kind() == kind && n.group() == group && test(n.value) {
			found = append(found, n)
		}
	}
	return found
}
