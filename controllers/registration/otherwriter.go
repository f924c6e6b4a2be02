package registration

import (
	"fmt"
	"time"

	"dragnet/api/v1beta1"
	"dragnet/core/redact"
)

const (
	// promptRestores is how many edits in a row are undone at once. More come from a controller, and not from a person.
	promptRestores = 5
	// maxRestoreDelay bounds how long the other writer's version stays.
	maxRestoreDelay = 5 * time.Minute
	// quietTime ends a row of edits.
	quietTime = 10 * time.Minute
)

// restoreBackoff keeps Dragnet from fighting another writer of its configurations as fast as both can write.
type restoreBackoff struct {
	edits int
	// restored is when the latest edit was undone.
	restored time.Time
}

// wait is called on finding an edit. It returns how long to leave that, or 0 if it is to be undone now.
func (b *restoreBackoff) wait(now time.Time) time.Duration {
	if now.Sub(b.restored) > quietTime {
		b.edits = 0
	}
	if b.edits >= promptRestores {
		delay := min(time.Second<<min(b.edits-promptRestores, 10), maxRestoreDelay)
		if left := b.restored.Add(delay).Sub(now); left > 0 {
			return left
		}
	}
	b.edits++
	b.restored = now
	return 0
}

func editedCondition(manager string) Condition {
	writer := "Another writer"
	if manager != "" {
		writer = fmt.Sprintf("The field manager %q", redact.Line(manager, 128))
	}
	return Condition{Reason: v1beta1.ReasonRegistrationEdited, Message: fmt.Sprintf(
		"%s keeps changing the webhook configurations %s, so the rule may not get all its requests. "+
			"Dragnet restores them less and less often. Make that writer leave them alone.", writer, Name)}
}
