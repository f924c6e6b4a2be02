package cli

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestServeAndManifestsExplainBadFlags(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	for args, want := range map[string]string{
		"serve -webhook-url http://127.0.0.1:9443":            "--webhook-url must be https://HOST[:PORT]",
		"serve --webhook-url https://127.0.0.1:9443?a=b":      "--webhook-url must be https://HOST[:PORT]",
		"serve -webapp-addr=8081":                             `--webapp-addr: "8081" is not HOST:PORT or :PORT`,
		"serve -operator-metrics-addr off":                    `--operator-metrics-addr: "off" is not HOST:PORT or :PORT`,
		"serve -operator -cluster-modrules-namespace=A_b":     `--cluster-modrules-namespace: "A_b" is not a valid name for a namespace`,
		"serve --ignored-namespaces=a,team-*":                 `--ignored-namespaces: "team-*" is not a valid name for a namespace`,
		"serve --managed-namespaces=a --ignored-namespaces=b": "--managed-namespaces and --ignored-namespaces exclude each other",
		"serve --managed-namespaces=":                         "--managed-namespaces needs at least one namespace",
		"serve --default-failure-policy=ignore":               `--default-failure-policy: "ignore" is neither Fail nor Ignore`,
		"serve --shutdown-delay=-1s":                          "--shutdown-delay must not be negative",
		"serve --certificate-overlap=0":                       "--certificate-overlap must be at least 1s",
		"serve --certificate-secret=dragnet-certificate":      "is Dragnet's own Secret",
		"serve --certificate-secret=a/b":                      `--certificate-secret: "a/b" is not a valid name for a Secret`,
		"manifests --webhook-port=443":                        "webhookPort must be a number from 1024 to 65535",
		"manifests --webhook-port=0":                          "--webhook-port must not be 0",
		"manifests --webhook-port=10250 --host-network":       "webhookPort: 10250 is taken by the kubelet",
		"manifests --managed-namespaces=a,B":                  `--managed-namespaces: "B" is not a valid name for a namespace`,
		`manifests --image=a"b`:                               `--image: "a\"b" is not an image name`,
	} {
		t.Run(args, func(t *testing.T) {
			t.Setenv("KUBECONFIG", missing)
			var stdout, stderr bytes.Buffer
			assert.Equal(t, exitBadInput, Run(t.Context(), strings.Fields(args), nil, &stdout, &stderr))
			assert.Contains(t, stderr.String(), want)
			assert.Empty(t, stdout.String())
		})
	}
}

func TestServeNamesAMissingKubeconfig(t *testing.T) {
	missing := filepath.Join(t.TempDir(), "missing")
	var stdout, stderr bytes.Buffer
	assert.Equal(t, exitFailed, Run(t.Context(), []string{"serve", "-operator", "-kubeconfig", missing}, nil, &stdout, &stderr))
	assert.Contains(t, stderr.String(), missing)
}
