package parity

import (
	"slices"
	"strings"

	"dragnet/core/doc"
)

var clusterScoped = []string{"Namespace", "Node", "PriorityClass", "ClusterRole", "ClusterRoleBinding", "Tenant"}

const (
	container = "{name: app, image: 'registry.example.com/app:1'}"
	podSpec   = "{containers: [" + container + "]}"
	workload  = "{spec: {template: {spec: " + podSpec + "}}}"
)

// requiredFields holds, by kind, values for the fields that an example may leave out and the API server demands.
// Each item of a list is filled in from the one item given here.
var requiredFields = map[string]string{
	"Pod":                   "{spec: " + podSpec + "}",
	"Deployment":            workload,
	"StatefulSet":           workload,
	"Job":                   "{spec: {template: {spec: {restartPolicy: Never, containers: [" + container + "]}}}}",
	"Service":               "{spec: {ports: [{port: 80}]}}",
	"PersistentVolumeClaim": "{spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}",
}

// complete adds what an object needs to be valid, and changes nothing that it has.
func complete(object *doc.Value, namespace string) *doc.Value {
	kind := object.Get("kind").Text()
	object = fill(object, parse("{metadata: {name: example}}"))
	if !slices.Contains(clusterScoped, kind) {
		object = fill(object, parse("{metadata: {namespace: %q}}", namespace))
	}
	if fields, found := requiredFields[kind]; found {
		object = fill(object, parse("%s", fields))
	}
	initContainers := strings.Fields("spec template spec initContainers")
	if object.Get(initContainers...) != nil {
		object = object.WithPath(initContainers, fill(object.Get(initContainers...), parse("[%s]", container)))
	}
	if kind == "Deployment" || kind == "StatefulSet" {
		if object.Get("spec", "selector") == nil {
			object = fill(object, parse("{spec: {selector: {matchLabels: {app: web}}}}"))
		}
		labels := strings.Fields("spec template metadata labels")
		object = object.WithPath(labels, fill(object.Get(labels...), object.Get("spec", "selector", "matchLabels")))
	}
	return object
}

func completeAll(objects []*doc.Value, namespace string) []*doc.Value {
	completed := make([]*doc.Value, len(objects))
	for i, object := range objects {
		completed[i] = complete(object, namespace)
	}
	return completed
}

// fill returns v with the fields of defaults that it lacks.
func fill(v, defaults *doc.Value) *doc.Value {
	switch v.Kind() {
	case doc.Absent:
		return defaults
	case doc.Object:
		for _, m := range defaults.Members() {
			v = v.With(m.Key, fill(v.Get(m.Key), m.Value))
		}
	case doc.List:
		filled := items(v)
		for i, item := range filled {
			filled[i] = fill(item, defaults.At(0))
		}
		return doc.NewList(filled...)
	}
	return v
}
