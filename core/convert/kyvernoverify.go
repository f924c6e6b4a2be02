package convert

import (
	"cmp"
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
)

func (r kyvernoRule) verifyImages(list node) (drafts []*draft) {
	r.d.asVerifyRule()
	overrides := r.spec.get("validationFailureActionOverrides")
	enforcesSomewhere := slices.ContainsFunc(overrides.items(), func(override node) bool {
		return r.failureAction(override.get("action")) == v1beta1.Enforce
	})
	var rejecting []*draft
	for _, entry := range list.required().items() {
		entry.only(`imageReferences skipImageReferences attestors attestations type mutateDigest verifyDigest required useCache
			imageRegistryCredentials failureAction`).get("type").choice("Cosign", "SigstoreBundle")
		d := r.d.clone()
		d.at, d.Action = entry, r.failureAction(entry.get("failureAction"))
		d.Verify = &v1beta1.Verify{PullSecrets: entry.get("imageRegistryCredentials").pullSecrets(r.out)}
		d.Verify.Images = mapped(entry.get("imageReferences").required().items(), node.imagePattern)
		d.require(cel.Not(matchesGlobs(cel.Name("item.image"), skippedImages(entry.get("skipImageReferences"))...)))
		before := len(drafts)
		// Every set of attestors must be met, so each is a rule.
		for _, set := range entry.get("attestors").items() {
			drafts = append(drafts, r.signedBy(d, set))
		}
		for _, attestation := range entry.get("attestations").items() {
			drafts = append(drafts, r.attested(d, attestation)...)
		}
		checksSignatures := len(drafts) > before
		digestRules := d.digestRules(entry, checksSignatures, d.Action == v1beta1.Enforce || enforcesSomewhere, r.out)
		rejecting = append(rejecting, digestRules...)
		if !checksSignatures && entry.get("mutateDigest").flag(true) {
			d.Verify.PinOnly, drafts = true, append(drafts, d)
		}
		if len(drafts) == before && digestRules == nil {
			entry.refuse("an entry with no attestors, no mutateDigest and no verifyDigest does nothing")
		}
	}
	for i, d := range drafts {
		drafts[i] = d.part(i, len(drafts))
	}
	return r.withOverrides(append(drafts, rejecting...), overrides)
}

// skippedImages returns globs for an image as it is written. Kyverno matches them with its full name, and its tag or latest.
func skippedImages(list node) (globs []string) {
	for _, item := range list.items() {
		glob := item.required().text()
		registry, _, _ := strings.Cut(glob, "/")
		if globMatches(registry, "docker.io") && registry != glob || hasVariable(glob) {
			item.refuse("a pattern that has a variable, or that covers Docker Hub, is not converted here")
		}
		globs = append(globs, glob)
		if name, anyTag := strings.CutSuffix(glob, ":*"); anyTag && !strings.HasSuffix(name, "*") {
			globs = append(globs, name)
		}
	}
	return globs
}

func (r kyvernoRule) signedBy(base *draft, set node) *draft {
	d := base.clone()
	for _, entry := range set.only("count entries").get("entries").required().items() {
		entry.only("keys keyless signatureAlgorithm").get("signatureAlgorithm").choice("sha256")
		kind := entry.oneOf("keys", "keyless")
		signer := entry.get(kind)
		signer.get("rekor").checkLog("ignoreTlog", kind == "keys")
		signer.get("ctlog").checkLog("ignoreSCT", kind == "keys")
		if kind == "keys" {
			signer.only("publicKeys rekor ctlog signatureAlgorithm").get("signatureAlgorithm").choice("sha256")
			d.Verify.Signers = append(d.Verify.Signers, signer.get("publicKeys").publicKeys(r.out)...)
		} else {
			d.Verify.Signers = append(d.Verify.Signers, signer.only("issuer subject issuerRegExp subjectRegExp rekor ctlog").identity(true))
		}
	}
	set.get("count").expect(doc.Number)
	count, _ := set.get("count").value.Int()
	if wanted := cmp.Or(int32(count), int32(len(d.Verify.Signers))); wanted != 1 {
		d.Verify.MinSigners = &wanted
	}
	return d
}

func (r kyvernoRule) attested(base *draft, attestation node) (drafts []*draft) {
	attestation.only("type predicateType attestors conditions")
	attestation.without("conditions", "Kyverno holds every attestation of a type to its conditions, and a Verify rule any one")
	predicateType := attestation.get(attestation.oneOf("type", "predicateType")).text()
	for _, set := range attestation.get("attestors").required().items() {
		d := r.signedBy(base, set)
		if d.Verify.MinSigners != nil {
			set.refuse("an attestation is converted only if one signer is enough")
		}
		d.Verify.MinSigners, d.Verify.Attestations = new(int32(0)), []v1beta1.Attestation{{PredicateType: predicateType}}
		drafts = append(drafts, d)
	}
	return drafts
}
