package rule

import (
	"crypto/sha256"
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"sync/atomic"

	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/api/v1beta1"
	"dragnet/core/doc"
	"dragnet/core/image"
	"dragnet/core/lang/eval"
	"dragnet/core/lang/pattern"
)

const (
	// everyContainer is the forEach of a Verify rule. It says what the rule reads, and what @ is; ImageItems gives the items.
	everyContainer = "$." + eval.RefsKey + "." + eval.Containers

	// maxSigners bounds the work on each signature, which is tried with every key.
	maxSigners = 100
	// maxImagePatterns bounds the work on each container.
	maxImagePatterns = 1000
)

// Verify is a compiled spec.verify.
type Verify struct {
	Images       []image.Pattern
	Signers      []Signer
	MinSigners   int
	Attestations []Attestation
	PinOnly      bool
	Trust        image.Trust

	// parsed holds recent images by their hash, as parsing one costs more than all else in the admission of a known digest.
	parsed [1024]atomic.Pointer[Image]
}

// Signer is an entry of spec.verify.signers. SubjectPattern, unless nil, stands in for the subject, and is anchored.
type Signer struct {
	image.Identity
	SubjectPattern *pattern.Pattern
}

// Attestation is an entry of spec.verify.attestations.
type Attestation struct {
	PredicateType string
	Match         Match
}

// forEach returns spec.forEach, or what stands for it in a Verify rule.
func (c *compiler) forEach() string {
	if c.Type == v1beta1.TypeVerify {
		return everyContainer
	}
	return c.spec.ForEach
}

