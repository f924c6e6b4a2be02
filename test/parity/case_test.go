package parity

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/yamldoc"
)

const (
	create   = "CREATE"
	update   = "UPDATE"
	deletion = "DELETE"
)

// testCase is one request, with the cluster that it is made in.
type testCase struct {
	file, title string
	// name is the file and the title. It is set by completed.
	name string

	rules   []*doc.Value
	objects []*doc.Value
	// namespace is that of the rules and objects that name none.
	namespace string

	operation string
	object    *doc.Value
	// oldObject is the stored version of object, on UPDATE and DELETE.
	oldObject *doc.Value
	user      string
	groups    []string

	// outcome is what the file says of the case. It shows that completing the objects has not spoilt it.
	outcome outcome
}

// completed returns the case with all that an API server demands. Both sides are given the result.
func (c testCase) completed() testCase {
	c.name = c.file + ": " + c.title
	c.namespace = cmp.Or(c.namespace, "default")
	c.user = cmp.Or(c.user, "author")
	c.groups = append(slices.Clone(c.groups), "system:authenticated")
	c.rules = completeAll(c.rules, c.namespace)
	c.objects = completeAll(c.objects, c.namespace)
	c.object = complete(c.object, c.namespace)

	isObject := func(stored *doc.Value) bool { return identity(stored) == identity(c.object) }
	storedAt := slices.IndexFunc(c.objects, isObject)
	switch {
	case c.operation == deletion:
		c.oldObject = c.object
	case c.oldObject != nil:
		c.oldObject = complete(c.oldObject, c.namespace)
	case storedAt >= 0:
		// What is stored cannot be created again.
		c.oldObject = c.objects[storedAt]
	}
	c.objects = slices.DeleteFunc(c.objects, isObject)
	if c.oldObject == nil {
		c.operation = cmp.Or(c.operation, create)
	} else {
		c.operation = cmp.Or(c.operation, update)
	}
	return c
}

// stored returns what the cluster holds before the request, with every Namespace before its objects.
func (c testCase) stored() []*doc.Value {
	given := slices.Clone(c.objects)
	if c.oldObject != nil {
		given = append(given, c.oldObject)
	}
	var all []*doc.Value
	add := func(object *doc.Value) {
		if !slices.ContainsFunc(all, func(added *doc.Value) bool { return identity(added) == identity(object) }) {
			all = append(all, object)
		}
	}
	for _, object := range given {
		if object.Get("kind").Text() == "Namespace" {
			add(object)
		}
	}
	for _, object := range slices.Concat(given, c.rules, []*doc.Value{c.object}) {
		namespace := namespaceOf(object)
		if namespace != "" && namespace != v1beta1.DefaultSystemNamespace {
			add(namespaceObject(namespace))
		}
	}
	for _, object := range given {
		add(object)
	}
	return all
}

// needsRegistry is true of a case with a Verify rule, whose images exist nowhere. test/cluster compares verdicts on real ones.
func (c testCase) needsRegistry() bool {
	return slices.ContainsFunc(c.rules, func(rule *doc.Value) bool { return rule.Get("spec", "verify") != nil })
}

func (c testCase) sharesClusterWith(other testCase) bool {
	// A case that generates is no dry run, so it changes the cluster.
	return c.outcome != generated && other.outcome != generated &&
		slices.EqualFunc(c.rules, other.rules, doc.Equal) && slices.EqualFunc(c.stored(), other.stored(), doc.Equal)
}

func parse(format string, args ...any) *doc.Value {
	return must(yamldoc.Parse(fmt.Sprintf(format, args...)))
}

func items(list *doc.Value) []*doc.Value {
	var values []*doc.Value
	for _, m := range list.Members() {
		values = append(values, m.Value)
	}
	return values
}

func nameOf(object *doc.Value) string { return object.Get("metadata", "name").Text() }

func namespaceOf(object *doc.Value) string { return object.Get("metadata", "namespace").Text() }

func identity(object *doc.Value) string {
	return strings.Join([]string{object.Get("kind").Text(), namespaceOf(object), nameOf(object)}, "/")
}

func namespaceObject(name string) *doc.Value {
	return parse("{apiVersion: v1, kind: Namespace, metadata: {name: %q}}", name)
}
