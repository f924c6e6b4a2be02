package selector

import "fmt"

// maxRuleWeight bounds the memory of a compiled rule to some 10 MiB. Real rules weigh below 1,000.
const maxRuleWeight = 200_000

// ErrTooHeavy is given once by a Scale, for the select or pattern that tips it.
var ErrTooHeavy = fmt.Errorf("the rule is too large: more than %d elements of selects and patterns", maxRuleWeight)

// Scale adds up the weight of a rule while it is compiled, as a few bytes of pattern can take a lot of memory.
type Scale struct{ Total int }

// Full reports whether compiling should stop.
func (s *Scale) Full() bool { return s.Total > maxRuleWeight }

// Add adds weight.
func (s *Scale) Add(weight int) error {
	if s.Total += weight; s.Full() {
		return ErrTooHeavy
	}
	return nil
}

// Compile compiles a select and adds its weight.
func (s *Scale) Compile(source string) (*Select, error) {
	compiled, err := Compile(source)
	if err != nil {
		// It may have taken the work of the largest select to find out.
		s.Total += maxWeight / 10
		return nil, err
	}
	return compiled, s.Add(compiled.Weight())
}
