package engine

import (
	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/rule"
)

// Result is the verdict on a request. Its documents share memory with the request's.
type Result struct {
	// Input is what the first rule saw.
	Input *doc.Value
	// Object is what the Reject rules saw: the patched object, without managedFields.
	Object *doc.Value
	// Patch leads from the request's object to the patched one.
	Patch doc.Patch
	// Rejections read `NS/NAME: "MESSAGE"`, or `NS/NAME`.
	Rejections []string
	// Expired has a line for each rule that rejects what one of its exceptions used to spare.
	Expired []string
	// Warnings are one line each.
	Warnings []string
	// Generated holds the manifests that Generate rules want. One that names the object sets fields on it.
	Generated []*doc.Value
	// Excluded says why no rule applies to the request at all. It is empty if rules may.
	Excluded string
	// LeftOut says, for an object from a file, why rules that match it would not get it in a cluster.
	LeftOut []string
	// Missing, unless nil, wraps a *rule.MissingError. The verdict may then be wrong.
	Missing error
	// Shown is Object as it may be shown. It is set only with Request.Trace.
	Shown *doc.Value
	// Restored shows the frozen fields that got their stored values back, if any. It is set only with Request.Trace.
	Restored *Change
	// Outcomes lists the rules that matched or failed in the order in which they ran; with
	// Request.Trace, every rule.
	Outcomes []Outcome
}

// Status is what became of a rule.
type Status string

// The statuses of a rule.
const (
	OutOfScope Status = "OutOfScope"
	NoMatch    Status = "NoMatch"
	// Exempt means that the rule matched, but the request is one that it must let through, or that an
	// exception spares.
	Exempt    Status = "Exempt"
	Unchanged Status = "Unchanged"
	Patched   Status = "Patched"
	Rejected  Status = "Rejected"
	Generated Status = "Generated"
	Failed    Status = "Failed"
	// Verified means that the images pass a Verify rule. One that has also pinned them is Patched.
	// It is recorded only with Request.Trace or Request.Scanning.
	Verified Status = "Verified"
	// These are the statuses of a rule whose action is Warn or Audit.
	WouldPatch    Status = "WouldPatch"
	WouldReject   Status = "WouldReject"
	WouldGenerate Status = "WouldGenerate"
)

// Outcome is what one rule did. All but Manifests follows Request.Secrets.
type Outcome struct {
	Rule   *rule.Rule       `json:"-"`
	ID     string           `json:"rule"`
	Type   v1beta1.RuleType `json:"type"`
	Tier   int              `json:"tier"`
	Status Status           `json:"status"`
	// Reason may quote the object, so it is for the client alone: not for logs, events or metrics.
	// For WouldPatch it lists the operations and paths, without values.
	Reason string `json:"reason,omitempty"`
	// Exception is the one that has made the rule Exempt, or has lowered the Action of Rule to Warn or Audit. It may be nil.
	Exception *rule.Exception `json:"-"`
	// Manifests holds what a Generate rule wants, or would, and Generated the same as it may be shown.
	Manifests []*doc.Value `json:"-"`
	Generated []*doc.Value `json:"generated,omitempty"`
	// ReadSecret says that Manifests may hold the values of a Secret anywhere, so that an error about them could quote one.
	ReadSecret bool `json:"-"`

	// These are set only with Request.Trace.
	ForEach  *CriterionTrace  `json:"forEach,omitempty"`
	Criteria []CriterionTrace `json:"criteria,omitempty"`
	Patch    doc.Patch        `json:"patch,omitempty"`
	// Before and After are the objects between which Patch leads.
	Before, After *doc.Value `json:"-"`
	// HeldBack lists what the rule would have changed besides Patch, if a guard had let it.
	HeldBack []Change `json:"heldBack,omitempty"`
	// InScope says why the rule covers the request.
	InScope string `json:"-"`
	// Overwrites lists the first changes of earlier rules that are lost to this one.
	Overwrites []Overwrite `json:"overwrites,omitempty"`
}

// CriterionTrace is what one criterion saw, on all items of forEach together.
type CriterionTrace struct {
	Select string `json:"select,omitempty"`
	CEL    string `json:"cel,omitempty"`
	// A matchValue is given as one of MatchValues.
	MatchValues []string         `json:"matchValues,omitempty"`
	MatchRegex  *string          `json:"matchRegex,omitempty"`
	MatchFor    v1beta1.MatchFor `json:"matchFor,omitempty"`
	Negate      bool             `json:"negate,omitempty"`
	// Values holds the first results, and Count says how many there were.
	Values []*doc.Value `json:"values"`
	Count  int          `json:"count"`
	Error  string       `json:"error,omitempty"`
	Holds  bool         `json:"holds"`
	// Items is set for a criterion on the item of forEach. It says whether that holds for each of the first items.
	Items []bool `json:"items,omitempty"`
	Reads []Read `json:"reads,omitempty"`
}

const (
	// maxWarning is the length to which the API server cuts warnings once there are many.
	maxWarning = 256
	// maxMessage keeps a rejection readable when its template prints a whole object.
	maxMessage = 4096
)
