package v1beta1

// Verify says which images a Verify rule covers, and who must have signed them.
type Verify struct {
	// Images lists patterns for the full name of an image, without its tag, such as registry.example.com/shop/**.
	// A * stays within one part of the name, and ** does not. Other images are left alone.
	Images []string `json:"images"`

	// Signers lists the keys and identities whose signatures count. It is required, unless pinOnly is set.
	// +optional
	Signers []Signer `json:"signers,omitempty"`

	// MinSigners is how many different signers must have signed an image. The default is 1. With 0, the
	// attestations alone decide.
	// +optional
	MinSigners *int32 `json:"minSigners,omitempty"`

	// Attestations lists those that an image must have, each from any one of the signers.
	// +optional
	Attestations []Attestation `json:"attestations,omitempty"`

	// PinOnly adds digests to the images of Pods, and checks no signature.
	// +optional
	PinOnly bool `json:"pinOnly,omitempty"`

	// PullSecrets names the Secrets in the system namespace with which Dragnet logs in to registries.
	// +optional
	PullSecrets []string `json:"pullSecrets,omitempty"`

	// TrustedRoot is a Sigstore trusted root as JSON: the certificate authorities and transparency logs for
	// signers with an issuer. The default is that of the public Sigstore service.
	// +optional
	TrustedRoot string `json:"trustedRoot,omitempty"`
}

// Signer is either a public key, or an issuer with a subject.
type Signer struct {
	// PublicKey is in PEM, as cosign generate-key-pair writes it.
	// +optional
	PublicKey string `json:"publicKey,omitempty"`

	// Issuer is the OIDC issuer in the certificate of a keyless signature.
	// +optional
	Issuer string `json:"issuer,omitempty"`

	// Subject is the email address or URI in that certificate.
	// +optional
	Subject string `json:"subject,omitempty"`

	// SubjectRegex, instead of subject, is a pattern (RE2) that the whole subject must match.
	// +optional
	SubjectRegex string `json:"subjectRegex,omitempty"`
}

// Attestation is a signed in-toto statement about an image.
type Attestation struct {
	// PredicateType is that of the statement, such as https://slsa.dev/provenance/v1.
	PredicateType string `json:"predicateType"`

	// Match lists criteria that must all hold, with the statement as $.
	// +optional
	Match []Criterion `json:"match,omitempty"`
}
