package eval

import (
	"slices"

	"dragnet/core/doc"
)

// The references that are views of the object's pod template.
const (
	PodSpec     = "podSpec"
	PodMetadata = "podMetadata"
	Containers  = "containers"
)

// IsView reports whether a reference is a view of the object.
func IsView(name string) bool { return name == PodSpec || name == PodMetadata || name == Containers }

// ContainerLists are the fields of a pod spec that Containers joins, in its order.
var ContainerLists = [...]string{"initContainers", "containers", "ephemeralContainers"}

var (
	inWorkload = []string{"spec", "template"}
	templates  = map[[2]string][]string{
		{"v1", "Pod"}: {}, {"v1", "PodTemplate"}: {"template"}, {"v1", "ReplicationController"}: inWorkload,
		{"apps/v1", "Deployment"}: inWorkload, {"apps/v1", "DaemonSet"}: inWorkload,
		{"apps/v1", "StatefulSet"}: inWorkload, {"apps/v1", "ReplicaSet"}: inWorkload,
		{"batch/v1", "Job"}: inWorkload, {"batch/v1", "CronJob"}: {"spec", "jobTemplate", "spec", "template"},
	}
)

// TemplatePath returns the keys that lead to the pod template of an object, and whether it has one.
func TemplatePath(object *doc.Value) ([]string, bool) {
	path, ok := TemplateOf(object.Get("apiVersion").Text(), object.Get("kind").Text())
	return path, ok && object.Get(path...).Kind() == doc.Object
}

// TemplateOf is TemplatePath for a kind.
func TemplateOf(apiVersion, kind string) ([]string, bool) {
	path, ok := templates[[2]string{apiVersion, kind}]
	return slices.Clip(path), ok
}

// ContainerPlace returns where item i of Containers is in a pod spec, or "".
func ContainerPlace(podSpec *doc.Value, i int) (list string, position int) {
	for _, list := range ContainerLists {
		items := podSpec.Get(list)
		if items.Kind() != doc.List {
			continue
		}
		if 0 <= i && i < items.Len() {
			return list, i
		}
		i -= items.Len()
	}
	return "", 0
}

var noMetadata = doc.NewObject()

// views holds those of one object, as most rules read them.
type views struct {
	of                         *doc.Value
	templatePath               []string
	spec, metadata, containers *doc.Value
}

func (c *Context) currentViews() *views {
	v := &c.views
	if v.of == c.Object {
		return v
	}
	*v = views{of: c.Object}
	if path, ok := TemplatePath(c.Object); ok {
		template := c.Object.Get(path...)
		v.templatePath, v.spec, v.metadata = path, template.Get("spec"), template.Get("metadata")
		if !v.metadata.IsSet() {
			v.metadata = noMetadata
		}
	}
	return v
}

// TemplatePath is the function TemplatePath for the current object, which must have a pod template.
func (c *Context) TemplatePath() []string { return c.currentViews().templatePath }

func (c *Context) view(name string) *doc.Value {
	switch v := c.currentViews(); {
	case name == PodMetadata:
		return v.metadata
	case name == PodSpec || v.spec == nil:
		return v.spec
	case v.containers == nil:
		v.containers = joinContainers(v.spec)
	}
	return c.views.containers
}

func joinContainers(podSpec *doc.Value) *doc.Value {
	var items []doc.Member
	for _, list := range ContainerLists {
		if members := podSpec.Get(list); members.Kind() == doc.List {
			items = append(items, members.Members()...)
		}
	}
	return doc.ListOf(items)
}

// PathInObject returns where a path from $ leads in an object, or in its stored or authored version. It returns false
// for a path into any other reference.
func PathInObject(object *doc.Value, keys []string) (path []string, inObject bool) {
	return PathInKind(object.Get("apiVersion").Text(), object.Get("kind").Text(), keys)
}

// PathInKind is PathInObject for any object of a kind.
func PathInKind(apiVersion, kind string, keys []string) (path []string, inObject bool) {
	name, isRef := RefName(keys)
	template, hasTemplate := TemplateOf(apiVersion, kind)
	switch {
	case !isRef:
		return keys, true
	case name == "":
		return nil, true
	case name == OldObject || name == Authored:
		return keys[2:], true
	case !hasTemplate:
		return nil, false
	case name == PodMetadata:
		return slices.Concat(template, []string{"metadata"}, keys[2:]), true
	case name == PodSpec:
		return slices.Concat(template, []string{"spec"}, keys[2:]), true
	}
	return slices.Concat(template, []string{"spec"}), name == Containers
}
