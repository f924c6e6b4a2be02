package convert

import (
	"slices"
	"strings"

	"dragnet/core/doc"
)

// Gatekeeper runs its mutators by kind and then by name, and repeats them until nothing changes. Patch rules run once, by tier and
// then by name, so the tiers must give the same end.
const (
	// The others can select by the labels that an AssignMetadata adds, and cannot change them.
	metadataTier = iota - 1
	assignTier
	// waitingTier is for an Assign that acts on what a later one adds.
	waitingTier
	modifySetTier
)

func (c *conversion) tierOf(source node, m *mutator) int64 {
	switch source.kind() {
	case "AssignMetadata":
		return metadataTier
	case "ModifySet":
		return modifySetTier
	}
	var adding, overwriting string
	for _, other := range c.find(mutatorGroup, "Assign", func(v *doc.Value) bool { return v.Get("metadata", "name").Text() > source.name() }) {
		steps, _ := parseLocation(other.value.Get("spec", "location").Text())
		tests := other.value.Get("spec", "parameters", "pathTests")
		onlyAdds := tests != nil && strings.Contains(string(tests.JSON()), "MustNotExist")
		shared := sharedSteps(m.steps, steps)
		switch {
		case steps == nil:
		case shared == len(steps) && !onlyAdds:
			overwriting = other.name()
		case m.needsWhatIsAdded(steps, shared):
			adding = other.name()
		}
	}
	if adding == "" {
		return assignTier
	}
	if overwriting != "" {
		source.refuse("it must run after %s, which adds what it changes, and before %s, which overwrites it", adding, overwriting)
	}
	return waitingTier
}

// sharedSteps counts the steps at the start of two locations that can lead to the same place.
func sharedSteps(a, b []locationStep) (count int) {
	for count < min(len(a), len(b)) {
		x, y := a[count], b[count]
		if x != y && (x.key != y.key || !x.isEveryItem() && !y.isEveryItem()) {
			break
		}
		count++
	}
	return count
}

// needsWhatIsAdded reports whether the mutator acts only on what exists, at a place that another location can create.
func (m *mutator) needsWhatIsAdded(other []locationStep, shared int) bool {
	for i, step := range m.steps {
		onItsWay := i < shared && !slices.ContainsFunc(other[i:], locationStep.isEveryItem)
		inItsValue := i >= shared && shared == len(other)
		if (step.isEveryItem() || m.tests[i+1]) && (onItsWay || inItsValue) {
			return true
		}
	}
	return false
}
