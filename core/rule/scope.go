package rule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"dragnet/api/v1beta1"
	"dragnet/core/kube"
	"dragnet/core/lang/pattern"
)

// Scope is the namespaces, resources and operations that a rule covers. The engine, the index, the registration,
// the rights checks, lint and scan all ask it, so that they cannot disagree. It is immutable.
type Scope struct {
	// Namespace is the rule's own. System says that this is the system namespace, from which a rule reaches others.
	Namespace string
	System    bool
	// NamespaceRegex and NamespaceSelector may be nil. NamespaceRegex counts only if System is set.
	NamespaceRegex    *pattern.Pattern
	NamespaceSelector *metav1.LabelSelector
	Operations        []v1beta1.Operation
	// Resources is spec.resources, unless that is "*".
	Resources []kube.Resource
	// Coverage says where the rule's resources come from.
	Coverage Coverage

	selector labels.Selector
	// selectsByName says that the selector asks for no label but the name of the namespace.
	selectsByName bool
	rejects       bool
	// typeNeeds holds the needs on $.kind and $.apiVersion, and typeCriteria the criteria that read nothing else.
	typeNeeds    []typeNeed
	typeCriteria []Criterion
}

// Request is what a Scope needs to know of a request.
type Request struct {
	Operation v1beta1.Operation
	API       kube.API
	// Namespace is empty for a cluster-scoped object.
	Namespace string
	// Labels gives those of the namespace. It is asked only for a rule with a namespaceSelector.
	Labels NamespaceLabels
	// FromKind says that no API server has named the resource, so that API follows from the object's kind.
	FromKind bool
	// AnyKind puts every kind in the scope of a rule that names none, as KubeMod's dry run does.
	AnyKind bool
}

// NamespaceLabels gives the labels of a request's namespace.
type NamespaceLabels interface {
	NamespaceLabels() (labels.Labels, error)
}

// Mismatch is the part of a request that is outside a Scope.
type Mismatch uint8

// The mismatches, in the order in which they are tested.
const (
	InScope Mismatch = iota
	OtherNamespace
	OtherOperation
	OtherResource
	OtherKind
	OtherNamespaceLabels
)

// MissingError says that a verdict without a cluster depends on an object that was not given.
type MissingError struct {
	// Object names it, as in "the Namespace shop".
	Object string
}

func (e *MissingError) Error() string { return e.Object + " is needed, and was not given" }

// MissingCRD is the MissingError for the definition of a custom resource.
func MissingCRD(api kube.API) error {
	return &MissingError{"the CustomResourceDefinition of " + api.Kind.GroupKind().String()}
}

// Check says whether a request is in the scope. An error means that it may be, and that nobody can tell.
func (s *Scope) Check(req *Request) (Mismatch, error) {
	if !s.CoversNamespace(req.Namespace) {
		return OtherNamespace, nil
	}
	if !s.RunsOn(req.Operation) && (!req.API.AddsToPod() || !s.RunsOn(v1beta1.Create)) {
		return OtherOperation, nil
	}
	covered, unsure := s.coversRequestedResource(req)
	if !covered {
		return OtherResource, nil
	}
	if !s.allowsType(req.API.Kind) {
		return OtherKind, nil
	}
	selected, err := s.selectsNamespace(req)
	if err != nil {
		return InScope, err
	}
	if !selected {
		return OtherNamespaceLabels, nil
	}
	return InScope, unsure
}

func (s *Scope) selectsNamespace(req *Request) (bool, error) {
	if s.selector == nil {
		return true, nil
	}
	if s.selectsByName {
		return s.SelectsLabels(labels.Set{corev1.LabelMetadataName: req.Namespace}), nil
	}
	namespace, err := req.Labels.NamespaceLabels()
	return err == nil && s.SelectsLabels(namespace), err
}

// RunsOn reports whether the rule runs on an operation.
func (s *Scope) RunsOn(operation v1beta1.Operation) bool {
	return slices.Contains(s.Operations, operation)
}

