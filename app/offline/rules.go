package offline

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/api/v1beta1"
	"dragnet/app/manifest"
	"dragnet/core/doc"
	"dragnet/core/rule"
	"dragnet/core/store"
)

// RuleSet collects compiled rules.
type RuleSet struct {
	SystemNamespace string
	// Params, unless nil, replaces spec.params in the rules that have any.
	Params *doc.Value

	rules   []*rule.Rule
	origins map[string]fmt.Stringer // by rule ID
}

// Compile compiles a ModRule. It is in namespace if it names none, or if force is set.
func (s *RuleSet) Compile(modRule *doc.Value, namespace string, force bool) (*rule.Rule, field.ErrorList) {
	if s.Params != nil && modRule.Get("spec", "params").IsSet() {
		modRule = modRule.WithPath([]string{"spec", "params"}, s.Params)
	}
	return rule.Load(modRule.JSON(), s.SystemNamespace, func(m *v1beta1.ModRule) {
		if force || m.Namespace == "" {
			m.Namespace = namespace
		}
	})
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
	if s.origins == nil {
		s.origins = map[string]fmt.Stringer{}
	}
	s.rules, s.origins[r.ID()] = append(s.rules, r), origin
	return nil
}

// Origin returns where the rule with that ID was found. For one that Load added, it is a manifest.Place.
func (s *RuleSet) Origin(id string) fmt.Stringer { return s.origins[id] }

// Len returns the number of rules.
func (s *RuleSet) Len() int { return len(s.rules) }

// Snapshot returns the rules in the form that the engine takes.
func (s *RuleSet) Snapshot() *store.Snapshot {
	rules := store.New(s.SystemNamespace)
	rules.Put(s.rules...)
	return rules.Snapshot()
}

// Load adds the ModRules in documents; those that name no namespace are in namespace. It returns a
// warning for each object of another kind, and an error that joins every fault of every rule.
func (s *RuleSet) Load(ctx context.Context, documents []*manifest.Document, namespace string) (warnings []string, err error) {
	found := make([][]loaded, len(documents))
	unreadable := inParallel(ctx, len(documents), func(i int) error {
		parsed, err := documents[i].Parse()
		if err != nil {
			return err
		}
		for _, object := range parsed.Objects {
			found[i] = append(found[i], s.load(object, namespace))
		}
		return nil
	})

	errs := []error{unreadable}
	for _, each := range slices.Concat(found...) {
		errs = append(errs, each.errs...)
		if each.rule != nil {
			for _, fault := range s.Add(each.rule, each.place) {
				errs = append(errs, &manifest.Error{Place: each.place, Err: fmt.Errorf("%s: %w", each.name, fault)})
			}
		} else if each.errs == nil {
			warnings = append(warnings, fmt.Sprintf("%s: %s: skipped, because it is not a ModRule", each.place, each.name))
		}
	}
	return warnings, errors.Join(errs...)
}

// loaded is an object from a file of rules. With neither a rule nor errors, it is no ModRule.
type loaded struct {
	name  string
	place manifest.Place
	rule  *rule.Rule
	errs  []error
}

func (s *RuleSet) load(object *manifest.Object, namespace string) loaded {
	l := loaded{name: object.String(), place: object.Place("")}
	var faults field.ErrorList
	if IsModRule(object.Value) {
		l.rule, faults = s.Compile(object.Value, namespace, false)
	}
	for _, fault := range faults {
		l.errs = append(l.errs, &manifest.Error{Place: object.Place(fault.Field), Err: fmt.Errorf("%s: %w", l.name, fault)})
	}
	return l
}

// IsModRule reports whether object is meant to be one. A slip in one of apiVersion and kind must not turn a rule off.
func IsModRule(object *doc.Value) bool {
	kind := kindOf(object)
	return kind.group == modRuleKind.group || strings.EqualFold(kind.kind, modRuleKind.kind)
}
