package images

import (
	"bytes"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	protobundle "github.com/sigstore/protobuf-specs/gen/pb-go/bundle/v1"
	protocommon "github.com/sigstore/protobuf-specs/gen/pb-go/common/v1"
	protorekor "github.com/sigstore/protobuf-specs/gen/pb-go/rekor/v1"
	"github.com/sigstore/sigstore-go/pkg/bundle"
	"github.com/sigstore/sigstore-go/pkg/verify"

	"dragnet/core/doc"
	"dragnet/core/image"
	"dragnet/core/redact"
)

const (
	// maxStatementBytes bounds the memory of one digest's parsed statements.
	maxStatementBytes = 32 << 20
	// maxUnwanted is as many other types of attestation as a message names.
	maxUnwanted = 3
)

// These go on from "one", as image.Invalid has it.
var (
	errOtherDigest = errors.New("is for another digest")
	errOtherKey    = errors.New("is by another key")
	errKeyless     = errors.New("is keyless, and the rule has only keys")
	errNotLogged   = errors.New("has a certificate, but no entry in a transparency log")
	errNotValid    = errors.New("has a certificate that was not valid when it was logged")
	errOtherCA     = errors.New("has a certificate from an authority that the trusted root does not have for that time")
	errOldEntry    = errors.New("is logged as an intoto 0.0.1 entry, which cannot be checked; attest again with --rekor-entry-type dsse")
	errOtherLog    = errors.New("is in no transparency log of the trusted root")
)

// libraryErrors holds clearer words for sigstore-go's errors, which have no types.
var libraryErrors = map[string]error{
	"integrated time outside certificate validity": errNotValid,
	"leaf certificate verification failed":         errOtherCA,
	"not enough verified log entries":              errOtherLog,
}

// verifier checks the evidence for one digest.
type verifier struct {
	trust  *image.Trust
	digest string
	// ofKeys has the verifiers of each of trust.Keys. ofCertificates is nil unless the rule has keyless signers.
	ofKeys         [][]*verify.Verifier
	ofCertificates *verify.Verifier
	statementBytes int
}

func verifyAll(ctx context.Context, trust *image.Trust, digest string, found []*evidence) (*image.Answer, error) {
	v := &verifier{trust: trust, digest: digest, ofKeys: make([][]*verify.Verifier, len(trust.Keys))}
	var err error
	if trust.Keyless {
		v.ofCertificates, err = certificateVerifier(trust.TrustedRoot)
	}
	for i := 0; i < len(trust.Keys) && err == nil; i++ {
		v.ofKeys[i], err = keyVerifiers(trust.Keys[i])
	}
	if err != nil {
		return nil, err
	}
	answer, unwanted := &image.Answer{Digest: digest}, 0
	short := func(text string) string { return strings.Clone(redact.Line(text, maxText)) }
	for _, e := range found {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if e.unwanted {
			unwanted++
			if unwanted <= maxUnwanted {
				answer.Invalid = append(answer.Invalid, image.Invalid{PredicateType: short(e.predicateType)})
			}
			continue
		}
		signed, err := v.verify(e)
		if err != nil {
			answer.Invalid = append(answer.Invalid, image.Invalid{PredicateType: short(e.predicateType), Reason: short(err.Error())})
		} else {
			answer.Signed = append(answer.Signed, signed)
		}
	}
	return answer, nil
}

// verify also corrects e.predicateType.
func (v *verifier) verify(e *evidence) (signed image.Signed, err error) {
	// A malformed signature must be invalid, and not leave the rule unable to judge.
	defer recoverInto(&err)
	if e.fault != "" {
		return signed, errors.New(e.fault)
	}
	b, err := e.bundle()
	if err != nil {
		return signed, fmt.Errorf("cannot be read: %w", err)
	}
	statement := b.GetDsseEnvelope().GetPayload()
	var artifact func() verify.ArtifactPolicyOption
	if formatOf(e.layer) == simpleSigning {
		e.predicateType, err = "", v.checkSimpleSigning(e.blob)
		artifact = func() verify.ArtifactPolicyOption { return verify.WithArtifact(bytes.NewReader(e.blob)) }
	} else {
		e.predicateType, err = v.checkStatement(statement)
		algorithm, hash := image.SplitDigest(v.digest)
		sum, _ := hex.DecodeString(hash) // the digest has been parsed
		artifact = func() verify.ArtifactPolicyOption { return verify.WithArtifactDigest(algorithm, sum) }
	}
	if err != nil {
		return signed, err
	}
	signed.PredicateType = e.predicateType
	signed.By, err = v.signer(b, artifact)
	if err == nil && slices.Contains(v.trust.PredicateTypes, signed.PredicateType) {
		signed.Statement, err = v.parse(statement)
	}
	return signed, err
}

