package signing

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/go-openapi/runtime"
	"github.com/sigstore/rekor/pkg/generated/models"
	"github.com/sigstore/rekor/pkg/types"
	_ "github.com/sigstore/rekor/pkg/types/intoto/v0.0.1" // for cosign attest --rekor-entry-type intoto
	"github.com/sigstore/rekor/pkg/util"
	"github.com/sigstore/sigstore-go/pkg/fulcio/certificate"
	"github.com/sigstore/sigstore-go/pkg/root"
	_ "github.com/sigstore/sigstore-go/pkg/tlog" // registers the types of log entries
	"github.com/sigstore/sigstore/pkg/cryptoutils"
	"github.com/sigstore/sigstore/pkg/signature"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Sigstore stands in for the keyless service: an authority that issues certificates as Fulcio does, and a log with Rekor's API.
type Sigstore struct {
	// TrustedRoot is JSON.
	TrustedRoot string

	t             testing.TB
	ca            *x509.Certificate
	caKey, logKey *ecdsa.PrivateKey
	logID         []byte
	logURL        string
}

// NewSigstore starts the log.
func NewSigstore(t testing.TB) *Sigstore {
	s := &Sigstore{t: t, caKey: newKey(t), logKey: newKey(t)}
	since := time.Now().Add(-24 * time.Hour)
	s.ca = &x509.Certificate{
		Subject: pkix.Name{CommonName: "test"}, NotBefore: since, NotAfter: since.Add(48 * time.Hour),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	s.ca = s.issue(s.ca, s.caKey.Public())
	der, err := x509.MarshalPKIXPublicKey(s.logKey.Public())
	require.NoError(t, err)
	id := sha256.Sum256(der)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) { assert.NoError(t, s.addEntry(w, req)) }))
	t.Cleanup(server.Close)
	s.logID, s.logURL = id[:], server.URL

	authority := &root.FulcioCertificateAuthority{Root: s.ca, ValidityPeriodStart: since}
	trusted, err := root.NewTrustedRoot(root.TrustedRootMediaType01, []root.CertificateAuthority{authority}, nil, nil,
		map[string]*root.TransparencyLog{hex.EncodeToString(s.logID): {
			BaseURL: s.logURL, ID: s.logID, ValidityPeriodStart: since, PublicKey: s.logKey.Public(),
			HashFunc: crypto.SHA256, SignatureHashFunc: crypto.SHA256,
		}})
	require.NoError(t, err)
	text, err := trusted.MarshalJSON()
	require.NoError(t, err)
	s.TrustedRoot = string(text)
	return s
}

func newKey(t testing.TB) *ecdsa.PrivateKey {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	return key
}

func (s *Sigstore) issue(template *x509.Certificate, key crypto.PublicKey) *x509.Certificate {
	der, err := x509.CreateCertificate(rand.Reader, template, s.ca, key, s.caKey)
	require.NoError(s.t, err)
	issued, err := x509.ParseCertificate(der)
	require.NoError(s.t, err)
	return issued
}

// Certify returns the signer with a certificate for a URI, which lasts for an hour from notBefore. Its signatures are logged.
func (s *Sigstore) Certify(signer Signer, issuer, subject string, notBefore time.Time) Signer {
	key, err := cryptoutils.UnmarshalPEMToPublicKey([]byte(signer.PublicKey))
	require.NoError(s.t, err)
	uri, err := url.Parse(subject)
	require.NoError(s.t, err)
	text, err := cryptoutils.MarshalCertificateToPEM(s.issue(&x509.Certificate{
		URIs: []*url.URL{uri}, NotBefore: notBefore, NotAfter: notBefore.Add(time.Hour),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageCodeSigning},
		ExtraExtensions: []pkix.Extension{{Id: certificate.OIDIssuer, Value: []byte(issuer)}}, //nolint:staticcheck // Fulcio writes it too
	}, key))
	require.NoError(s.t, err)
	signer.flags = []string{"--certificate", writeFile(s.t, text), "--rekor-url", s.logURL}
	return signer
}

// addEntry answers as if each entry were the only one in the log.
func (s *Sigstore) addEntry(w http.ResponseWriter, req *http.Request) error {
	proposed, err := models.UnmarshalProposedEntry(req.Body, runtime.JSONConsumer())
	if err != nil {
		return err
	}
	entry, err := types.CreateVersionedEntry(proposed)
	if err != nil {
		return err
	}
	body, err := types.CanonicalizeEntry(req.Context(), entry)
	if err != nil {
		return err
	}
	signer, err := signature.LoadECDSASigner(s.logKey, crypto.SHA256)
	if err != nil {
		return err
	}
	leaf := sha256.Sum256(append([]byte{0}, body...))
	checkpoint, err := util.CreateAndSignCheckpoint(req.Context(), "localhost", 1, 1, leaf[:], signer)
	if err != nil {
		return err
	}
	// The promise is over canonical JSON, which has its keys in this order.
	fields := fmt.Sprintf(`"body":"%s","integratedTime":%d,"logID":"%x","logIndex":0`,
		base64.StdEncoding.EncodeToString(body), time.Now().Unix(), s.logID)
	promise, err := signer.SignMessage(strings.NewReader("{" + fields + "}"))
	if err != nil {
		return err
	}
	verification, err := json.Marshal(models.LogEntryAnonVerification{SignedEntryTimestamp: promise, InclusionProof: &models.InclusionProof{
		Checkpoint: new(string(checkpoint)), Hashes: []string{}, LogIndex: new(int64(0)), TreeSize: new(int64(1)),
		RootHash: new(hex.EncodeToString(leaf[:])),
	}})
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("ETag", hex.EncodeToString(leaf[:]))
	w.WriteHeader(http.StatusCreated)
	_, err = fmt.Fprintf(w, `{"%x":{%s,"verification":%s}}`, leaf, fields, verification)
	return err
}
