package convert

import (
	"regexp"
	"strings"

	"dragnet/api/v1beta1"
	cel "dragnet/core/convert/celcode"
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

// digestRules reads mutateDigest, verifyDigest and required. It returns a Reject rule if images must come with their digest.
// enforces says that the draft's rules do so in some namespace.
func (d *draft) digestRules(settings node, checksSignatures, enforces bool, out *Policy) []*draft {
	mutateDigest := settings.get("mutateDigest")
	if !settings.get("required").flag(true) && checksSignatures {
		out.note("despite required: false, an image that a later webhook adds is verified too")
	}
	if checksSignatures {
		out.note("a Verify rule covers image volumes too")
	}
	needsDigest := settings.get("verifyDigest").flag(true)
	switch {
	case mutateDigest.flag(true) && enforces:
		out.note("the digest is added to the images of Pods, and not to the templates of workloads")
		return nil
	case mutateDigest.flag(true):
		out.note("a rule that does not enforce adds no digest")
		return nil
	case enforces && checksSignatures:
		mutateDigest.refuse("a Verify rule that enforces always adds the digest to the image of a Pod")
	case !needsDigest:
		return nil
	}
	globs := mapped(d.Verify.Images, func(pattern string) string { return strings.ReplaceAll(pattern, "**", "*") })
	image := cel.Name("item.image")
	rule := d.clone()
	rule.Type, rule.Verify, rule.ForEach, rule.name = v1beta1.TypeReject, nil, everyContainer, d.name+"-digest"
	rule.require(matchesGlobs(cel.Sum(cel.Call("imageRegistry", image), cel.Text("/"), cel.Call("imageRepository", image)), globs...))
	rule.require(cel.Compare(cel.Call("imageDigest", image), "==", cel.Text("")))
	rule.RejectMessage = "the image {{ .SelectedItem.image }} has no digest"
	return []*draft{rule}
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
