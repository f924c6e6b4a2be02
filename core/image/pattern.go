package image

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// maxPattern is above the longest name of an image.
const maxPattern = 512

// Pattern is an entry of spec.verify.images.
type Pattern struct {
	// Host is the registry that the pattern names. It is empty if that part has a wildcard.
	Host string

	// prefix is the text before the first wildcard. The usual patterns end there, or with **, and have no regex.
	prefix string
	exact  bool
	regex  *regexp.Regexp
}

var (
	hostSyntax       = regexp.MustCompile(`^[-a-z0-9.:*\[\]]+$`)
	repositorySyntax = regexp.MustCompile(`^[-a-z0-9._*]+(/[-a-z0-9._*]+)*$`)
	// wildcards applies to quoted text.
	wildcards = strings.NewReplacer(`/\*\*/`, `/(.*/)?`, `\*\*`, `.*`, `\*`, `[^/]*`)
)

// CompilePattern refuses a pattern that would not match the images that it seems to mean.
func CompilePattern(text string) (Pattern, error) {
	host, repository, hasRepository := strings.Cut(text, "/")
	host = NormalHost(host)
	namesHost := !strings.Contains(host, "*")
	switch {
	case len(text) > maxPattern:
		return Pattern{}, fmt.Errorf("must be at most %d characters", maxPattern)
	case !hostSyntax.MatchString(host), strings.Contains(text, "://"), !hasRepository && !strings.Contains(host, "**"),
		namesHost && host != "localhost" && !strings.ContainsAny(host, ".:"):
		return Pattern{}, errors.New("must be a registry and a repository, as in registry.example.com/shop/** or docker.io/library/nginx")
	case strings.ContainsAny(repository, ":@"), !hasRepository && strings.Contains(host, "*:"):
		return Pattern{}, errors.New("must have no tag or digest: a pattern covers all those of a repository")
	case hasRepository && !repositorySyntax.MatchString(repository):
		return Pattern{}, errors.New("a repository has only lower-case letters, digits, -, . and _ between its slashes, and * and ** here")
	case host == dockerHub && !strings.Contains(repository, "/") && !strings.Contains(repository, "**"):
		return Pattern{}, fmt.Errorf("the full name of an image on Docker Hub has two parts, as in docker.io/library/%s", repository)
	}

	text = strings.TrimSuffix(host+"/"+repository, "/")
	prefix, _, hasWildcard := strings.Cut(text, "*")
	p := Pattern{prefix: prefix, exact: !hasWildcard}
	if namesHost {
		p.Host = host
	}
	var err error
	if hasWildcard && text != prefix+"**" {
		p.regex, err = regexp.Compile("^" + wildcards.Replace(regexp.QuoteMeta(text)) + "$")
	}
	return p, err
}

// Matches reports whether the pattern covers the Name of an image.
func (p *Pattern) Matches(name string) bool {
	if p.exact {
		return name == p.prefix
	}
	return strings.HasPrefix(name, p.prefix) && (p.regex == nil || p.regex.MatchString(name))
}
