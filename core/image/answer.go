package image

import (
	"bytes"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"

	"dragnet/core/doc"
)

// Query asks which digest an image has, and who has signed that.
type Query struct {
	Ref
	*Trust
	// Recent asks for an answer of the last few seconds, as the image may have been signed since an earlier one.
	Recent bool
}

// Trust holds all the settings of a rule that an Answer depends on.
type Trust struct {
	// ID is equal only if all the other fields are.
	ID string
	// Keys holds the public keys to try, in DER. Keyless says that certificates count too. With neither, only the digest is wanted.
	Keys    []string
	Keyless bool
	// TrustedRoot is JSON. It is empty for that of the public Sigstore service.
	TrustedRoot string
	// PredicateTypes lists the attestations whose statements are wanted.
	PredicateTypes []string
	PullSecrets    []string
	// Hosts lists the registries that the rule names without a wildcard. Only these may have a private address.
	Hosts []string
}

// WantsSignatures is false for a rule that only pins.
func (t *Trust) WantsSignatures() bool { return t.Keyless || len(t.Keys) > 0 }

// NotFound is the Refusal of an image that does not exist.
const NotFound = "does not exist in its registry"

// Answer is what a registry has for an image. It is shared, and never changed.
type Answer struct {
	// Err says that nobody can tell, as when the registry cannot be reached.
	Err error
	// Refusal says why no signer could help, as when the image does not exist.
	Refusal string
	Digest  string
	// Signed holds the signatures and attestations that are sound, and are about this digest. The rule decides whose count.
	Signed []Signed
	// Invalid says what is wrong with the others.
	Invalid []Invalid
}

// Signed is a signature of an image or, with a PredicateType, an attestation.
type Signed struct {
	By            Identity
	PredicateType string
	// Statement is the in-toto statement of an attestation. It may be nil unless the type is among Trust.PredicateTypes.
	Statement *doc.Value
}

// Invalid is a signature or, with a PredicateType, an attestation that does not count.
type Invalid struct {
	PredicateType string
	// Reason goes on from "one", as in "is for another digest".
	Reason string
}

// Identity is who has signed: a public key in DER, or else the issuer and the subject in a certificate.
type Identity struct{ Key, Issuer, Subject string }

// String names the identity in a message.
func (i Identity) String() string {
	if i.Key != "" {
		return "another key"
	}
	return fmt.Sprintf("%s (issuer %s)", i.Subject, i.Issuer)
}

// ParseKey returns a public key in DER, which is the same however the PEM was laid out.
func ParseKey(text string) (string, error) {
	block, rest := pem.Decode([]byte(strings.TrimSpace(strings.TrimPrefix(text, "\uFEFF"))))
	switch {
	case block == nil:
		return "", errors.New("must be PEM that begins with -----BEGIN PUBLIC KEY-----, as in cosign.pub")
	case block.Type != "PUBLIC KEY":
		return "", fmt.Errorf("must be a PUBLIC KEY, and this PEM has the type %q", block.Type)
	case bytes.Contains(rest, []byte("-----BEGIN")):
		return "", errors.New("must be one key: make each a signer of its own")
	}
	key, err := x509.ParsePKIXPublicKey(block.Bytes)
	if err != nil {
		return "", errors.New("the PEM holds no ECDSA, RSA or Ed25519 public key")
	}
	der, err := x509.MarshalPKIXPublicKey(key)
	return string(der), err
}
