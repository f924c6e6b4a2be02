package rule

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/validate/content"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/kube/schema"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/render"
	"dragnet/core/lang/selector"
)

// maxEntries bounds the writes that one matched object can cause, and the watches of one rule.
const maxEntries = 100

// maxName keeps a name within what fits into a URL. Some kinds, such as Roles, set no limit of their own.
const maxName = 1024

const outsideOwnNamespace = "outside the system namespace, a rule can generate objects only in its own"

// serverMetadata is what a template may copy from another object, but only the API server sets.
var serverMetadata = []string{
	"uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp", "deletionGracePeriodSeconds", "managedFields",
}

// Entry is a compiled entry of spec.generate.
type Entry struct {
	Kind runtimeschema.GroupVersionKind

	Match  Match
	Object *render.Value
	// Varies says that Object may read the clock or draw a random value.
	Varies bool
	// confinedTo is the rule's namespace, unless that is the system namespace.
	confinedTo string
}

// GenerateOptions is spec.generateOptions. Its zero value has the defaults.
type GenerateOptions struct {
	// Once is sync: Once, OnlyNew is existing: false, and Keep is onRemove: Keep.
	Once, OnlyNew, Keep bool
	// OnUpdate is existingOnUpdate.
	OnUpdate bool
}

func (c *compiler) compileGenerate() {
	if options, at := c.spec.GenerateOptions, c.at.Child("generateOptions"); options != nil {
		optional(c, at.Child("sync"), options.Sync, v1beta1.SyncAlways, v1beta1.SyncOnce)
		optional(c, at.Child("onRemove"), options.OnRemove, v1beta1.RemoveDelete, v1beta1.RemoveKeep, v1beta1.RemoveKeepOnRuleDeletion)
		c.GenerateOptions = GenerateOptions{
			Once: options.Sync == v1beta1.SyncOnce, OnlyNew: options.Existing != nil && !*options.Existing,
			Keep: options.OnRemove == v1beta1.RemoveKeep, OnUpdate: options.ExistingOnUpdate,
		}
	}
	at := c.at.Child("generate")
	if c.Type == v1beta1.TypeGenerate && len(c.spec.Generate) == 0 {
		c.Report(field.Required(at, "a Generate rule needs at least one entry"))
	}
	if len(c.spec.Generate) > maxEntries {
		c.Report(field.TooMany(at, len(c.spec.Generate), maxEntries))
		return
	}
	for i := range c.spec.Generate {
		c.Generate = append(c.Generate, c.compileEntry(&c.spec.Generate[i], at.Index(i)))
	}
}

func (c *compiler) compileEntry(spec *v1beta1.GenerateEntry, at *field.Path) Entry {
	e := Entry{Match: c.compileCriteria(spec.Match, at.Child("match"))}
	at = at.Child("object")
	if spec.Object == nil {
		c.Report(field.Required(at, "the manifest of the object"))
		return e
	}
	var err error
	e.Object, err = render.CompileManifest(spec.Object.Raw)
	if err == nil {
		err = c.checkItemKeys(e.Object.Keys())
	}
	c.Check(at, field.OmitValueType{}, err, e.Object.Reads)
	if err != nil {
		return e
	}
	c.Facts.addTemplates(e.Object.Outline())
	e.Varies = e.Object.Outline().MayVary()
	apiVersion, kind := e.Object.Fixed("apiVersion"), e.Object.Fixed("kind")
	if apiVersion == "" || kind == "" {
		c.Report(field.Required(at, "apiVersion and kind must be written out, with no template action, "+
			"since they decide what is watched and who may write the rule"))
		return e
	}
	e.Kind = c.kind(at, apiVersion, kind)
	if e.Kind.Group == v1beta1.GroupVersion.Group {
		c.Report(field.Forbidden(at.Child("kind"), "a rule cannot generate ModRules, which would have Dragnet as their author"))
	}
	if !c.Scope.System {
		e.confinedTo = c.Namespace
		if namespace := e.Object.Fixed("metadata", "namespace"); namespace != "" && namespace != c.Namespace {
			c.Report(field.Forbidden(at.Child("metadata", "namespace"), outsideOwnNamespace))
		}
	}
	return e
}

