package convert

import (
	"regexp"
	"slices"
	"strings"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
)

const imagePolicyFields = "matchImageReferences attestors credentials validationConfigurations"

// signatureCheck is the one form of validation in an ImageValidatingPolicy that is converted, without white space.
var signatureCheck = regexp.MustCompile(`^\(?((?:images\.\w+\+?)+)\)?\.map\((\w+),verifyImageSignatures\((\w+),` +
	`\[((?:attestors\.\w+,?)+)\]\)\)\.all\((\w+),(\w+)>0\)$`)

func (p *celPolicy) verifyImages(spec node, out *Policy) (drafts []*draft) {
	d := p.d
	d.asVerifyRule()
	d.Verify = &v1beta1.Verify{PullSecrets: spec.get("credentials").pullSecrets(out)}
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
		if !v.get("message").isEmpty() || !v.get("messageExpression").isEmpty() {
			out.note("a Verify rule has its own messages, which name the image and the cause")
		}
	}
	settings := spec.get("validationConfigurations").only("mutateDigest verifyDigest required")
	return append(drafts, d.digestRules(settings, true, d.Action == v1beta1.Enforce, out)...)
}

// onlyContainers narrows a Verify rule to some lists of containers.
func (d *draft) onlyContainers(at node, keys []string) {
	if !areContainerLists(keys) {
		at.refuse("only the images of containers, initContainers and ephemeralContainers are converted")
	}
	if len(distinct(keys)) == 3 {
		return
	}
	lists := mapped(keys, func(key string) cel.Expr { return podView("spec").field(key).list() })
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