func (c *compiler) compileVerify() {
	if c.Type != v1beta1.TypeVerify {
		return
	}
	// A tenant's rule could otherwise have Dragnet call any host, with the system's credentials.
	if !c.Scope.System {
		c.Report(field.Forbidden(c.at.Child("type"), "a Verify rule must be in the system namespace; "+
			"choose the namespaces that it covers with targetNamespaceRegex or namespaceSelector"))
	}
	spec, at := c.spec.Verify, c.at.Child("verify")
	if spec == nil {
		c.Report(field.Required(at, "a Verify rule needs images, and signers or pinOnly"))
		return
	}
	c.Verify = &Verify{PinOnly: spec.PinOnly}
	c.compileImages(spec.Images, at.Child("images"))
	c.compileSigners(spec, at)
	c.compileAttestations(spec.Attestations, at.Child("attestations"))
	c.compileTrustedRoot(spec.TrustedRoot, at.Child("trustedRoot"))
	trust := &c.Verify.Trust
	for i, name := range spec.PullSecrets {
		if len(validation.IsDNS1123Subdomain(name)) > 0 {
			c.Report(field.Invalid(at.Child("pullSecrets").Index(i), name, "must be the name of a Secret in the system namespace"))
		}
		trust.PullSecrets = append(trust.PullSecrets, name)
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%#v", *trust))
	trust.ID = string(sum[:])
}

func (c *compiler) compileImages(patterns []string, at *field.Path) {
	if len(patterns) == 0 {
		c.Report(field.Required(at, "name the images to verify, as in registry.example.com/shop/**"))
	}
	if len(patterns) > maxImagePatterns {
		c.Report(field.TooMany(at, len(patterns), maxImagePatterns))
		return
	}
	v := c.Verify
	for i, text := range patterns {
		p, err := image.CompilePattern(text)
		c.Check(at.Index(i), text, err, nil)
		c.Weigh(at.Index(i), text, len(text))
		v.Images = append(v.Images, p)
		if p.Host != "" && !slices.Contains(v.Trust.Hosts, p.Host) {
			v.Trust.Hosts = append(v.Trust.Hosts, p.Host)
		}
	}
}

func (c *compiler) compileSigners(spec *v1beta1.Verify, at *field.Path) {
	v, count := c.Verify, len(spec.Signers)
	switch {
	case spec.PinOnly && (count > 0 || spec.MinSigners != nil || len(spec.Attestations) > 0):
		c.Report(field.Forbidden(at.Child("pinOnly"), "a rule that only pins has no signers, minSigners or attestations"))
		return
	case spec.PinOnly:
		return
	case count == 0:
		c.Report(field.Required(at.Child("signers"), "say who must have signed the images, or set pinOnly: true"))
		return
	case count > maxSigners:
		c.Report(field.TooMany(at.Child("signers"), count, maxSigners))
		return
	}
	for i := range spec.Signers {
		errorsBefore := len(c.Errors)
		signer := c.compileSigner(&spec.Signers[i], at.Child("signers").Index(i))
		if first := slices.Index(v.Signers, signer); first >= 0 && len(c.Errors) == errorsBefore {
			c.Report(field.Forbidden(at.Child("signers").Index(i), fmt.Sprintf("this is the same signer as signers[%d]", first)))
		}
		v.Signers = append(v.Signers, signer)
	}
	v.MinSigners = 1
	if spec.MinSigners != nil {
		v.MinSigners = int(*spec.MinSigners)
	}
	if v.MinSigners > count || v.MinSigners < 0 || v.MinSigners == 0 && len(spec.Attestations) == 0 {
		detail := fmt.Sprintf("must be from 1 to the number of signers, %d, or 0 in a rule with attestations", count)
		c.Report(field.Invalid(at.Child("minSigners"), v.MinSigners, detail))
	}
}

func (c *compiler) compileSigner(spec *v1beta1.Signer, at *field.Path) Signer {
	trust := &c.Verify.Trust
	signer := Signer{Issuer: spec.Issuer, Subject: spec.Subject}
	isKeyless := spec.Issuer != "" || spec.Subject != "" || spec.SubjectRegex != ""
	trust.Keyless = trust.Keyless || isKeyless
	switch {
	case isKeyless == (spec.PublicKey != ""):
		c.Report(field.Invalid(at, field.OmitValueType{}, "a signer has either publicKey, or issuer with subject or subjectRegex"))
	case !isKeyless:
		var err error
		signer.Key, err = image.ParseKey(spec.PublicKey)
		// The value is left out, as it may be a private key by mistake.
		c.Check(at.Child("publicKey"), field.OmitValueType{}, err, nil)
		trust.Keys = append(trust.Keys, signer.Key)
	case spec.Issuer == "":
		c.Report(field.Required(at.Child("issuer"), "any issuer could otherwise vouch for the subject"))
	case (spec.Subject == "") == (spec.SubjectRegex == ""):
		c.Report(field.Invalid(at, field.OmitValueType{}, "a signer with an issuer has either subject or subjectRegex"))
	case spec.SubjectRegex != "":
		// The pattern is parsed on its own first, as one such as "a)|(b" would get out of the anchors.
		tree, err := syntax.Parse(spec.SubjectRegex, syntax.Perl)
		if err == nil {
			signer.SubjectPattern, err = pattern.Compile(`\A(?:` + tree.String() + `)\z`)
		}
		c.Check(at.Child("subjectRegex"), spec.SubjectRegex, err, nil)
		if err == nil {
			c.Weigh(at.Child("subjectRegex"), spec.SubjectRegex, signer.SubjectPattern.Size())
		}
	}
	return signer
}

func (c *compiler) compileAttestations(specs []v1beta1.Attestation, at *field.Path) {
	v := c.Verify
	for i, spec := range specs {
		if !strings.Contains(spec.PredicateType, ":") {
			c.Report(field.Invalid(at.Index(i).Child("predicateType"), spec.PredicateType,
				"must be the URI in the statement, such as https://slsa.dev/provenance/v1, and not a short name of cosign's"))
		}
		v.Attestations = append(v.Attestations, Attestation{spec.PredicateType, c.compileCriteria(spec.Match, at.Index(i).Child("match"))})
		v.Trust.PredicateTypes = append(v.Trust.PredicateTypes, spec.PredicateType)
	}
}

// compileTrustedRoot checks the outline. CheckTrust in controllers/images reads the rest.
func (c *compiler) compileTrustedRoot(text string, at *field.Path) {
	text = strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF"))
	if text == "" {
		return
	}
	c.Verify.Trust.TrustedRoot = text
	invalid := func(detail string) { c.Report(field.Invalid(at, field.OmitValueType{}, detail)) }
	root, err := doc.Parse([]byte(text))
	switch {
	case !c.Verify.Trust.Keyless:
		c.Report(field.Forbidden(at, "only a signer with an issuer uses a trusted root"))
	case err != nil:
		invalid("must be JSON, as cosign trusted-root create writes it: " + err.Error())
	case !strings.HasPrefix(root.Get("mediaType").Text(), "application/vnd.dev.sigstore.trustedroot"):
		invalid("must have the mediaType of a Sigstore trusted root, as cosign trusted-root create writes it")
	case root.Get("certificateAuthorities").Len() == 0 || root.Get("tlogs").Len() == 0:
		invalid("needs certificateAuthorities and tlogs: a certificate counts only if a transparency log has recorded its use")
	}
}
