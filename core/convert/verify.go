package convert

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
	"dragnet/core/doc"
)

// asVerifyRule checks and clears what a Verify rule does not have.
func (d *draft) asVerifyRule() {
	if !d.targets.every(hasPodTemplate) || !d.runsOn(v1beta1.Create) {
		d.at.refuse("signatures are converted only for the creation of Pods and the built-in workloads")
	}
	if d.namespace != "" { // only the system namespace has Verify rules
		d.TargetNamespaceRegex, d.name, d.namespace = regexOf([]string{d.namespace}), d.namespace+"-"+d.name, ""
	}
	if !d.runsOn(v1beta1.Update) {
		d.Match = append(d.Match, criterionOn("$.syntheticRefs.request.operation", string(v1beta1.Create)))
	}
	d.AdmissionOperations = nil
}

var stars = regexp.MustCompile(`\*+`)

// imagePattern converts a glob on a whole reference to one on its name.
func (n node) imagePattern() string {
	glob, coversTags := strings.CutSuffix(n.required().text(), ":*")
	repository := glob[strings.Index(glob, "/")+1:]
	switch {
	case !coversTags && !strings.HasSuffix(glob, "*") || strings.ContainsAny(repository, ":@") || strings.ContainsAny(glob, "?{"):
		n.refuse("a pattern is converted only if it covers every tag, by ending in * or :*, and has no ? or variable")
	case strings.HasPrefix(glob, "docker.io/") && repository != "*" && !strings.Contains(repository, "/"):
		n.refuse("write the full name of an image on Docker Hub, as in docker.io/library/%s", repository)
	}
	return stars.ReplaceAllString(glob, "**")
}

// checkPinning refuses a policy that leaves tags alone, since a Verify rule that enforces always adds the digest.
func (d *draft) checkPinning(mutateDigest node) {
	if !mutateDigest.flag(true) && d.Action == v1beta1.Enforce {
		mutateDigest.refuse("a Verify rule always adds the digest to the image of a Pod")
	}
}

// pullSecrets reads registry credentials.
func (n node) pullSecrets(out *Policy) []string {
	n.only("secrets providers allowInsecureRegistry").without("providers", "the credentials of a cloud provider are not converted")
	if n.get("allowInsecureRegistry").flag(false) {
		n.get("allowInsecureRegistry").refuse("a registry without TLS is not converted")
	}
	if !n.get("secrets").isEmpty() {
		out.note("copy the Secrets in pullSecrets to Dragnet's namespace")
	}
	return n.get("secrets").texts()
}

var pemBlock = regexp.MustCompile(`(?s)-----BEGIN PUBLIC KEY-----.*?-----END PUBLIC KEY-----`)

func (n node) publicKeys(out *Policy) (signers []v1beta1.Signer) {
	for _, key := range pemBlock.FindAllString(n.text(), -1) {
		signers = append(signers, v1beta1.Signer{PublicKey: key + "\n"})
	}
	if signers == nil {
		n.refuse("a key is converted only if it is written out in PEM")
	}
	out.note("a signature by a key needs no entry in a transparency log")
	return signers
}

// identity reads a keyless signer. Its subject may be a glob if globs is set.
func (n node) identity(globs bool) v1beta1.Signer {
	n.without("issuerRegExp", "an issuer is converted only if it is written out")
	signer := v1beta1.Signer{Issuer: n.get("issuer").required().text(), Subject: n.get("subject").text()}
	switch {
	case hasWildcard(signer.Issuer) || hasVariable(signer.Issuer+signer.Subject):
		n.refuse("an issuer with a wildcard, or a signer with a variable, is not converted")
	case n.oneOf("subject", "subjectRegExp") == "subjectRegExp":
		signer.SubjectRegex = ".*(?:" + n.get("subjectRegExp").text() + ").*"
	case globs && hasWildcard(signer.Subject):
		signer.Subject, signer.SubjectRegex = "", regexOf([]string{signer.Subject})
	}
	return signer
}

