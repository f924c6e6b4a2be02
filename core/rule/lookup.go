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
	"dragnet/core/kube"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/render"
)

// maxLookups bounds the watches that one rule can start.
const maxLookups = 16

// Lookup is a compiled entry of spec.refs.
type Lookup struct {
	As   string
	Kind runtimeschema.GroupVersionKind
	// Namespace and Name are templates, and may be nil. A lookup without a Name gives a list.
	Namespace, Name *render.Text
	// Within is the one namespace in which it may look. It is empty if that may be any.
	Within string
	// BesideObject says that it looks in the namespace of the object.
	BesideObject bool
	// Where may be nil.
	Where *Where
	// Reads holds the paths that the rule and the lookup itself may read of each object; see Facts.
	Reads [][]string

	selector *labelSelector
}

// Query asks for the object of a name or, without one, for all that match a selector.
type Query struct {
	// Namespace is ignored for a cluster-scoped kind. If it is empty, a list covers all namespaces.
	Namespace, Name string
	Selector        labels.Selector
	// Keys is for a lookup with Where. It asks for the objects that have any of them; see Where.KeysOf.
	Keys []string
}

var (
	identifier   = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9_]{0,62}$`)
	variableName = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_]{0,127}$`)
	kindName     = regexp.MustCompile(`^[A-Z][a-zA-Z0-9]*$`)
	ownNamespace = regexp.MustCompile(`^\{\{-? *\$?\.(Namespace|Target\.metadata\.namespace) *-?\}\}$`)
)

func (c *compiler) compileLookups() {
	if c.spec.Params != nil {
		var err error
		c.Params, err = doc.Parse(slices.Clone(c.spec.Params.Raw))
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
			name, _ := eval.RefName(read.Keys)
			if name != "" && slices.ContainsFunc(c.spec.Refs[i:], func(ref v1beta1.Ref) bool { return ref.As == name }) {
				c.Report(field.Invalid(read.At, field.OmitValueType{}, fmt.Sprintf("a lookup can read only those before it, not %q", name)))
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
	l := Lookup{As: spec.As, Kind: c.kind(at, spec.APIVersion, spec.Kind), Within: c.Scope.ConfinedTo()}
	l.Name = c.optionalText(at.Child("name"), spec.Name)
	if l.Kind.GroupKind() == kube.SecretKind {
		c.Facts.SecretLookups = append(c.Facts.SecretLookups, l.As)
	}
	switch namespace := spec.Namespace; {
	case namespace == "" || ownNamespace.MatchString(namespace) || namespace == l.Within:
		l.BesideObject = true
	case !c.Scope.System:
		c.Report(field.Forbidden(at.Child("namespace"), "outside the system namespace, a rule can look only into its own"))
	case namespace == v1beta1.AllNamespaces && l.Name != nil:
		c.Report(field.Invalid(at.Child("namespace"), namespace, "only a lookup without a name can cover all namespaces"))
	case strings.Contains(namespace, "{{"):
		l.Namespace = c.optionalText(at.Child("namespace"), namespace)
	case namespace != v1beta1.AllNamespaces:
		l.Within = namespace
	}

	if spec.Selector != nil && l.Name != nil {
		c.Report(field.Forbidden(at.Child("selector"), "a lookup has a name or a selector, not both"))
	} else if spec.Selector != nil {
		var err error
		l.selector, err = compileLabelSelector(spec.Selector.Raw)
		c.Check(at.Child("selector"), field.OmitValueType{}, err, l.selector.reads)
		if err == nil {
			c.Facts.addTemplates(render.OutlineOf(l.selector.text))
		}
	}
	if spec.Where != nil && l.Name != nil {
		c.Report(field.Forbidden(at.Child("where"), "a lookup has a name or where, not both"))
	} else if spec.Where != nil {
		l.Where = c.compileWhere(spec.Where, at.Child("where"))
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

// defaultNamespace returns the namespace that the object of s is in or, for a Namespace, that one.
func defaultNamespace(s *eval.Context) string {
	if kube.KindOf(s.Object).GroupKind() == kube.NamespaceKind {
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
	c.Facts.addTemplates(render.OutlineOf(text))
	return text
}

// Query fills in the templates. It reports false if they name nothing, so that the reference is undefined.
func (l *Lookup) Query(s *eval.Context) (q Query, ok bool, err error) {
	q = Query{Namespace: l.Within, Selector: labels.Everything()}
	if l.Where != nil {
		q.Keys = l.Where.wantedKeys(s)
	}
	if l.BesideObject {
		q.Namespace = defaultNamespace(s)
	}
	in := &render.Input{Context: s}
	var namespaceErr, nameErr, selectorErr error
	if l.Namespace != nil {
		q.Namespace, namespaceErr = l.Namespace.Render(in)
	}
	if l.Name != nil {
		q.Name, nameErr = l.Name.Render(in)
	}
	if l.selector != nil {
		q.Selector, selectorErr = l.selector.render(in)
	}
	err = cmp.Or(namespaceErr, nameErr, selectorErr)
	if errors.Is(err, render.ErrMissing) {
		return q, false, nil
	}
	return q, err == nil && (l.Name == nil || q.Name != "") && (l.Namespace == nil || q.Namespace != ""), err
}
