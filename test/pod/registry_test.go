//go:build linux

package pod

import (
	"io"
	"log"
	"net/http/httptest"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/stretchr/testify/require"
	certutil "k8s.io/client-go/util/cert"
)

// privateRegistry holds one image, and has a certificate that no public CA has signed.
type privateRegistry struct {
	image name.Tag
	ca    []byte
}

func startPrivateRegistry(t *testing.T) privateRegistry {
	server := httptest.NewTLSServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	t.Cleanup(server.Close)
	image, err := name.NewTag(server.Listener.Addr().String() + "/web:1")
	require.NoError(t, err)
	require.NoError(t, remote.Write(image, empty.Image, remote.WithTransport(server.Client().Transport)))
	ca, err := certutil.EncodeCertificates(server.Certificate())
	require.NoError(t, err)
	return privateRegistry{image, ca}
}

// requirePinning demands that the Pod can ask the registry for a digest.
func (c *cluster) requirePinning(t *testing.T, p *pod, r privateRegistry) {
	c.sh(t, `echo '{"apiVersion": "api.kubemod.io/v1beta1", "kind": "ModRule", "metadata": {"name": "pin"}, "spec": {"type": "Verify",
		"targetNamespaceRegex": "^default$", "verify": {"images": ["%s"], "pinOnly": true}}}' | kubectl create -n %s -f -`,
		r.image.Repository, p.namespace)
	c.sh(t, "kubectl wait modrule pin -n %s --for condition=Ready --timeout 1m", p.namespace)
	digest, err := empty.Image.Digest()
	require.NoError(t, err)
	pinned := c.sh(t, "kubectl run web --image %s --dry-run=server -o jsonpath={.spec.containers[0].image}", r.image)
	require.Equal(t, r.image.String()+"@"+digest.String(), pinned)
}
