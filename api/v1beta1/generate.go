package v1beta1

// GenerateOptions says when a Generate rule writes, and what becomes of that.
type GenerateOptions struct {
	// Sync is Always (the default), which keeps what is generated as the rule wants it, or Once, which
	// makes it if it was never made, and then leaves it to its users.
	// +optional
	Sync SyncMode `json:"sync,omitempty"`

	// Existing, if false, limits the rule to objects that were created after it. The default is true.
	// +optional
	Existing *bool `json:"existing,omitempty"`

	// ExistingOnUpdate, with existing false, also takes in an older object once someone updates it.
	// +optional
	ExistingOnUpdate bool `json:"existingOnUpdate,omitempty"`

	// OnRemove is what becomes of the objects and fields when the match or the rule ends: Delete (the
	// default), Keep, or KeepOnRuleDeletion, which deletes them only when the match ends.
	// +optional
	OnRemove RemovePolicy `json:"onRemove,omitempty"`
}

// SyncMode says whether what a rule has generated follows the rule.
type SyncMode string

// The values of sync.
const (
	SyncAlways SyncMode = "Always"
	SyncOnce   SyncMode = "Once"
)

// RemovePolicy says what becomes of what a rule no longer wants.
type RemovePolicy string

// The values of onRemove.
const (
	RemoveDelete             RemovePolicy = "Delete"
	RemoveKeep               RemovePolicy = "Keep"
	RemoveKeepOnRuleDeletion RemovePolicy = "KeepOnRuleDeletion"
)
