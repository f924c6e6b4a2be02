// Package watch keeps objects of any kind from a watch, in the form that the engine reads.
package watch

import (
	"encoding/json"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"dragnet/core/doc"
	"dragnet/core/kube/authored"
)

// OwnManagers begins the name of each field manager whose field set is kept.
const OwnManagers = "dragnet"

// Object is immutable. Its own metadata has only what an informer needs, and the UID.
type Object struct {
	metav1.PartialObjectMetadata
	// Value lacks managedFields and the last-applied annotation, which are often most of an object.
	Value *doc.Value
	// Applied holds the field sets of Dragnet's server-side applies, by manager.
	Applied map[string]*doc.Value
	// TooDeep says that Value has only the metadata.
	TooDeep bool
}

// Parse is Decode for what a dynamic client returns.
func Parse(object *unstructured.Unstructured) (*Object, error) {
	data, err := json.Marshal(object.Object)
	if err != nil {
		return nil, err
	}
	return Decode(data)
}

// Decode reads an object from JSON, and keeps no part of data. Of one that is nested deeper than any rule
// reads, only the metadata is kept: an error would stop the watch for all others too.
func Decode(data []byte) (*Object, error) {
	whole, err := doc.Parse(data)
	o := &Object{TooDeep: err != nil}
	if o.TooDeep {
		var head metav1.PartialObjectMetadata
		if err := json.Unmarshal(data, &head); err != nil {
			return nil, err
		}
		head.ManagedFields = nil
		if whole, err = doc.FromGo(head); err != nil {
			return nil, err
		}
	}
	for _, entry := range whole.Get("metadata", "managedFields").Members() {
		manager := entry.Value.Get("manager").Text()
		if strings.HasPrefix(manager, OwnManagers) && entry.Value.Get("operation").Text() == string(metav1.ManagedFieldsOperationApply) {
			if o.Applied == nil {
				o.Applied = map[string]*doc.Value{}
			}
			o.Applied[strings.Clone(manager)] = detached(entry.Value.Get("fieldsV1"))
		}
	}
	o.Value = detached(whole.WithPath([]string{"metadata", "managedFields"}, nil).WithPath(authored.LastAppliedPath, nil))
	metadata := o.Value.Get("metadata")
	o.Namespace, o.Name = metadata.Get("namespace").Text(), metadata.Get("name").Text()
	o.UID, o.ResourceVersion = types.UID(metadata.Get("uid").Text()), metadata.Get("resourceVersion").Text()
	if end := metadata.Get("annotations", metav1.InitialEventsAnnotationKey); end != nil {
		o.Annotations = map[string]string{metav1.InitialEventsAnnotationKey: end.Text()}
	}
	return o, nil
}

// detached returns a copy with its keys in order, as a rule must not depend on the order of a watch or a list.
func detached(v *doc.Value) *doc.Value {
	c, _ := doc.Parse(v.AppendSortedJSON(nil)) // it was parsed before
	return c
}
