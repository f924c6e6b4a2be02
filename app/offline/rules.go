package offline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/api/v1beta1"
	"dragnet/app/manifest"
	"dragnet/controllers/images"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/lint"
	"dragnet/core/rule"
	"dragnet/core/store"
)

// RuleSet collects compiled rules and exceptions.
type RuleSet struct {
	SystemNamespace string
	// Params, unless nil, replaces spec.params in the rules that have any.
	Params *doc.Value
	// Action, unless empty, replaces that of every rule.
	Action v1beta1.Action
	// AllAreSystem lets every rule take exceptions. It is for KubeMod's dry run, which moves all rules into one namespace.
	AllAreSystem bool

	rules      []*rule.Rule
	exceptions []*rule.Exception
	// byName prefers the rule of the system namespace.
	byName    map[string]*rule.Rule
	origins   map[string]fmt.Stringer // by rule ID
	manifests sync.Map                // the JSON of each *rule.Rule
}

// Compile compiles a ModRule. It is in namespace if it names none, or if force is set.
func (s *RuleSet) Compile(modRule *doc.Value, namespace string, force bool) (*rule.Rule, field.ErrorList) {
	if s.Params != nil && modRule.Get("spec", "params").IsSet() {
		modRule = modRule.WithPath([]string{"spec", "params"}, s.Params)
	}
	text := modRule.JSON()
	compiled, errs := rule.Load(text, s.SystemNamespace, func(m *v1beta1.ModRule) {
		m.Spec.Action = cmp.Or(s.Action, m.Spec.Action)
		if force || m.Namespace == "" {
			m.Namespace = namespace
		}
		// A Verify rule exists only in the system namespace, so that is where it must reach the object from.
		if force && m.Spec.Type == v1beta1.TypeVerify {
			m.Namespace, m.Spec.TargetNamespaceRegex, m.Spec.NamespaceSelector = s.SystemNamespace, ".*", nil
		}
	})
	if len(errs) == 0 {
		errs = images.CheckTrust(compiled)
	}
	if len(errs) > 0 {
		return nil, errs
	}
	s.manifests.Store(compiled, text)
	return compiled, nil
}

// Add adds a rule that was found at origin. A second rule of the same name is an error: a cluster
// would keep only one of them, and that is rarely what was meant.
func (s *RuleSet) Add(r *rule.Rule, origin fmt.Stringer) field.ErrorList {
	if r.Name == "" {
		return field.ErrorList{field.Required(field.NewPath("metadata", "name"), "rules run in the order of their names")}
	}
	if first, taken := s.origins[r.ID()]; taken {
		return field.ErrorList{field.Invalid(field.NewPath("metadata", "name"), r.Name,
			fmt.Sprintf("the rule %s is already defined at %s", r.ID(), first))}
	}
	s.setOrigin(r.ID(), origin)
	s.rules = append(s.rules, r)
	if r.Scope.System || s.byName[r.Name] == nil {
		s.byName[r.Name] = r
	}
	return nil
}

func (s *RuleSet) setOrigin(id string, origin fmt.Stringer) {
	if s.origins == nil {
		s.origins, s.byName = map[string]fmt.Stringer{}, map[string]*rule.Rule{}
	}
	s.origins[id] = origin
}

// Origin returns where the rule with that ID was found. For one that Load added, it is a manifest.Place.
func (s *RuleSet) Origin(id string) fmt.Stringer { return s.origins[id] }

// Objects returns the rules as the objects that a cluster would hold too, if any of them looks up ModRules.
func (s *RuleSet) Objects() (objects []*doc.Value) {
	findsRules := func(l rule.Lookup) bool { return l.Kind.Group == v1beta1.GroupVersion.Group }
	if !slices.ContainsFunc(s.rules, func(r *rule.Rule) bool { return slices.ContainsFunc(r.Lookups, findsRules) }) {
		return nil
	}
	for _, r := range s.rules {
		text, _ := s.manifests.Load(r)
		object, _ := doc.Parse(text.([]byte)) // it has been compiled
		objects = append(objects, object.WithPath([]string{"metadata", "namespace"}, doc.NewString(r.Namespace)))
	}
	return objects
}