// checkLog refuses any transparency log but the public one.
func (n node) checkLog(ignoreField string, mayIgnore bool) {
	n.only("url "+ignoreField).get("url").choice("https://rekor.sigstore.dev", "https://rekor.sigstore.dev/")
	if n.get(ignoreField).flag(false) && !mayIgnore {
		n.get(ignoreField).refuse("a certificate always needs its entry in the transparency log")
	}
}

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

const imagePolicyFields = "matchImageReferences attestors credentials validationConfigurations"

// signatureCheck is the one form of validation in an ImageValidatingPolicy that is converted, without white space.
var signatureCheck = regexp.MustCompile(`^\(?((?:images\.\w+\+?)+)\)?\.map\((\w+),verifyImageSignatures\((\w+),` +
	`\[((?:attestors\.\w+,?)+)\]\)\)\.all\((\w+),(\w+)>0\)$`)

func (p *celPolicy) verifyImages(spec node, out *Policy) (drafts []*draft) {
	d := p.d
	d.asVerifyRule()
	d.Verify = &v1beta1.Verify{PullSecrets: spec.get("credentials").pullSecrets(out)}
	d.checkPinning(spec.get("validationConfigurations").only("mutateDigest verifyDigest required").get("mutateDigest"))
	for _, reference := range spec.get("matchImageReferences").items() {
		d.Verify.Images = append(d.Verify.Images, reference.only("glob").get("glob").imagePattern())
	}
	if d.Verify.Images == nil {
		d.Verify.Images = []string{"**"}
	}
	validations := spec.get("validations").required().items()
	for i, v := range validations {
		at := v.only("expression message messageExpression reason").get("expression")
		found := signatureCheck.FindStringSubmatch(strings.Join(strings.Fields(at.text()), ""))
		if found == nil || found[2] != found[3] || found[5] != found[6] {
			at.refuse("only images.containers.map(i, verifyImageSignatures(i, [attestors.NAME])).all(n, n > 0) is converted")
		}
		part := d.part(i, len(validations))
		part.onlyContainers(at, strings.Split(strings.ReplaceAll(found[1], "images.", ""), "+"))
		for name := range strings.SplitSeq(strings.TrimSuffix(strings.ReplaceAll(found[4], "attestors.", ""), ","), ",") {
			attestors := spec.get("attestors").items()
			named := slices.IndexFunc(attestors, func(a node) bool { return a.get("name").text() == name })
			if named < 0 {
				at.refuse("there is no attestor %q", name)
			}
			part.Verify.Signers = append(part.Verify.Signers, attestors[named].only("name cosign").get("cosign").cosignSigners(out)...)
		}
		drafts = append(drafts, part)
	}
	return drafts
}

// onlyContainers narrows a Verify rule to some lists of containers.
func (d *draft) onlyContainers(at node, keys []string) {
	if !areContainerLists(keys) {
		at.refuse("only the images of containers, initContainers and ephemeralContainers are converted")
	}
	if len(distinct(keys)) == 3 {
		return
	}
	var lists []cel.Expr
	for _, key := range keys {
		lists = append(lists, podView("spec").field(key).list())
	}
	d.require(cel.Sum(lists...).Exists("c", cel.Compare(cel.Name("c.name"), "==", cel.Name("item.name"))))
}

func (n node) cosignSigners(out *Policy) (signers []v1beta1.Signer) {
	kind := n.only("key keyless ctlog").oneOf("key", "keyless")
	log := n.get("ctlog")
	log.withValue(log.value.Without("insecureIgnoreSCT")).checkLog("insecureIgnoreTlog", kind == "key")
	if kind == "key" {
		n.get(kind).only("data hashAlgorithm").get("hashAlgorithm").choice("sha256")
		return n.get(kind, "data").publicKeys(out)
	}
	for _, identity := range n.get(kind).only("identities").get("identities").required().items() {
		signers = append(signers, identity.only("issuer subject issuerRegExp subjectRegExp").identity(false))
	}
	return signers
}
