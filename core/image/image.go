// Package image holds what Verify rules know of container images: their names, and the questions and answers that
// pass between the engine and a registry. It has no network, and checks no signature.
package image

import (
	"strings"

	"dragnet/core/lang/funcs"
)

const dockerHub = "docker.io"

// Ref is the image of a container, in the one spelling that patterns are compared with.
type Ref struct {
	Registry, Repository string
	// Tag is "latest" for an image that has neither a tag nor a digest.
	Tag, Digest string
}

// Parse reads an image as a container runtime does.
func Parse(text string) (ref Ref, valid bool) {
	ref.Registry, ref.Repository, ref.Tag, ref.Digest, valid = funcs.ParseImage(text)
	ref.Registry = NormalHost(ref.Registry)
	if ref.Registry == dockerHub && !strings.Contains(ref.Repository, "/") {
		ref.Repository = "library/" + ref.Repository
	}
	return ref, valid
}

// NormalHost returns one spelling for all that lead to the same registry, so that none gets past a pattern.
func NormalHost(host string) string {
	host = strings.ToLower(host)
	if i := strings.LastIndexByte(host, ':'); i >= 0 && strings.HasPrefix(host[i:], ":0") {
		host = host[:i+1] + strings.TrimLeft(host[i+1:], "0")
	}
	host = strings.TrimSuffix(host, ":443")
	if host == "index."+dockerHub || host == "registry-1."+dockerHub {
		return dockerHub
	}
	return host
}

// Name returns the registry and the repository.
func (r Ref) Name() string { return r.Registry + "/" + r.Repository }

// SplitDigest returns the algorithm of a digest, and its hash in hexadecimal.
func SplitDigest(digest string) (algorithm, hash string) {
	algorithm, hash, _ = strings.Cut(digest, ":")
	return algorithm, hash
}

// Pin returns an image that has no digest as NAME:TAG@DIGEST. The name stays as it was written.
func Pin(text, digest string) string {
	if lastPart := text[strings.LastIndexByte(text, '/')+1:]; !strings.Contains(lastPart, ":") {
		text += ":latest"
	}
	return text + "@" + digest
}

// IsPinOf reports whether pinned is what Pin makes of text, with any digest.
func IsPinOf(pinned, text string) bool {
	_, digest, hasDigest := strings.Cut(pinned, "@")
	return hasDigest && pinned == Pin(text, digest)
}