// Len returns the number of rules.
func (s *RuleSet) Len() int { return len(s.rules) }

// Snapshot returns the rules in the form that the engine takes.
func (s *RuleSet) Snapshot() *store.Snapshot {
	return store.Of(s.SystemNamespace, s.rulesWithExceptions())
}

// Load adds the ModRules and ModRuleExceptions in documents; those that name no namespace are in namespace. It returns a
// warning for each object of another kind and for each of lint.Refusals, and an error that joins every fault of every rule.
func (s *RuleSet) Load(ctx context.Context, documents []*manifest.Document, namespace string) (warnings []string, err error) {
	entries, unreadable := s.read(ctx, documents, namespace)
	errs := []error{unreadable}
	for _, e := range slices.Concat(entries...) {
		if e.rule == nil && e.exception == nil && e.faults == nil {
			warnings = append(warnings, fmt.Sprintf("%s: %s: skipped, because it is not a ModRule", e.place, e.name))
		}
		if e.rule != nil {
			// The rule runs all the same, as it would if it were stored already.
			for _, refusal := range lint.Refusals(e.rule) {
				warnings = append(warnings,
					fmt.Sprintf("%s: %s: a cluster would refuse this rule: %s: %s", e.place, e.name, refusal.Field, refusal.Detail))
			}
		}
		if e.exception != nil {
			for _, finding := range lint.Without(s.LintException(e.exception, time.Time{}), e.ignoredChecks) {
				warnings = append(warnings, fmt.Sprintf("%s: %s: %s", e.place, e.name, finding))
			}
		}
		for i, fault := range e.faults {
			errs = append(errs, &manifest.Error{Place: e.faultPlaces[i], Err: fmt.Errorf("%s: %w", e.name, fault)})
		}
	}
	return warnings, errors.Join(errs...)
}

// entry is an object in a file of rules. With no rule, exception or faults, it is no ModRule.
type entry struct {
	name, ignoredChecks string
	place               manifest.Place
	rule                *rule.Rule
	exception           *rule.Exception
	faults              field.ErrorList
	faultPlaces         []manifest.Place
	// faulty is the object, if it does not compile.
	faulty *doc.Value
	// crd is set if the object is a CustomResourceDefinition.
	crd *doc.Value
}

// read adds the valid rules, and returns the objects of each document. It keeps no parsed document, as those are large.
func (s *RuleSet) read(ctx context.Context, documents []*manifest.Document, namespace string) (entries [][]*entry, unreadable error) {
	entries = make([][]*entry, len(documents))
	unreadable = Parallel(ctx, len(documents), func(i int) error {
		parsed, err := documents[i].Parse()
		if err != nil {
			return err
		}
		for _, object := range parsed.Objects {
			e := &entry{name: object.String(), place: object.Place("")}
			e.ignoredChecks = object.Value.Get("metadata", "annotations", lint.IgnoreAnnotation).Text()
			switch {
			case manifest.IsException(object.Value):
				e.exception, e.faults = s.CompileException(object.Value, namespace, false)
			case manifest.IsModRule(object.Value):
				e.rule, e.faults = s.Compile(object.Value, namespace, false)
			case kube.KindOf(object.Value).GroupKind() == kube.CRDKind:
				e.crd = object.Value
			}
			for _, fault := range e.faults {
				e.faultPlaces = append(e.faultPlaces, object.Place(fault.Field))
				e.faulty = object.Value
			}
			entries[i] = append(entries[i], e)
		}
		return nil
	})
	for _, e := range slices.Concat(entries...) {
		if e.rule != nil {
			e.faults, e.faultPlaces = s.Add(e.rule, e.place), []manifest.Place{e.place}
		} else if e.exception != nil {
			e.faults, e.faultPlaces = s.AddException(e.exception, e.place), []manifest.Place{e.place}
		}
	}
	return entries, unreadable
}
