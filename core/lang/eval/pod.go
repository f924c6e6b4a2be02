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

func (c *Context) view(name string) *doc.Value {
	if name == Containers && c.containersOf == c.Object {
		return c.containers
	}
	path, ok := TemplatePath(c.Object)
	template := c.Object.Get(path...)
	switch spec := template.Get("spec"); {
	case !ok:
		return nil
	case name == PodMetadata && !template.Get("metadata").IsSet():
		return noMetadata
	case name == PodMetadata:
		return template.Get("metadata")
	case name == PodSpec || spec == nil:
		return spec
	default:
		var items []doc.Member
		for _, list := range ContainerLists {
			if members := spec.Get(list); members.Kind() == doc.List {
				items = append(items, members.Members()...)
			}
		}
		c.containers, c.containersOf = doc.ListOf(items), c.Object
		return c.containers
	}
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
