package fieldset

import (
	"time"

	"dragnet/core/doc"
)

// LastWritten returns when a field of the object was last set, other than through a subresource such as status. It is zero for
// an object without managedFields. The API server records no time for an update that only removes fields.
func LastWritten(object *doc.Value) (last time.Time) {
	for _, m := range object.Get("metadata", "managedFields").Members() {
		written, err := time.Parse(time.RFC3339, m.Value.Get("time").Text())
		if err == nil && m.Value.Get("subresource") == nil && written.After(last) {
			last = written
		}
	}
	return last
}
