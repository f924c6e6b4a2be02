package webapp

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"dragnet/app/manifest"
	"dragnet/core/lint"
	"dragnet/core/redact"
)

// maxProblems is how many errors are listed, and how many warnings. The first are enough to go on.
const maxProblems = 100

// maxMessage bounds a problem, which may quote a value of any size.
const maxMessage = 2000

// problem is a fault in a field of a request. Line and Column are set if it is inside a text.
type problem struct {
	Severity lint.Severity `json:"severity"`
	Field    string        `json:"field"`
	Line     int           `json:"line,omitempty"`
	Column   int           `json:"column,omitempty"`
	Message  string        `json:"message"`
	Fix      fix           `json:"fix,omitempty"`
}

// fix is what an editor can offer to do about a problem.
type fix string

const (
	// convertPolicies sends the request to convertPath.
	convertPolicies fix = "convert"
	// copyObject starts the old object as a copy of the new one.
	copyObject fix = "copyObject"
)

type problems struct {
	list             []problem
	errors, warnings int
}

func (p *problems) count(s lint.Severity) *int {
	if s == lint.Warning {
		return &p.warnings
	}
	return &p.errors
}

func (p *problems) full(s lint.Severity) bool { return *p.count(s) >= maxProblems }

// add takes a place whose File is the field of the request.
func (p *problems) add(s lint.Severity, at manifest.Place, message string) {
	if !p.full(s) {
		p.list = append(p.list, problem{s, at.File, at.Line, at.Column, redact.ShortenMiddle(message, maxMessage), ""})
	}
	*p.count(s)++
}

// offer adds a warning that has a fix.
func (p *problems) offer(f fix, at manifest.Place, message string) {
	// However many there are, an editor must hear of each kind of fix.
	if !p.full(lint.Warning) || !slices.ContainsFunc(p.list, func(other problem) bool { return other.Fix == f }) {
		p.list = append(p.list, problem{lint.Warning, at.File, at.Line, at.Column, redact.ShortenMiddle(message, maxMessage), f})
	}
	p.warnings++
}

// addError adds each of the errors that err joins, at the place that it has, or else at field.
func (p *problems) addError(field string, err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, each := range joined.Unwrap() {
			p.addError(field, each)
		}
	} else if placed, ok := errors.AsType[*manifest.Error](err); ok {
		p.add(lint.Error, placed.Place, placed.Err.Error())
	} else {
		p.add(lint.Error, manifest.Place{File: field}, err.Error())
	}
}

// err lists the errors, and is nil if there is none.
func (p *problems) err() error {
	var messages []string
	for _, each := range p.list {
		place := each.Field
		if each.Line > 0 {
			place += fmt.Sprint(":", each.Line)
		}
		if each.Severity == lint.Error {
			messages = append(messages, place+": "+each.Message)
		}
	}
	if messages == nil {
		return nil
	}
	return errors.New(strings.Join(messages, "; "))
}
