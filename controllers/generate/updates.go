package generate

import (
	"time"

	"dragnet/controllers/generate/writer"
	"dragnet/core/doc"
)

// updateWatch knows when a matched object was last updated, for existingOnUpdate. managedFields has that time across a restart.
// But it has none for an update that only removes a field, nor for an object that was created without any field, so the changes
// that the leader sees count too.
type updateWatch struct {
	digest string
	latest time.Time
}

// observe takes the object without its version, and the time in its managedFields.
func (w *updateWatch) observe(object *doc.Value, written time.Time) {
	digest := writer.Digest(object.Without("status"))
	if w.digest != "" && w.digest != digest {
		w.latest = time.Now()
	}
	if written.After(w.latest) {
		w.latest = written
	}
	w.digest = digest
}
