package patch

import (
	"slices"
	"strings"

	"dragnet/core/lang/render"
	"dragnet/core/lang/selector"
)

// UsesClock reports whether a template of the patch reads the clock.
func (p Patch) UsesClock() bool {
	return slices.ContainsFunc(p.Outline(), func(o Outline) bool {
		return o.Value != nil && o.Value.UsesClock() || slices.ContainsFunc(o.Actions, (*render.Text).UsesClock)
	})
}

// UsesRandom reports whether a template of the patch draws random numbers.
func (p Patch) UsesRandom() bool {
	return slices.ContainsFunc(p.Outline(), func(o Outline) bool {
		return o.Value != nil && o.Value.UsesRandom() || slices.ContainsFunc(o.Actions, (*render.Text).UsesRandom)
	})
}

// Writes returns, for each operation, the constant keys that its target is certain to begin with.
func (p Patch) Writes() (paths [][]string) {
	for _, o := range p.Outline() {
		var keys []string
		for _, step := range o.Steps {
			if o.Relative || step.Kind != selector.Named || strings.Trim(step.Keys[0].Text, "-0123456789") == "" {
				break
			}
			keys = append(keys, step.Keys[0].Text)
		}
		paths = append(paths, keys)
	}
	return paths
}
