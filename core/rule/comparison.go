package rule

import "dragnet/api/v1beta1"

// Comparison is what a criterion does with its results. A matchValue is one of MatchValues.
type Comparison struct {
	MatchValues []string         `json:"matchValues,omitempty"`
	MatchRegex  *string          `json:"matchRegex,omitempty"`
	MatchFor    v1beta1.MatchFor `json:"matchFor,omitempty"`
	Negate      bool             `json:"negate,omitempty"`
}

// Comparison returns the comparison that takes effect. The caller must not change it.
func (c *Criterion) Comparison() Comparison {
	comparison := Comparison{MatchValues: c.values, Negate: c.negate}
	if c.pattern != nil {
		comparison.MatchRegex = new(c.pattern.String())
	}
	if c.all {
		comparison.MatchFor = v1beta1.MatchAll
	}
	return comparison
}
