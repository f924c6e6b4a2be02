package rule

import (
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/validation"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/api/v1beta1"
	"dragnet/core/kube"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/selector"
)

func (c *compiler) compileNamespaces() {
	s := &c.Scope
	if c.spec.TargetNamespaceRegex != "" {
		s.NamespaceRegex = c.pattern(c.at.Child("targetNamespaceRegex"), c.spec.TargetNamespaceRegex)
	}
	if c.spec.NamespaceSelector == nil {
		return
	}
	s.NamespaceSelector = c.spec.NamespaceSelector.DeepCopy()
	options := validation.LabelSelectorValidationOptions{}
	c.Report(validation.ValidateLabelSelector(s.NamespaceSelector, options, c.at.Child("namespaceSelector"))...)
	var err error
	s.selector, err = metav1.LabelSelectorAsSelector(s.NamespaceSelector)
	if err != nil {
		return // reported above
	}
	requirements, _ := s.selector.Requirements()
	s.selectsByName = !slices.ContainsFunc(requirements, func(r labels.Requirement) bool { return r.Key() != corev1.LabelMetadataName })
}

var resourceSyntax = regexp.MustCompile(`^([a-z0-9][-a-z0-9]*)(?:\.([a-z0-9][-.a-z0-9]*))?(?:/([a-z0-9][-a-z0-9]*))?$`)

// compileResources needs the criteria and the facts.
func (c *compiler) compileResources() {
	s := &c.Scope
	s.rejects = c.CanReject()
	for i, text := range c.spec.Resources {
		c.compileResource(text, c.at.Child("resources").Index(i))
	}
	for _, need := range c.Match.Needs {
		if need.Select.Plain() && readsOnlyType(need.Select) {
			s.typeNeeds = append(s.typeNeeds, typeNeed{need.Select.Reads()[0][0] == "kind", need.Values, need.Pattern})
		}
	}
	for _, k := range c.Match.Criteria {
		isNeed := k.Select != nil && k.Select.Plain() && k.Compares() && !k.Negate
		if readsOnlyType(k.Select) && !isNeed {
			s.typeCriteria = append(s.typeCriteria, k)
		}
	}

	onKind := slices.ContainsFunc(s.typeNeeds, func(need typeNeed) bool { return need.onKind })
	switch {
	case slices.Contains(c.spec.Resources, v1beta1.AllResources):
		s.Coverage = AllResources
	case s.Resources != nil:
		s.Coverage = ListedResources
	case onKind || !s.matchesUnknownKind():
		s.Coverage = NamedKinds
	case slices.ContainsFunc(c.Facts.Refs, eval.IsView):
		s.Coverage = PodTemplates
	}
	// A Generate rule must not watch a score of kinds by accident.
	if c.Type == v1beta1.TypeGenerate && len(c.Errors) == 0 && s.Coverage != ListedResources && s.matchesUnknownKind() {
		c.Report(field.Required(c.at.Child("match"),
			"a Generate rule must name the kinds that it matches, as with {select: $.kind, matchValue: Namespace}"))
	}
}

func (c *compiler) compileResource(text string, at *field.Path) {
	s := &c.Scope
	if text == v1beta1.AllResources {
		if !s.System {
			c.Report(field.Forbidden(at, "only a rule in the system namespace may cover all resources; list them instead"))
		}
		return
	}
	parts := resourceSyntax.FindStringSubmatch(text)
	if parts == nil {
		c.Report(field.Invalid(at, text,
			"must be a plural name in lower case, with an optional group and subresource, as in pods/exec or deployments.apps/scale"))
		return
	}
	resource := kube.Resource{Group: parts[2], Name: parts[1], Subresource: parts[3]}
	if resource.Group == "" {
		resource.Group = defaultGroups[resource.Name]
	}
	s.Resources = append(s.Resources, resource)
	// To RBAC, and so to most people, an exec is a create.
	if resource.Subresource != "" && s.rejects && s.RunsOn(v1beta1.Create) && !s.RunsOn(v1beta1.Connect) {
		s.Operations = append(s.Operations, v1beta1.Connect)
	}
}

// defaultVersions holds the versions of KubeMod's list, and one that nobody serves.
var defaultVersions = []string{
	"v1", "apps/v1", "batch/v1", "autoscaling/v1", "autoscaling/v2", "networking.k8s.io/v1", rbac + "/v1", "zq.zq/v0",
}

// matchesUnknownKind reports whether the criteria let a made-up kind pass. If so, they at most leave some kinds
// out, or narrow KubeMod's list to one of its versions.
func (s *Scope) matchesUnknownKind() bool {
	return slices.ContainsFunc(defaultVersions, func(apiVersion string) bool {
		return s.mayMatchType(schema.FromAPIVersionAndKind(apiVersion, "Zq"))
	})
}

func readsOnlyType(s *selector.Select) bool {
	if s == nil || s.UsesItem() || len(s.Reads()) == 0 {
		return false
	}
	return !slices.ContainsFunc(s.Reads(), func(keys []string) bool {
		return len(keys) != 1 || keys[0] != "kind" && keys[0] != "apiVersion"
	})
}