// Fixed returns the text under keys, if the manifest has it written out; see render.Value.Fixed.
func (e *Entry) Fixed(keys ...string) string { return e.Object.Fixed(keys...) }

// Render returns the manifest for the object of env and an item of forEach. It has a name, and a namespace unless it is
// cluster-scoped. draw may be nil.
func (e *Entry) Render(env *selector.Env, item selector.Item, clusterScoped bool, draw render.Draw) (*doc.Value, error) {
	object, err := e.Object.Render(&render.Input{Context: &env.Context, Item: item, Draw: draw})
	if err != nil {
		return nil, err
	}
	apiVersion, kind := e.Kind.ToAPIVersionAndKind()
	if object.Get("apiVersion").Text() != apiVersion || object.Get("kind").Text() != kind {
		return nil, fmt.Errorf("the template changes apiVersion or kind from %s %s", apiVersion, kind)
	}
	// The author's right to bind was checked for this role.
	for _, key := range []string{"kind", "name"} {
		if fixed := e.Fixed("roleRef", key); fixed != "" && object.Get("roleRef", key).Text() != fixed {
			return nil, errors.New("the template changes roleRef from what is written out")
		}
	}
	object = object.Without("status")
	for _, key := range serverMetadata {
		object = object.WithPath([]string{"metadata", key}, nil)
	}
	object, err = schema.Of(apiVersion, kind).ConformWhole(object)
	if err != nil {
		return nil, err
	}
	object = withoutNulls(object)
	if err := checkAddress(object); err != nil {
		return nil, err
	}

	return e.withNamespace(object, &env.Context, clusterScoped)
}

// withNamespace fills in or clears the namespace, and refuses one that the rule may not write to.
func (e *Entry) withNamespace(object *doc.Value, s *eval.Context, clusterScoped bool) (*doc.Value, error) {
	path := []string{"metadata", "namespace"}
	namespace, beside := object.Get(path...).Text(), defaultNamespace(s)
	// Only a dry run without scope shows a confined rule a cluster-scoped object.
	isMatched := kube.KindOf(s.Object) == e.Kind && doc.Equal(s.Object.Get("metadata", "name"), object.Get("metadata", "name"))
	elsewhere := namespace != "" && namespace != beside && namespace != e.confinedTo
	switch {
	case e.confinedTo != "" && (clusterScoped && !isMatched || elsewhere):
		return nil, errors.New(outsideOwnNamespace)
	case clusterScoped:
		return object.WithPath(path, nil), nil
	case namespace != "":
		return object, nil
	case beside == "":
		return nil, errors.New("the object needs a metadata.namespace, as the matched object is in none")
	}
	return object.WithPath(path, doc.NewString(beside)), nil
}

// checkAddress refuses an object for which the API server could not even be asked.
func checkAddress(object *doc.Value) error {
	if object.Get("metadata", "name").Text() == "" {
		return errors.New("the object has no metadata.name")
	}
	for _, key := range []string{"name", "namespace"} {
		text := object.Get("metadata", key).Text()
		if len(text) > maxName {
			return fmt.Errorf("metadata.%s is longer than %d bytes", key, maxName)
		}
		if problems := content.IsPathSegmentName(text); len(problems) > 0 {
			return fmt.Errorf("metadata.%s %q %s", key, text, problems[0])
		}
	}
	return nil
}

// withoutNulls leaves out the keys that are null, as applying them would claim and clear those fields.
func withoutNulls(v *doc.Value) *doc.Value {
	var members []doc.Member
	changed := false
	for _, m := range v.Members() {
		value := withoutNulls(m.Value)
		if value.IsSet() || v.Kind() == doc.List {
			members = append(members, doc.Member{Key: m.Key, Value: value})
		}
		changed = changed || value != m.Value || !value.IsSet()
	}
	if !changed {
		return v
	}
	return doc.Container(v.Kind(), members)
}
