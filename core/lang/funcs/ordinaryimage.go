package funcs

import "strings"

const (
	dockerHub = "docker.io"
	// hashLength is that of a SHA-256 in hexadecimal, which alone is an image's ID and not its name.
	hashLength        = 64
	maxTag            = 128
	maxOrdinaryLength = 200
)

// parseOrdinaryImage reads the common forms of an image without the regular expressions of parseAnyImage,
// with which the rules of samples/library take a fifth longer on 40 containers. What it does not read may still be valid.
func parseOrdinaryImage(text string) (i image, ok bool) {
	name, digest, pinned := strings.Cut(text, "@")
	hash, isSHA256 := strings.CutPrefix(digest, "sha256:")
	if pinned && (!isSHA256 || !isHash(hash)) || len(name) > maxOrdinaryLength {
		return i, false
	}
	i = image{registry: dockerHub, digest: digest}
	if first, rest, more := strings.Cut(name, "/"); more && (first == "localhost" || strings.ContainsAny(first, ".:")) {
		host, port, hasPort := strings.Cut(first, ":")
		if !isWords(host, ".-") || hasPort && !isDigits(port) || first == "index."+dockerHub {
			return i, false
		}
		i.registry, name = first, rest
	}
	var tagged bool
	i.repository, i.tag, tagged = strings.Cut(name, ":")
	if !isWords(i.repository, "/.-_") || tagged && (len(i.tag) > maxTag || !isWords(i.tag, ".-_")) || isHash(text) {
		return i, false
	}
	if i.registry == dockerHub && !strings.Contains(i.repository, "/") {
		i.repository = "library/" + i.repository
	}
	return i, true
}

// isWords reports whether text is runs of lower-case letters and digits, with one separator between each two.
func isWords(text, separators string) bool {
	inWord := false
	for _, c := range []byte(text) {
		isLetter := 'a' <= c && c <= 'z' || '0' <= c && c <= '9'
		if !isLetter && (!inWord || strings.IndexByte(separators, c) < 0) {
			return false
		}
		inWord = isLetter
	}
	return inWord
}

func isHash(text string) bool {
	return len(text) == hashLength && strings.Trim(text, "0123456789abcdef") == ""
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }
