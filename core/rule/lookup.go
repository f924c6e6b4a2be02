package rule

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube/guard"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/render"
)

// maxLookups bounds the watches that one rule can start.
const maxLookups = 16

// Lookup is a compiled entry of spec.refs.
type Lookup struct {
	As   string
	Kind runtimeschema.GroupVersionKind
	// Reach says in which namespaces it may look, if its kind is namespaced. With InOneNamespace, that is In.
	Reach Reach
	In    string

	namespace, name *render.Text
	selector        *labelSelector
}

// Reach is where a lookup may look.
type Reach int

// The places where a lookup may look.
const (
	// BesideTheObject is the namespace of the object, and so any that the rule covers.
	BesideTheObject Reach = iota
	InOneNamespace
	Anywhere
)

// Query asks for the object of a name or, without one, for all that match a selector.
type Query struct {
	// Of is the lookup that asks.
	Of   *Lookup
	Kind runtimeschema.GroupVersionKind
	// Namespace is ignored for a cluster-scoped kind. If it is empty, a list covers all namespaces.
	Namespace, Name string
	Selector        labels.Selector
}

var (
	identifier   = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9_]{0,62}$`)
	kindName     = regexp.MustCompile(`^[A-Z][a-zA-Z0-9]*$`)
	ownNamespace = regexp.MustCompile(`^\{\{-? *\$?\.(Namespace|Target\.metadata\.namespace) *-?\}\}$`)
)

func (c *compiler) compileLookups() {
	if c.spec.Params != nil {
		var err error
		c.own.params, err = doc.Parse(slices.Clone(c.spec.Params.Raw))
		c.Check(c.at.Child("params"), field.OmitValueType{}, err, nil)
	}
	if len(c.spec.Refs) > maxLookups {
		c.Report(field.TooMany(c.at.Child("refs"), len(c.spec.Refs), maxLookups))
		return
	}
	for i := range c.spec.Refs {
		before := len(c.Reads)
		c.Lookups = append(c.Lookups, c.compileLookup(&c.spec.Refs[i], c.at.Child("refs").Index(i)))
		for _, read := range c.Reads[before:] {
			isLater := func(ref v1beta1.Ref) bool {
				return len(read.Keys) > 1 && read.Keys[0] == eval.RefsKey && read.Keys[1] == ref.As
			}
			if slices.ContainsFunc(c.spec.Refs[i:], isLater) {
				c.Report(field.Invalid(read.At, field.OmitValueType{}, fmt.Sprintf("a lookup can read only those before it, not %q", read.Keys[1])))
			}
		}
	}
}

func (c *compiler) compileLookup(spec *v1beta1.Ref, at *field.Path) Lookup {
	switch as := spec.As; {
	case !identifier.MatchString(as):
		c.Report(field.Invalid(at.Child("as"), as, "must be a letter followed by letters, digits and _"))
	case slices.Contains(builtInRefs, as):
		c.Report(field.Invalid(at.Child("as"), as, "the name is reserved, as are all of "+strings.Join(builtInRefs, ", ")))
	case slices.ContainsFunc(c.Lookups, func(earlier Lookup) bool { return earlier.As == as }):
		c.Report(field.Duplicate(at.Child("as"), as))
	}
	l := Lookup{As: spec.As, Kind: c.kind(at, spec.APIVersion, spec.Kind), name: c.optionalText(at.Child("name"), spec.Name)}

	switch namespace := spec.Namespace; {
	case namespace == "" || ownNamespace.MatchString(namespace) || c.confined && namespace == c.Namespace:
	case c.confined:
		c.Report(field.Forbidden(at.Child("namespace"), "outside the system namespace, a rule can look only into its own"))
	case namespace == v1beta1.AllNamespaces && l.name != nil:
		c.Report(field.Invalid(at.Child("namespace"), namespace, "only a lookup without a name can cover all namespaces"))
	case namespace == v1beta1.AllNamespaces:
		l.Reach = Anywhere
	case strings.Contains(namespace, "{{"):
		l.Reach, l.namespace = Anywhere, c.optionalText(at.Child("namespace"), namespace)
	default:
		l.Reach, l.In = InOneNamespace, namespace
	}

	if spec.Selector != nil && l.name != nil {
		c.Report(field.Forbidden(at.Child("selector"), "a lookup has a name or a selector, not both"))
	} else if spec.Selector != nil {
		var err error
		l.selector, err = compileLabelSelector(spec.Selector.Raw)
		c.Check(at.Child("selector"), field.OmitValueType{}, err, l.selector.reads)
	}
	return l
}

func (c *compiler) kind(at *field.Path, apiVersion, kind string) runtimeschema.GroupVersionKind {
	version, err := runtimeschema.ParseGroupVersion(apiVersion)
	if err != nil || version.Version == "" {
		c.Report(field.Invalid(at.Child("apiVersion"), apiVersion, "must be a version, or a group and a version, as in apps/v1"))
	}
	if !kindName.MatchString(kind) {
		c.Report(field.Invalid(at.Child("kind"), kind, "must be a kind, as in ConfigMap"))
	}
	return version.WithKind(kind)
}

// home returns the namespace that the object of s is in or, for a Namespace, that one.
func home(s *eval.Context) string {
	if group, kind := guard.GroupKind(s.Object); group == "" && kind == "Namespace" {
		return s.Object.Get("metadata", "name").Text()
	}
	return s.Namespace
}

func (c *compiler) optionalText(at *field.Path, source string) *render.Text {
	if source == "" {
		return nil
	}
	text, err := render.CompileText(source)
	c.Check(at, source, err, text.Reads)
	return text
}

// LooksUpSecrets reports whether any lookup of the rule is for Secrets.
func (r *Rule) LooksUpSecrets() bool {
	return slices.ContainsFunc(r.Lookups, func(l Lookup) bool { return l.Kind.Kind == "Secret" })
}

// Named reports whether the lookup is for one object, rather than a list.
func (l *Lookup) Named() bool { return l.name != nil }

// Within returns the one namespace in which a lookup of r may look, or "" if that may be any.
func (l *Lookup) Within(r *Rule, systemNamespace string) string {
	if r.Namespace != systemNamespace {
		return r.Namespace
	}
	return l.In
}

// Query fills in the templates. It reports false if they name nothing, so that the reference is undefined.
func (l *Lookup) Query(s *eval.Context) (q Query, ok bool, err error) {
	q = Query{Of: l, Kind: l.Kind, Namespace: l.In, Selector: labels.Everything()}
	if l.Reach == BesideTheObject {
		q.Namespace = home(s)
	}
	in := &render.Input{Context: s}
	var namespaceErr, nameErr, selectorErr error
	if l.namespace != nil {
		q.Namespace, namespaceErr = l.namespace.Render(in)
	}
	if l.name != nil {
		q.Name, nameErr = l.name.Render(in)
	}
	if l.selector != nil {
		q.Selector, selectorErr = l.selector.render(in)
	}
	if err = cmp.Or(namespaceErr, nameErr, selectorErr); errors.Is(err, render.ErrMissing) {
		return q, false, nil
	}
	return q, err == nil && (l.name == nil || q.Name != "") && (l.namespace == nil || q.Namespace != ""), err
}