// CoversNamespace reports whether the rule applies in a namespace, which is empty for cluster-scoped objects.
// It goes by the name alone; see SelectsLabels.
func (s *Scope) CoversNamespace(name string) bool {
	switch {
	case !s.System:
		return name == s.Namespace
	case name == "" && s.NamespaceSelector != nil:
		return false
	case s.NamespaceRegex != nil:
		return s.NamespaceRegex.MatchesName(name)
	}
	return name == "" || s.NamespaceSelector != nil
}

// SelectsLabels reports whether the labels of a namespace meet the rule's namespaceSelector, if it has one.
func (s *Scope) SelectsLabels(namespace labels.Labels) bool {
	return s.selector == nil || s.selector.Matches(namespace)
}

// Reaches reports whether objects of a resource can be where the rule applies: in a namespace, or in none.
func (s *Scope) Reaches(api kube.API) bool {
	if api.Namespaced {
		return !s.System || s.NamespaceRegex != nil || s.NamespaceSelector != nil
	}
	return s.CoversNamespace("")
}

// SharesNamespace reports whether two rules are likely to apply in one namespace, or both in none. Of two different
// patterns it cannot tell, unless one takes every name.
func (s *Scope) SharesNamespace(other *Scope) bool {
	if !s.System || !other.System {
		tenant := cmp.Or(s.ConfinedTo(), other.ConfinedTo())
		return s.CoversNamespace(tenant) && other.CoversNamespace(tenant)
	}
	const anyName = "zq0"
	inNamespaces := s.Reaches(kube.API{Namespaced: true}) && other.Reaches(kube.API{Namespaced: true})
	return s.CoversNamespace("") && other.CoversNamespace("") || inNamespaces &&
		(s.CoversNamespace(anyName) || other.CoversNamespace(anyName) || s.NamespaceRegex.String() == other.NamespaceRegex.String())
}

// ConfinedTo returns the one namespace that the rule may read and write, or "" for a system rule.
func (s *Scope) ConfinedTo() string {
	if s.System {
		return ""
	}
	return s.Namespace
}

// Describe tells the rule's author why Check gave this answer.
func (s *Scope) Describe(req *Request, mismatch Mismatch) string {
	switch mismatch {
	case OtherNamespace:
		return s.describeOtherNamespace(req.Namespace)
	case OtherOperation:
		return fmt.Sprintf("the rule runs on %v, not on %s", s.Operations, req.Operation)
	case OtherResource:
		return s.describeOtherResource(req.API)
	case OtherKind:
		return "the rule is for other kinds"
	case OtherNamespaceLabels:
		return fmt.Sprintf("the labels of the namespace do not meet namespaceSelector %q", s.selector)
	}
	var reasons []string
	switch {
	case !s.System:
		reasons = append(reasons, "same namespace")
	case s.NamespaceRegex != nil:
		reasons = append(reasons, fmt.Sprintf("targetNamespaceRegex /%s/ matches %q", s.NamespaceRegex, req.Namespace))
	case req.Namespace == "":
		reasons = append(reasons, "a rule in the system namespace covers cluster-scoped objects")
	}
	if s.selector != nil {
		reasons = append(reasons, fmt.Sprintf("the namespace meets %q", metav1.FormatLabelSelector(s.NamespaceSelector)))
	}
	return strings.Join(reasons, "; ")
}

func (s *Scope) describeOtherNamespace(namespace string) string {
	where := "in the namespace " + namespace
	if namespace == "" {
		where = "cluster-scoped"
	}
	switch {
	case !s.System:
		return fmt.Sprintf("the rule is in the namespace %s, and the object is %s", s.Namespace, where)
	case s.NamespaceSelector != nil && namespace == "":
		return "the rule has a namespaceSelector, and the object is cluster-scoped"
	case s.NamespaceRegex == nil:
		return "without targetNamespaceRegex a rule in the system namespace covers cluster-scoped objects, and this one is " + where
	}
	return fmt.Sprintf("targetNamespaceRegex %q does not match an object that is %s", s.NamespaceRegex, where)
}
