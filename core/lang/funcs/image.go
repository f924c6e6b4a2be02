package funcs

import (
	_ "crypto/sha256" // the algorithms that an image's digest may name
	_ "crypto/sha512"
	"strings"

	"github.com/distribution/reference"

	"dragnet/core/doc"
)

type image struct{ registry, repository, tag, digest string }

// maxImage is above the longest name, tag and digest together.
const maxImage = 1024

func parseImage(v *doc.Value) (image, bool) {
	if v.Kind() != doc.String {
		return image{}, false
	}
	return parseImageText(v.Text())
}

func parseImageText(text string) (image, bool) {
	if len(text) > maxImage {
		return image{}, false
	}
	if i, ok := parseOrdinaryImage(text); ok {
		return i, true
	}
	return parseAnyImage(text)
}

func parseAnyImage(text string) (image, bool) {
	named, err := reference.ParseNormalizedNamed(text)
	if err != nil {
		return image{}, false
	}
	i := image{registry: strings.ToLower(reference.Domain(named)), repository: reference.Path(named)}
	if tagged, ok := named.(reference.Tagged); ok {
		i.tag = tagged.Tag()
	}
	if digested, ok := named.(reference.Digested); ok {
		i.digest = digested.Digest().String()
	}
	return i, true
}

func (i image) effectiveTag() string {
	if i.tag == "" && i.digest == "" {
		return "latest"
	}
	return i.tag
}

// withRegistry leaves an image that is already below the registry alone, as that may have a path.
func withRegistry(args []*doc.Value) *doc.Value {
	prefix := strings.TrimSuffix(args[0].Text(), "/") + "/"
	if prefix != "/" && strings.HasPrefix(args[1].Text(), prefix) {
		return args[1]
	}
	i, ok := parseImage(args[1])
	if !ok || prefix == "/" {
		return nil
	}
	return doc.NewString(strings.TrimSuffix(strings.TrimSuffix(prefix+i.repository+":"+i.tag, ":")+"@"+i.digest, "@"))
}

// ParseImage returns the parts of an image as the functions of selects do.
func ParseImage(text string) (registry, repository, tag, digest string, valid bool) {
	i, valid := parseImageText(text)
	return i.registry, i.repository, i.effectiveTag(), i.digest, valid
}
