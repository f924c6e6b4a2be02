package signing

import (
	"crypto"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/sigstore/sigstore/pkg/cryptoutils"
	"github.com/stretchr/testify/require"

	"dragnet/test/controlplane"
)

// Signer is a key pair of cosign's, which may have a certificate.
type Signer struct {
	// PublicKey is PEM, and PublicKeyFile holds it.
	PublicKey, PublicKeyFile string

	t          testing.TB
	privateKey string
	// flags say where signatures are logged.
	flags []string
}

// NewSigner makes a key pair. Its signatures go to no transparency log.
func NewSigner(t testing.TB) Signer { return newSigner(t, "generate-key-pair") }

// ImportSigner is NewSigner for a private key of any type.
func ImportSigner(t testing.TB, key crypto.PrivateKey) Signer {
	text, err := cryptoutils.MarshalPrivateKeyToPEM(key)
	require.NoError(t, err)
	return newSigner(t, "import-key-pair", "--key", writeFile(t, text))
}

func newSigner(t testing.TB, args ...string) Signer {
	prefix := filepath.Join(t.TempDir(), "cosign")
	Cosign(t, 2, append(args, "--output-key-prefix", prefix)...)
	public, err := os.ReadFile(prefix + ".pub")
	require.NoError(t, err)
	return Signer{string(public), prefix + ".pub", t, prefix + ".key", []string{"--tlog-upload=false"}}
}

// Sign signs an image with cosign 2 or 3, each in its default format.
func (s Signer) Sign(major int, image Image, flags ...string) {
	s.cosign(major, slices.Concat([]string{"sign", image.ByDigest()}, flags))
}

// Attest adds an attestation with a predicate in JSON.
func (s Signer) Attest(major int, image Image, predicateType, predicate string, flags ...string) {
	file := writeFile(s.t, []byte(predicate))
	s.cosign(major, slices.Concat([]string{"attest", image.ByDigest(), "--type", predicateType, "--predicate", file}, flags))
}

// Verify has cosign verify a signature by the key. It gets an empty trusted root, as it would otherwise fetch the public one.
func (s Signer) Verify(major int, image Image) {
	root := writeFile(s.t, []byte(`{"mediaType": "application/vnd.dev.sigstore.trustedroot+json;version=0.1"}`))
	Cosign(s.t, major, "verify", "--key", s.PublicKeyFile, "--insecure-ignore-tlog", "--trusted-root", root, image.Tagged())
}

func (s Signer) cosign(major int, args []string) {
	if major == 3 {
		args = append(args, "--use-signing-config=false")
	}
	Cosign(s.t, major, slices.Concat(args, []string{"--yes", "--key", s.privateKey}, s.flags)...)
}

// Cosign runs cosign 2 or 3, and returns what it prints.
func Cosign(t testing.TB, major int, args ...string) string {
	t.Helper()
	path, err := controlplane.Cosign(t.Context(), major)
	require.NoError(t, err)
	return Run(t, path, args...)
}
