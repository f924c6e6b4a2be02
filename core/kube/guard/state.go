package guard

import (
	"dragnet/api/v1beta1"
	"dragnet/core/doc"
)

// OptedOut reports whether a Namespace, which may be nil, is labelled to be left alone.
func OptedOut(namespace *doc.Value) bool {
	return namespace.Get("metadata", "labels", v1beta1.IgnoreLabel).Text() == "true"
}

// Terminating reports whether an object, which may be nil, is being deleted.
func Terminating(object *doc.Value) bool { return object.Get("metadata", "deletionTimestamp").IsSet() }
