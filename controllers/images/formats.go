package images

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"errors"
	"strings"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	protobundle "github.com/sigstore/protobuf-specs/gen/pb-go/bundle/v1"
	protocommon "github.com/sigstore/protobuf-specs/gen/pb-go/common/v1"
	protodsse "github.com/sigstore/protobuf-specs/gen/pb-go/dsse"
	protorekor "github.com/sigstore/protobuf-specs/gen/pb-go/rekor/v1"
	"google.golang.org/protobuf/encoding/protojson"
)

// This file turns each of cosign's formats into a Sigstore bundle, so that one library call checks them all.

// format is the way in which a layer holds a signature.
type format int

const (
	otherFormat format = iota
	// simpleSigning is a layer of cosign 2's .sig tag, and envelope one of its .att tag.
	simpleSigning
	envelope
	// sigstoreBundle is the layer of a referrer, as cosign 3 writes it for signatures and attestations alike.
	sigstoreBundle
)

const (
	bundleMediaTypes = "application/vnd.dev.sigstore.bundle"
	// oldestBundle allows a log entry without an inclusion proof, which is all that cosign 2 stores.
	oldestBundle = bundleMediaTypes + "+json;version=0.1"
	// signPredicate is the type of the statement that cosign 3 signs in order to sign an image.
	signPredicate = "https://sigstore.dev/cosign/sign/v1"
)

// evidence is one signature or attestation in a registry. Nothing in it is trusted.
type evidence struct {
	layer v1.Descriptor
	blob  []byte
	// predicateType is what it claims to be. It is empty for a signature.
	predicateType string
	// unwanted says that the rule asks for no attestation of that type, so that it is not downloaded.
	unwanted bool
	// fault, unless empty, says why it cannot be checked.
	fault string
}

func formatOf(layer v1.Descriptor) format {
	switch mediaType := string(layer.MediaType); {
	case mediaType == "application/vnd.dev.cosign.simplesigning.v1+json":
		return simpleSigning
	case mediaType == "application/vnd.dsse.envelope.v1+json":
		return envelope
	case strings.HasPrefix(mediaType, bundleMediaTypes):
		return sigstoreBundle
	}
	return otherFormat
}

// mayBeBundle allows for the registries that list a referrer under the type of its empty configuration.
func mayBeBundle(referrer v1.Descriptor) bool {
	listed := referrer.ArtifactType
	if referrer.Digest.Hex == "" {
		return false
	}
	return listed == "" || listed == "application/vnd.oci.empty.v1+json" || strings.HasPrefix(listed, bundleMediaTypes) ||
		listed == "application/vnd.dev.cosign.artifact.sig.v1+json"
}

func claimedType(ofLayer, ofManifest map[string]string) string {
	return attestationType(cmp.Or(ofLayer["predicateType"], ofManifest["dev.sigstore.bundle.predicateType"]))
}

// attestationType returns "" for the statement that stands for a signature.
func attestationType(predicateType string) string {
	if predicateType == signPredicate {
		return ""
	}
	return predicateType
}

func (e *evidence) bundle() (*protobundle.Bundle, error) {
	lenient := protojson.UnmarshalOptions{DiscardUnknown: true}
	b := &protobundle.Bundle{MediaType: oldestBundle}
	var err error
	switch formatOf(e.layer) {
	case sigstoreBundle:
		return b, lenient.Unmarshal(e.blob, b)
	case envelope:
		content := &protodsse.Envelope{}
		b.Content, err = &protobundle.Bundle_DsseEnvelope{DsseEnvelope: content}, lenient.Unmarshal(e.blob, content)
	default:
		sum := sha256.Sum256(e.blob)
		content := &protocommon.MessageSignature{
			MessageDigest: &protocommon.HashOutput{Algorithm: protocommon.HashAlgorithm_SHA2_256, Digest: sum[:]},
		}
		content.Signature, err = base64.StdEncoding.DecodeString(e.layer.Annotations["dev.cosignproject.cosign/signature"])
		b.Content = &protobundle.Bundle_MessageSignature{MessageSignature: content}
	}
	if err != nil {
		return nil, err
	}
	b.VerificationMaterial, err = materialIn(e.layer.Annotations)
	return b, err
}

// materialIn returns the certificate and the log entry that cosign 2 keeps in the annotations of a layer, or nil.
func materialIn(annotations map[string]string) (*protobundle.VerificationMaterial, error) {
	certificate, _ := pem.Decode([]byte(annotations["dev.sigstore.cosign/certificate"]))
	if certificate == nil {
		return nil, nil
	}
	material := &protobundle.VerificationMaterial{Content: &protobundle.VerificationMaterial_Certificate{
		Certificate: &protocommon.X509Certificate{RawBytes: certificate.Bytes},
	}}
	text := annotations["dev.sigstore.cosign/bundle"]
	if text == "" {
		return material, nil
	}
	var logged struct {
		SignedEntryTimestamp []byte
		Payload              struct {
			Body                     []byte
			IntegratedTime, LogIndex int64
			LogID                    string
		}
	}
	var body struct{ Kind, APIVersion string }
	err := json.Unmarshal([]byte(text), &logged)
	logID, idErr := hex.DecodeString(logged.Payload.LogID)
	if errors.Join(err, idErr, json.Unmarshal(logged.Payload.Body, &body)) != nil {
		return nil, errors.New("its log entry is malformed")
	}
	material.TlogEntries = []*protorekor.TransparencyLogEntry{{
		LogIndex: logged.Payload.LogIndex, LogId: &protocommon.LogId{KeyId: logID}, IntegratedTime: logged.Payload.IntegratedTime,
		KindVersion:       &protorekor.KindVersion{Kind: body.Kind, Version: body.APIVersion},
		InclusionPromise:  &protorekor.InclusionPromise{SignedEntryTimestamp: logged.SignedEntryTimestamp},
		CanonicalizedBody: logged.Payload.Body,
	}}
	return material, nil
}
