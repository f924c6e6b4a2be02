package convert

import (
	"cmp"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
)

func (r kyvernoRule) verifyImages(list node) (drafts []*draft) {
	r.d.asVerifyRule()
	for _, entry := range list.required().items() {
		entry.only(`imageReferences skipImageReferences attestors attestations type mutateDigest verifyDigest required useCache
			imageRegistryCredentials failureAction`).get("type").choice("Cosign", "SigstoreBundle")
		d := r.d.clone()
		d.at, d.Action = entry, r.failureAction(entry.get("failureAction"))
		d.Verify = &v1beta1.Verify{PullSecrets: entry.get("imageRegistryCredentials").pullSecrets(r.out)}
		d.checkPinning(entry.get("mutateDigest"))
		for _, reference := range entry.get("imageReferences").required().items() {
			d.Verify.Images = append(d.Verify.Images, reference.imagePattern())
		}
		if skipped := entry.get("skipImageReferences").texts(); skipped != nil {
			d.require(cel.Not(matchesGlobs(cel.Name("item.image"), skipped...)))
		}
		before := len(drafts)
		// Every set of attestors must be met, so each is a rule.
		for _, set := range entry.get("attestors").items() {
			drafts = append(drafts, r.signedBy(d, set))
		}
		for _, attestation := range entry.get("attestations").items() {
			drafts = append(drafts, r.attested(d, attestation)...)
		}
		if len(drafts) == before {
			if !entry.get("mutateDigest").flag(true) {
				entry.refuse("an entry with neither attestors nor mutateDigest is not converted")
			}
			d.Verify.PinOnly, drafts = true, append(drafts, d)
		}
	}
	for i, d := range drafts {
		drafts[i] = d.part(i, len(drafts))
	}
	return r.withOverrides(drafts, r.spec.get("validationFailureActionOverrides"))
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
