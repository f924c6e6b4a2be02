package image_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/core/image"
)

var digest = "sha256:" + strings.Repeat("a", 64)

func TestPatterns(t *testing.T) {
	for _, c := range []struct {
		pattern      string
		covers, left []string
	}{
		{
			"registry.example.com/shop/**",
			[]string{
				"registry.example.com/shop/web", "registry.example.com/shop/a/b:1", "REGISTRY.example.com/shop/web@" + digest,
				"registry.example.com:443/shop/web", "registry.example.com:0443/shop/web",
			},
			[]string{"registry.example.com/shop", "registry.example.com/shops/web", "registry.example.com:5000/shop/web", "shop/web"},
		},
		{"registry.example.com/shop/*", []string{"registry.example.com/shop/web:1"}, []string{"registry.example.com/shop/a/b"}},
		{"Registry.example.com:443/web", []string{"registry.example.com/web:1"}, []string{"registry.example.com/web2"}},
		{"*.example.com/**", []string{"a.example.com/b/c"}, []string{"example.org/a.example.com/b", "a.example.com.example.org/b"}},
		{"example.com/**/web", []string{"example.com/web", "example.com/a/b/web"}, []string{"example.com/cobweb"}},
		{
			"docker.io/library/nginx",
			[]string{"nginx", "library/nginx:1", "index.docker.io/nginx", "registry-1.docker.io/library/nginx", "Docker.io:443/nginx"},
			[]string{"nginx/nginx"},
		},
		{"localhost:05000/*", []string{"localhost:5000/web"}, []string{"localhost/web"}},
		{"**", []string{"nginx", "[::1]:5000/web"}, nil},
	} {
		p, err := image.CompilePattern(c.pattern)
		require.NoError(t, err, c.pattern)
		for want, images := range map[bool][]string{true: c.covers, false: c.left} {
			for _, text := range images {
				ref, valid := image.Parse(text)
				require.True(t, valid, text)
				assert.Equal(t, want, p.Matches(ref.Name()), "%s on %s", c.pattern, text)
			}
		}
	}
}

func TestPatternsThatWouldMatchNothingAreRefused(t *testing.T) {
	for pattern, want := range map[string]string{
		"":                        "a registry and a repository",
		"*":                       "a registry and a repository",
		"nginx":                   "a registry and a repository",
		"shop/**":                 "a registry and a repository",
		"example.com":             "a registry and a repository",
		"https://example.com/**":  "a registry and a repository",
		"example.com/web:*":       "no tag or digest",
		"**:latest":               "no tag or digest",
		"example.com/Shop/**":     "lower-case",
		"example.com/":            "lower-case",
		"example.com/(shop|bank)": "lower-case",
		"docker.io/nginx":         "docker.io/library/nginx",
	} {
		_, err := image.CompilePattern(pattern)
		assert.ErrorContains(t, err, want, pattern)
	}
}

func TestPin(t *testing.T) {
	assert.Equal(t, "nginx:1@"+digest, image.Pin("nginx:1", digest))
	assert.Equal(t, "localhost:5000/web:latest@"+digest, image.Pin("localhost:5000/web", digest))
}
