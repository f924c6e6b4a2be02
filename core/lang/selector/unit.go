package selector

import (
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

const (
	// maxRuleWeight bounds the memory of a compiled rule to some 10 MiB. Real rules weigh below 5,000.
	maxRuleWeight = 200_000
	// maxGain bounds what a rule may weigh beyond its text, to about 1 MiB. A few bytes of pattern can
	// take a lot, and every replica holds every tenant's rules.
	maxGain = 20_000
)

// Unit gathers what compiling the fields of one rule brings to light.
type Unit struct {
	Errors field.ErrorList
	// Weight adds up the tokens of selects and the elements of patterns.
	Weight int
	text   int
	full   bool
	// Reads lists the paths from the top of the object that the fields follow.
	Reads []Read
}

// Read is the constant keys that a path in some field begins with.
type Read struct {
	At   *field.Path
	Keys []string
}

// Report adds errors.
func (u *Unit) Report(errs ...*field.Error) { u.Errors = append(u.Errors, errs...) }

// Check reports the error of a field, or else notes what it reads. reads may be nil.
func (u *Unit) Check(at *field.Path, value any, err error, reads func() [][]string) {
	if err != nil {
		u.Report(field.Invalid(at, value, err.Error()))
	} else if reads != nil {
		for _, keys := range reads() {
			u.Reads = append(u.Reads, Read{at, keys})
		}
	}
}

// Full reports whether the rule is too large, so that compiling should stop.
func (u *Unit) Full() bool { return u.full }

// Weigh adds the weight of a field that is written as source.
func (u *Unit) Weigh(at *field.Path, source string, weight int) {
	u.Weight += weight
	u.text += len(source)
	if limit := min(u.text+maxGain, maxRuleWeight); u.Weight > limit && !u.full {
		u.full = true
		u.Report(field.Forbidden(at, fmt.Sprintf("the rule is too large: more than %d elements of selects and patterns", limit)))
	}
}

// Select compiles a select, or returns nil. hasItem says that there is a forEach for @ to refer to.
func (u *Unit) Select(at *field.Path, source string, hasItem bool) *Select {
	s, err := Compile(source)
	if err == nil && s.UsesItem() && !hasItem {
		err = errors.New("@ stands for the item of a filter, or of forEach in a criterion; write $ for the object")
	}
	u.Check(at, source, err, s.Reads)
	if err != nil {
		u.Weigh(at, source, len(source))
		return nil
	}
	u.Weigh(at, source, s.Weight())
	return s
}

// CheckKeys returns an error if a select cannot capture so many keys. s is nil if source is empty or wrong.
func CheckKeys(keys int, source string, s *Select) error {
	switch {
	case keys == 0:
	case source == "":
		return fmt.Errorf("#%d needs a select with a wildcard or filter to capture it", keys-1)
	case s != nil && keys > s.facts.captures && !s.facts.descends:
		return fmt.Errorf("#%d is not captured: each wildcard or filter captures one key, from #0, and the select has %d",
			keys-1, s.facts.captures)
	}
	return nil
}
