// Package config holds the install bundle, which `make generate` renders from the Helm chart.
package config

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"

	"github.com/distribution/reference"
)

// DefaultImage is the chart's default: a local name that no public registry can answer for.
const DefaultImage = "localhost/dragnet:dev"

//go:embed bundle/dragnet.yaml
var bundle string

// Bundle returns the manifests that install Dragnet from the given image.
func Bundle(image string) (string, error) {
	if _, err := reference.ParseNormalizedNamed(image); err != nil {
		return "", fmt.Errorf("%q is not an image name: %w", image, err)
	}
	return strings.Replace(bundle, strconv.Quote(DefaultImage), strconv.Quote(image), 1), nil
}
