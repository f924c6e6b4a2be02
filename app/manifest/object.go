package manifest

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/simulate"
)

// Object is a Kubernetes object in a document. It has an apiVersion and a kind.
type Object struct {
	Value *doc.Value

	parsed   *Parsed
	path     string // within the document: "", or "items[2]." for an item of a List
	inferred bool   // apiVersion and kind come from the typed List around it
}

// String names the object, as in "Pod shop/web".
func (o *Object) String() string {
	metadata := o.Value.Get("metadata")
	name := metadata.Get("name").Text()
	if name == "" {
		name = metadata.Get("generateName").Text()
	}
	if namespace := metadata.Get("namespace").Text(); namespace != "" {
		name = namespace + "/" + name
	}
	return strings.TrimSpace(o.Value.Get("kind").Text() + " " + name)
}

// Place finds a field such as spec.match[0].select, or the nearest of its parents that the text
// has. The field "" is the object itself.
func (o *Object) Place(field string) Place { return o.parsed.Place(o.path + field) }

// Error returns err with the name of the object and the place of a field. It returns nil for nil.
func (o *Object) Error(field string, err error) error {
	if err == nil {
		return nil
	}
	return &Error{o.Place(field), fmt.Errorf("%s: %w", o, err)}
}

// Stored returns the values of objects that a cluster is said to hold, and an error for each that has no name
// or is an invalid ImageAnswer.
func Stored(objects []*Object) ([]*doc.Value, error) {
	values := make([]*doc.Value, len(objects))
	var errs []error
	for i, object := range objects {
		values[i] = object.Value
		if object.Value.Get("metadata", "name").Text() == "" {
			errs = append(errs, object.Error("metadata", errors.New("a stored object has a metadata.name")))
		}
		for _, fault := range simulate.CheckImageAnswer(object.Value) {
			errs = append(errs, object.Error(fault.Field, fault))
		}
	}
	return values, errors.Join(errs...)
}

// validKind is what the API server lets a CustomResourceDefinition call its kind.
var validKind = regexp.MustCompile(`^[A-Za-z]([-A-Za-z0-9]*[A-Za-z0-9])?$`)

// isMiscased is true of pod and POD. Custom kinds may be written so, but no built-in one is.
func isMiscased(apiVersion, kind string) bool {
	group, _, _ := strings.Cut(apiVersion, "/")
	builtIn := !strings.Contains(group, ".") // a custom group needs a dot
	return builtIn && len(kind) > 1 && (unicode.IsLower(rune(kind[0])) || kind == strings.ToUpper(kind))
}

// IsModRule reports whether object is meant to be one. A slip in one of apiVersion and kind must not turn a rule off.
func IsModRule(object *doc.Value) bool {
	kind := kube.KindOf(object)
	return kind.Group == v1beta1.GroupVersion.Group || strings.EqualFold(kind.Kind, v1beta1.Kind)
}

// IsException reports whether object is meant to be a ModRuleException. Ask it before IsModRule, which holds for the whole group.
func IsException(object *doc.Value) bool {
	return strings.HasPrefix(strings.ToLower(object.Get("kind").Text()), strings.ToLower(v1beta1.ExceptionKind))
}

// isList tells a List, typed or not, from a custom resource that has a field named items.
func isList(v *doc.Value) bool {
	kind, items := v.Get("kind").Text(), v.Get("items").Kind()
	return kind == "List" || strings.HasSuffix(kind, "List") && (items == doc.List || items == doc.Null)
}

// ObjectsIn reads v, which is the value of a field, as a manifest: an object or a List.
func (p *Parsed) ObjectsIn(v *doc.Value, field string) ([]*Object, error) {
	before := len(p.Objects)
	err := p.collect(v, field+".", nil)
	return slices.Clip(p.Objects[before:]), err
}

// collect adds v to the objects, or its items if it is a List.
func (p *Parsed) collect(v *doc.Value, path string, list *doc.Value) error {
	fail := func(field, problem string) error {
		if name := strings.TrimSuffix(p.fieldPrefix()+path+field, "."); name != "" {
			problem = name + ": " + problem
		}
		return &Error{p.Place(path + field), errors.New(problem)}
	}
	if v.Kind() == doc.List {
		return fail("", "expected an object, not a list: put the items in a v1 List, or in documents of their own")
	}
	if v.Kind() != doc.Object {
		return fail("", "expected an object with apiVersion and kind")
	}

	// The API server leaves the type out of the items of a PodList.
	itemKind := strings.TrimSuffix(list.Get("kind").Text(), "List")
	inferred := itemKind != "" && v.Get("kind") == nil && v.Get("apiVersion") == nil
	if inferred {
		v = doc.NewObject(slices.Concat([]doc.Member{
			{Key: "apiVersion", Value: list.Get("apiVersion")},
			{Key: "kind", Value: doc.NewString(itemKind)},
		}, v.Members())...)
	}
	for _, field := range []string{"kind", "apiVersion"} {
		if v.Get(field).Kind() != doc.String || v.Get(field).Text() == "" {
			return fail(field, "a Kubernetes object needs this field, as a string")
		}
	}
	if kind := v.Get("kind").Text(); !validKind.MatchString(kind) || isMiscased(v.Get("apiVersion").Text(), kind) {
		// No rule for the intended kind would match, and the object would seem to pass.
		return fail("kind", fmt.Sprintf("%q is not a kind: check its spelling and capitals", kind))
	}

	if !isList(v) {
		if !absentOr(v.Get("metadata"), doc.Object) {
			return fail("metadata", "expected a map")
		}
		if !absentOr(v.Get("metadata", "namespace"), doc.String) {
			return fail("metadata.namespace", "expected a string: put the name in quotes")
		}
		p.Objects = append(p.Objects, &Object{v, p, path, inferred})
		return nil
	}
	items := v.Get("items")
	if !absentOr(items, doc.List) {
		return fail("items", "expected a list")
	}
	var errs []error
	for i := range items.Len() {
		errs = append(errs, p.collect(items.At(i), fmt.Sprintf("%sitems[%d].", path, i), v))
	}
	return errors.Join(errs...)
}

func absentOr(v *doc.Value, kind doc.Kind) bool {
	return !v.IsSet() || v.Kind() == kind
}

// With returns the document's value with these objects, one for each of Objects, in their place.
func (p *Parsed) With(objects []*doc.Value) *doc.Value {
	next := 0
	var replace func(v *doc.Value) *doc.Value
	replace = func(v *doc.Value) *doc.Value {
		if isList(v) {
			items := make([]*doc.Value, v.Get("items").Len())
			if len(items) == 0 {
				return v
			}
			for i := range items {
				items[i] = replace(v.Get("items").At(i))
			}
			return v.With("items", doc.NewList(items...))
		}
		was, now := p.Objects[next], objects[next]
		next++
		unchanged := func(field string) bool { return doc.Equal(was.Value.Get(field), now.Get(field)) }
		if was.inferred && unchanged("kind") && unchanged("apiVersion") {
			return now.Without("kind").Without("apiVersion")
		}
		return now
	}
	if p.Value == nil {
		return nil
	}
	return replace(p.Value)
}
