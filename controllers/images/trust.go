package images

import (
	"crypto"
	"crypto/x509"
	_ "embed" // the public trusted root
	"fmt"
	"time"

	"github.com/sigstore/sigstore-go/pkg/root"
	"github.com/sigstore/sigstore-go/pkg/verify"
	"github.com/sigstore/sigstore/pkg/signature"
	"github.com/sigstore/sigstore/pkg/signature/options"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"dragnet/core/rule"
)

// This file makes sigstore-go's verifiers from a rule's keys and trusted root.

// publicTrustedRoot is that of the public Sigstore service, as sigstore-go 1.4.2 has it in its examples. It is built in, so
// that an admission depends on no service but the registry.
//
//go:embed public-trusted-root.json
var publicTrustedRoot string

// CheckTrust returns why a rule's keys or trusted root cannot be used. Compile, which has no sigstore-go, sees only their outline.
func CheckTrust(r *rule.Rule) (errs field.ErrorList) {
	if r.Verify == nil {
		return nil
	}
	at := field.NewPath("spec", "verify")
	for i, signer := range r.Verify.Signers {
		if signer.Key == "" {
			continue
		}
		if _, err := keyVerifiers(signer.Key); err != nil {
			errs = append(errs, field.Invalid(at.Child("signers").Index(i).Child("publicKey"), field.OmitValueType{}, err.Error()))
		}
	}
	if _, err := certificateVerifier(r.Verify.Trust.TrustedRoot); err != nil {
		errs = append(errs, field.Invalid(at.Child("trustedRoot"), field.OmitValueType{}, err.Error()))
	}
	return errs
}

func certificateVerifier(trustedRoot string) (*verify.Verifier, error) {
	if trustedRoot == "" {
		trustedRoot = publicTrustedRoot
	}
	material, err := root.NewTrustedRootFromJSON([]byte(trustedRoot))
	if err != nil {
		return nil, fmt.Errorf("the trusted root cannot be read: %w", err)
	}
	checks := []verify.VerifierOption{verify.WithTransparencyLog(1), verify.WithObserverTimestamps(1), verify.WithoutStatementPredicate()}
	if len(material.CTLogs()) > 0 {
		checks = append(checks, verify.WithSignedCertificateTimestamps(1))
	}
	return verify.NewVerifier(material, checks...)
}

// keyVerifiers returns up to two. Older versions of cosign sign a SHA-256 hash or, with Ed25519, the message itself. Newer
// ones sign the hash that suits the key, which for Ed25519 is Ed25519ph.
func keyVerifiers(der string) (verifiers []*verify.Verifier, err error) {
	key, err := x509.ParsePKIXPublicKey([]byte(der))
	if err != nil {
		return nil, err
	}
	withSHA256, err := signature.LoadVerifier(key, crypto.SHA256)
	if err != nil {
		return nil, fmt.Errorf("the key cannot check signatures: %w", err)
	}
	algorithms := []signature.Verifier{withSHA256}
	details, err := signature.GetDefaultAlgorithmDetails(key, options.WithED25519ph())
	if err == nil && details.GetHashType() != crypto.SHA256 {
		suited, err := signature.LoadVerifierFromAlgorithmDetails(key, details, options.WithED25519ph())
		if err != nil {
			return nil, err
		}
		algorithms = append(algorithms, suited)
	}
	for _, algorithm := range algorithms {
		material := root.NewTrustedPublicKeyMaterial(func(string) (root.TimeConstrainedVerifier, error) {
			return root.NewExpiringKey(algorithm, time.Time{}, time.Time{}), nil
		})
		verifier, err := verify.NewVerifier(material, verify.WithNoObserverTimestamps(), verify.WithoutStatementPredicate())
		if err != nil {
			return nil, err
		}
		verifiers = append(verifiers, verifier)
	}
	return verifiers, nil
}
