package cluster

import (
	"encoding/json"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"dragnet/core/doc"
	"dragnet/core/kube"
	"dragnet/core/kube/fieldset"
)

// OwnManagers begins the name of each field manager whose field set is kept.
const OwnManagers = "dragnet"

// Object is immutable. Its own metadata has only the name, the version and the UID.
type Object struct {
	metav1.PartialObjectMetadata
	// Value is in the form of kube.AsReference.
	Value *doc.Value
	// Applied holds the field sets of Dragnet's server-side applies, by manager.
	Applied map[string]*fieldset.Set
	// Written is fieldset.LastWritten, as Value has no managedFields.
	Written time.Time
	// TooDeep says that Value has only the metadata.
	TooDeep bool

	// In a cache for lookups, reference gives what they read, and keys holds the object's places in the indexes.
	reference func() (*doc.Value, error)
	keys      []indexKey
}

// Decode reads an object from JSON, and keeps no part of data. Of one that is nested deeper than any rule
// reads, only the metadata is kept: an error would stop the watch for all others too.
func Decode(data []byte) (*Object, error) { return decodeItem(data, metav1.TypeMeta{}) }

func decodeItem(data []byte, itemType metav1.TypeMeta) (*Object, error) {
	whole, err := doc.Parse(data)
	o := &Object{TooDeep: err != nil}
	if o.TooDeep {
		var head metav1.PartialObjectMetadata
		if err := json.Unmarshal(data, &head); err != nil {
			return nil, err
		}
		head.ManagedFields = nil
		whole, err = doc.FromGo(head)
		if err != nil {
			return nil, err
		}
	}
	for entry := range fieldset.Entries(whole) {
		if entry.Applied && strings.HasPrefix(entry.Manager, OwnManagers) {
			if o.Applied == nil {
				o.Applied = map[string]*fieldset.Set{}
			}
			o.Applied[strings.Clone(entry.Manager)] = entry.Fields()
		}
	}
	o.Written = fieldset.LastWritten(whole)
	o.Value = kube.AsReference(WithType(whole, itemType))
	metadata := o.Value.Get("metadata")
	o.Namespace, o.Name = metadata.Get("namespace").Text(), metadata.Get("name").Text()
	o.UID, o.ResourceVersion = types.UID(metadata.Get("uid").Text()), metadata.Get("resourceVersion").Text()
	return o, nil
}
