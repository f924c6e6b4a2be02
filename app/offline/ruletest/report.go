package ruletest

import (
	"encoding/json"
	"errors"
	"time"

	"dragnet/core/engine"
)

// Report is what came of a run.
type Report struct {
	Passed  int `json:"passed"`
	Failed  int `json:"failed"`
	Updated int `json:"updated"`

	Files []FileReport `json:"files"`
}

// Err joins the errors of all files.
func (r *Report) Err() error {
	var errs []error
	for _, file := range r.Files {
		if file.Error != nil {
			errs = append(errs, file.Error.error)
		}
	}
	return errors.Join(errs...)
}

// FileReport is what came of one test file.
type FileReport struct {
	File string `json:"file"`
	// Error, unless nil, is why the file could not be run, or not be updated.
	Error *FileError `json:"error,omitempty"`
	Tests []Result   `json:"tests"`
}

// FileError is an error that JSON shows as its text.
type FileError struct{ error }

// MarshalJSON implements json.Marshaler.
func (e FileError) MarshalJSON() ([]byte, error) { return json.Marshal(e.Error()) }

// Status is what became of a test.
type Status string

// The statuses of a test.
const (
	Passed Status = "passed"
	Failed Status = "failed"
	// Updated means that the test's expectations were rewritten, and that it passes now.
	Updated Status = "updated"
)

// Result is what came of one test.
type Result struct {
	Name        string        `json:"name"`
	Line        int           `json:"line"`
	Status      Status        `json:"status"`
	Differences []Difference  `json:"differences,omitempty"`
	Duration    time.Duration `json:"-"`
	// Rules says what each rule did, if there are differences.
	Rules []engine.Outcome `json:"rules,omitempty"`
}

// SecondRun is the Part of a Difference between the patched object, and that object patched again.
const SecondRun = "secondRun"

// Difference is a way in which a test failed.
type Difference struct {
	// Part is a field of expect, or SecondRun.
	Part string `json:"part"`
	// Diff has - before what was expected, and + before what came.
	Diff string `json:"diff"`
}

// Title says in one line what differs.
func (d Difference) Title() string {
	if d.Part == SecondRun {
		return "a second run changes the patched object again (- first run, + second)"
	}
	return "expect." + d.Part + " differs (- expected, + actual)"
}
