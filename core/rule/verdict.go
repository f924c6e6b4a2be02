package rule

import (
	"fmt"
	"slices"
	"strings"

	"dragnet/core/image"
	"dragnet/core/lang/budget"
	"dragnet/core/lang/selector"
	"dragnet/core/redact"
)

// Each message quotes at most so many signatures, and of each so many bytes: whoever pushes an image chooses their text.
const (
	maxCauses      = 3
	maxCauseLength = 300
)

// Judge returns why the image of an answer fails the rule, in words that go on from its name, or "". It changes the
// object of env to each statement that it tries. The verdict means nothing once the budget is spent.
func (v *Verify) Judge(answer *image.Answer, env *selector.Env) (fault string) {
	if answer.Refusal != "" {
		return answer.Refusal
	}
	b := &env.Context.Budget
	if count := v.countSigners(answer, b); count == 0 && v.MinSigners > 0 {
		return "has no signature from the rule's signers" + v.causes(answer, "", b)
	} else if count < v.MinSigners {
		return fmt.Sprintf("is signed by %d of the rule's signers, and needs %d", count, v.MinSigners) + v.causes(answer, "", b)
	}
	for i := range v.Attestations {
		if fault := v.judgeAttestation(i, answer, env); fault != "" {
			return fault
		}
	}
	return ""
}

func (s *Signer) matches(identity image.Identity, b *budget.Budget) bool {
	if !b.Spend(1) || s.SubjectPattern == nil {
		return s.Identity == identity
	}
	return s.Issuer == identity.Issuer && s.SubjectPattern.Matches(identity.Subject, b)
}

func (v *Verify) trusts(identity image.Identity, b *budget.Budget) bool {
	return slices.ContainsFunc(v.Signers, func(s Signer) bool { return s.matches(identity, b) })
}

// countSigners pairs signers with the identities that have signed, and counts the pairs up to MinSigners. Each is in one
// pair at most, so neither two signatures of one signer nor one that two patterns match counts twice.
func (v *Verify) countSigners(answer *image.Answer, b *budget.Budget) (count int) {
	isTrusted := func(s image.Signed) bool { return s.PredicateType == "" && v.trusts(s.By, b) }
	if v.MinSigners == 0 || !slices.ContainsFunc(answer.Signed, isTrusted) {
		return 0
	}
	if v.MinSigners == 1 {
		return 1
	}
	pairs := map[image.Identity]*Signer{}
	// pair finds an identity for a signer, if need be by finding another for a signer that has one.
	var pair func(signer *Signer, tried map[image.Identity]bool) bool
	pair = func(signer *Signer, tried map[image.Identity]bool) bool {
		for _, s := range answer.Signed {
			if s.PredicateType != "" || tried[s.By] || !signer.matches(s.By, b) {
				continue
			}
			tried[s.By] = true
			if pairs[s.By] == nil || pair(pairs[s.By], tried) {
				pairs[s.By] = signer
				return true
			}
		}
		return false
	}
	for i := 0; i < len(v.Signers) && len(pairs) < v.MinSigners; i++ {
		pair(&v.Signers[i], map[image.Identity]bool{})
	}
	return len(pairs)
}

func (v *Verify) judgeAttestation(index int, answer *image.Answer, env *selector.Env) (fault string) {
	wanted, b := &v.Attestations[index], &env.Context.Budget
	var unmet *Criterion
	for _, s := range answer.Signed {
		if s.PredicateType != wanted.PredicateType || !v.trusts(s.By, b) {
			continue
		}
		env.Context.Object = s.Statement
		unmet = wanted.Match.firstUnmet(env)
		if unmet == nil {
			return ""
		}
	}
	if unmet != nil {
		return fmt.Sprintf("has an attestation of type %s that does not meet spec.verify.attestations[%d].match[%d]",
			wanted.PredicateType, index, unmet.Index)
	}
	return "has no attestation of type " + wanted.PredicateType + " from the rule's signers" + v.causes(answer, wanted.PredicateType, b)
}

func (m *Match) firstUnmet(env *selector.Env) *Criterion {
	for i := range m.Criteria {
		if holds, _, _ := m.Criteria[i].Judge(env); !holds {
			return &m.Criteria[i]
		}
	}
	return nil
}

// causes says why the signatures that an image has, or else its attestations, do not count.
func (v *Verify) causes(answer *image.Answer, predicateType string, b *budget.Budget) string {
	var ofType, ofOtherTypes []string
	add := func(itsType, reason string) {
		switch {
		case itsType == predicateType && reason != "":
			ofType = append(ofType, "one "+redact.Line(reason, maxCauseLength))
		case itsType != predicateType && itsType != "" && predicateType != "":
			ofOtherTypes = append(ofOtherTypes, "one has the type "+redact.Line(itsType, maxCauseLength))
		}
	}
	for _, s := range answer.Signed {
		if v.trusts(s.By, b) {
			add(s.PredicateType, "")
		} else {
			add(s.PredicateType, "is by "+s.By.String())
		}
	}
	for _, invalid := range answer.Invalid {
		add(invalid.PredicateType, invalid.Reason)
	}
	if ofType == nil {
		ofType = ofOtherTypes
	}
	if ofType == nil {
		return ""
	}
	slices.Sort(ofType)
	ofType = slices.Compact(ofType)
	return ": " + strings.Join(ofType[:min(len(ofType), maxCauses)], "; ")
}
