package registration

import (
	"maps"
	"math"
	"slices"
)

// maxNameBytes bounds the names in one configuration to well under the 1.5 MiB that etcd stores.
const maxNameBytes = 600 << 10

// fit returns the claims and entries for the demands. Only if those would be too large to store, the
// namespaces that ask for the most share what they ask for, so that one list names them all.
func fit(demands []*demand, s Settings, namespaces []string) (claims, map[phase][]entry) {
	asked := map[string]int{}
	for _, d := range demands {
		asked[d.tenant] += len(d.targets) * len(d.operations)
	}
	delete(asked, "")
	for most := math.MaxInt; ; most = min(most/4, 64) {
		heavy := maps.Clone(asked)
		maps.DeleteFunc(heavy, func(_ string, count int) bool { return count <= most })
		claimed := claims{}
		for _, d := range demands {
			if heavy[d.tenant] > 0 {
				claimed.add(d)
			}
		}
		claimed.widenTo(cover{names: slices.Sorted(maps.Keys(heavy))})
		for _, d := range demands {
			if heavy[d.tenant] == 0 {
				claimed.add(d)
			}
		}
		if entries := pack(claimed.settle(), s, namespaces); most == 0 || fits(entries) {
			return claimed, entries
		}
	}
}

func (c claims) widenTo(namespaces cover) {
	for _, claim := range c {
		claim.byVersions, claim.selective = claim.byVersions.with(claim.selective), nil
		for versions, covers := range claim.byVersions {
			for i := range covers {
				if covers[i] != nil {
					covers[i] = []cover{namespaces}
				}
			}
			claim.byVersions[versions] = covers
		}
	}
}

func fits(entries map[phase][]entry) bool {
	for _, ofPhase := range entries {
		size := 0
		for _, e := range ofPhase {
			for _, requirement := range e.namespaces {
				for _, name := range requirement.Values {
					size += len(name) + len(`"",`)
				}
			}
		}
		if size > maxNameBytes {
			return false
		}
	}
	return true
}