func (v *verifier) checkSimpleSigning(payload []byte) error {
	var claim struct {
		Critical struct {
			Type  string
			Image struct {
				Digest string `json:"docker-manifest-digest"`
			}
		}
	}
	if json.Unmarshal(payload, &claim) != nil || claim.Critical.Type != "cosign container image signature" {
		return errors.New("is not about a container image")
	}
	if claim.Critical.Image.Digest != v.digest {
		return errOtherDigest
	}
	return nil
}

func (v *verifier) checkStatement(payload []byte) (predicateType string, err error) {
	type subject struct{ Digest map[string]string }
	var statement struct {
		PredicateType string
		Subject       []subject
	}
	if json.Unmarshal(payload, &statement) != nil || statement.PredicateType == "" {
		return "", errors.New("holds no in-toto statement")
	}
	algorithm, hash := image.SplitDigest(v.digest)
	if !slices.ContainsFunc(statement.Subject, func(s subject) bool { return s.Digest[algorithm] == hash }) {
		err = errOtherDigest
	}
	return attestationType(statement.PredicateType), err
}

// signer tries the keys first. So a key is always the same signer, with or without a certificate, and never counts twice.
func (v *verifier) signer(b *protobundle.Bundle, artifact func() verify.ArtifactPolicyOption) (image.Identity, error) {
	bare, err := bundle.NewBundle(&protobundle.Bundle{
		MediaType: oldestBundle, Content: b.GetContent(),
		VerificationMaterial: &protobundle.VerificationMaterial{
			Content: &protobundle.VerificationMaterial_PublicKey{PublicKey: &protocommon.PublicKeyIdentifier{}},
		},
	})
	if err != nil {
		return image.Identity{}, fmt.Errorf("cannot be read: %w", err)
	}
	for i, verifiers := range v.ofKeys {
		for _, ofKey := range verifiers {
			if _, err := ofKey.Verify(bare, verify.NewPolicy(artifact(), verify.WithKey())); err == nil {
				return image.Identity{Key: v.trust.Keys[i]}, nil
			}
		}
	}
	switch material := b.GetVerificationMaterial(); {
	case material.GetCertificate() == nil && material.GetX509CertificateChain() == nil:
		return image.Identity{}, errOtherKey
	case v.ofCertificates == nil:
		return image.Identity{}, errKeyless
	case len(material.GetTlogEntries()) == 0:
		return image.Identity{}, errNotLogged
	case isOldEntry(material.GetTlogEntries()[0].GetKindVersion()):
		return image.Identity{}, errOldEntry
	}
	return v.certifiedSigner(b, artifact())
}

// isOldEntry reports whether a log entry is of a kind that sigstore-go refuses, as it does not record the signature.
func isOldEntry(kind *protorekor.KindVersion) bool {
	return kind.GetKind() == "intoto" && kind.GetVersion() == "0.0.1"
}

func (v *verifier) certifiedSigner(b *protobundle.Bundle, artifact verify.ArtifactPolicyOption) (image.Identity, error) {
	whole, err := bundle.NewBundle(b)
	if err != nil {
		return image.Identity{}, fmt.Errorf("cannot be read: %w", err)
	}
	// Any identity passes here. The rule compares it with its signers.
	result, err := v.ofCertificates.Verify(whole, verify.NewPolicy(artifact, verify.WithoutIdentitiesUnsafe()))
	if err == nil {
		certificate := result.Signature.Certificate
		return image.Identity{Issuer: certificate.Issuer, Subject: certificate.SubjectAlternativeName}, nil
	}
	for text, clearer := range libraryErrors {
		if strings.Contains(err.Error(), text) {
			return image.Identity{}, clearer
		}
	}
	return image.Identity{}, fmt.Errorf("is not valid: %w", err)
}

// parse measures a statement first, as one of many small values takes far more memory than its text.
func (v *verifier) parse(statement []byte) (*doc.Value, error) {
	values := bytes.Count(statement, []byte(",")) + bytes.Count(statement, []byte("[")) + bytes.Count(statement, []byte("{"))
	size := len(statement) + valueBytes*values
	if v.statementBytes+size > maxStatementBytes {
		return nil, errors.New("has a statement with too many values")
	}
	v.statementBytes += size
	parsed, err := doc.Parse(statement)
	if err != nil {
		return nil, fmt.Errorf("has a statement that cannot be read: %w", err)
	}
	return parsed, nil
}
