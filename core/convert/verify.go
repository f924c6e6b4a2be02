package convert

import (
	"regexp"
	"strings"

	"dragnet/api/v1beta1"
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
