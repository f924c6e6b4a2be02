package store

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	"dragnet/core/rule"
)

// ruleSet is the rules of one namespace. Each list is in running order, and cut into chunks so that
// a change re-indexes only its neighbours. A nil *ruleSet is empty.
type ruleSet struct {
	patches, rejects, generators, verifiers []*chunk
}

// tier is zero for other than Patch rules, which all see the final object.
func tier(r *rule.Rule) int {
	if r.Type != v1beta1.TypePatch {
		return 0
	}
	return r.Tier
}

func runningOrder(a, b *rule.Rule) int {
	return cmp.Or(tier(a)-tier(b), strings.Compare(a.Name, b.Name))
}

func (s *ruleSet) of(ruleType v1beta1.RuleType) []*chunk {
	switch {
	case s == nil:
		return nil
	case ruleType == v1beta1.TypePatch:
		return s.patches
	case ruleType == v1beta1.TypeGenerate:
		return s.generators
	case ruleType == v1beta1.TypeVerify:
		return s.verifiers
	}
	return s.rejects
}

func (s *ruleSet) chunks() iter.Seq[*chunk] {
	return slices.Values(slices.Concat(
		s.of(v1beta1.TypePatch), s.of(v1beta1.TypeVerify), s.of(v1beta1.TypeReject), s.of(v1beta1.TypeGenerate)))
}

func (s *ruleSet) len() int {
	count := 0
	for c := range s.chunks() {
		count += len(c.rules)
	}
	return count
}

func (s *ruleSet) with(changed changes, system bool) *ruleSet {
	return &ruleSet{
		patches:    rebuild(s.of(v1beta1.TypePatch), v1beta1.TypePatch, changed, system),
		rejects:    rebuild(s.of(v1beta1.TypeReject), v1beta1.TypeReject, changed, system),
		generators: rebuild(s.of(v1beta1.TypeGenerate), v1beta1.TypeGenerate, changed, system),
		verifiers:  rebuild(s.of(v1beta1.TypeVerify), v1beta1.TypeVerify, changed, system),
	}
}

func rebuild(old []*chunk, ruleType v1beta1.RuleType, changed changes, system bool) []*chunk {
	var added, loose []*rule.Rule
	for _, r := range changed {
		if r != nil && r.Type == ruleType {
			added = append(added, r)
		}
	}
	slices.SortFunc(added, runningOrder)

	var chunks []*chunk
	flush := func() {
		slices.SortFunc(loose, runningOrder)
		for pieces := (len(loose) + chunkSize - 1) / chunkSize; pieces > 0; pieces-- {
			size := len(loose) / pieces
			chunks, loose = append(chunks, newChunk(loose[:size:size], system)), loose[size:]
		}
		loose = nil
	}
	for i, c := range old {
		within := len(added)
		if i < len(old)-1 {
			within, _ = slices.BinarySearchFunc(added, old[i+1].rules[0], runningOrder)
		}
		// A small remainder joins the next chunk, so that deletions leave no tiny ones.
		smallRemainder := len(loose) > 0 && len(loose) < chunkSize/4
		if within == 0 && !smallRemainder && !c.holdsAny(changed) {
			flush()
			chunks = append(chunks, c)
			continue
		}
		for _, r := range c.rules {
			if _, isChanged := changed[r.Name]; !isChanged {
				loose = append(loose, r)
			}
		}
		loose, added = append(loose, added[:within]...), added[within:]
	}
	loose = append(loose, added...)
	flush()
	return chunks
}
