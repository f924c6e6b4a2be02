package cluster

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
	"dragnet/test/controlplane"
	"dragnet/test/signing"
)

// signedShop is a namespace, and a registry with one signed and one unsigned image.
type signedShop struct {
	ns               string
	registry         *signing.Registry
	signer           signing.Signer
	signed, unsigned signing.Image
}

func newSignedShop(t *testing.T) *signedShop {
	s := &signedShop{ns: newNamespace(t), registry: signing.NewRegistry(t, true), signer: signing.NewSigner(t)}
	s.signed, s.unsigned = s.registry.Push("shop/web:1"), s.registry.Push("shop/web:2")
	s.signer.Sign(3, s.signed)
	t.Cleanup(func() { kubectl(t, "delete modrule --ignore-not-found -n "+system+" "+s.ns) })
	return s
}

// spec takes further fields of spec.verify.
func (s *signedShop) spec(verify string) string {
	return fmt.Sprintf(`type: Verify, targetNamespaceRegex: '^%s$', verify: {images: ['%s/shop/**'], signers: [{publicKey: %q}], %s}`,
		s.ns, s.registry.Host, s.signer.PublicKey, verify)
}

func (s *signedShop) pod(name, image string) string {
	return podWith(s.ns, name, running(image))
}

func running(image string) string { return "containers: [{name: app, image: '" + image + "'}]" }

func (s *signedShop) dryRun(image string) (string, error) {
	return try(s.pod("dry", image), "create --dry-run=server -f - -o jsonpath={..image}")
}

const noSignature = " has no signature from the rule's signers"

func TestVerify(t *testing.T) {
	t.Parallel()
	s := newSignedShop(t)
	in := " -n " + s.ns
	pipe(t, s.pod("old", s.unsigned.Tagged())+deploymentWith(s.ns, "old", running(s.unsigned.Tagged())), "create -f -")
	applyRule(t, system, s.ns, s.spec(""))
	mirror := fmt.Sprintf(`type: Patch, match: [{select: $.kind, matchValue: Pod}],
		patch: [{op: replace, select: '$.spec.containers[? @.image == "web"].image', path: '/spec/containers/#0/image', value: %q}]`,
		s.signed.Tagged())
	applyRule(t, s.ns, "mirror", mirror)

	web := podWith(s.ns, "web", running("web")+", initContainers: [{name: init, image: '"+s.signed.Tagged()+"'}]")
	pipe(t, web, "apply -f -")
	pinned := s.signed.Pinned() + " " + s.signed.Pinned()
	assert.Equal(t, pinned, get(t, "pod web"+in, "{.spec['initContainers','containers'][*].image}"))
	pipe(t, deploymentWith(s.ns, "web", running(s.signed.Tagged())), "create -f -")
	assert.Equal(t, s.signed.Tagged(), get(t, "deployment web"+in, "{.spec.template.spec.containers[*].image}"))
	for _, object := range []string{s.pod("new", s.unsigned.Tagged()), deploymentWith(s.ns, "new", running(s.unsigned.Tagged()))} {
		_, err := try(object, "create -f -")
		assert.ErrorContains(t, err, "the image "+s.unsigned.Tagged()+noSignature)
	}

	t.Run("debug containers", func(t *testing.T) {
		_, err := try("", "debug old --profile baseline --image "+s.unsigned.Tagged()+in)
		assert.ErrorContains(t, err, noSignature)
		kubectl(t, "debug old --profile baseline --image "+s.signed.Tagged()+in)
		assert.Equal(t, s.signed.Pinned(), get(t, "pod old"+in, "{.spec.ephemeralContainers[*].image}"))
	})
	t.Run("image volumes", func(t *testing.T) {
		mounting := func(reference string) string {
			return podWith(s.ns, "mounts", running("other")+", volumes: [{name: data, image: {reference: '"+reference+"'}}]")
		}
		_, err := try(mounting(s.unsigned.Tagged()), "create -f -")
		assert.ErrorContains(t, err, "the image "+s.unsigned.Tagged()+noSignature)
		for _, apply := range []string{"apply", "apply", "apply --server-side --force-conflicts"} {
			pipe(t, mounting(s.signed.Tagged()), apply+" -f -")
			assert.Equal(t, s.signed.Pinned(), get(t, "pod mounts"+in, "{.spec.volumes[*].image.reference}"))
		}
	})
	t.Run("the tools agree", func(t *testing.T) {
		rules := filepath.Join(t.TempDir(), "rules.yaml")
		require.NoError(t, os.WriteFile(rules, []byte(modRule(system, s.ns, s.spec(""))+modRule(s.ns, "mirror", mirror)), 0o600))
		apply := exec.CommandContext(t.Context(), cluster.Binary, "apply", "-r", rules)
		apply.Stdin, apply.Env = strings.NewReader(web), []string{"HOME=" + t.TempDir()}
		patched, err := controlplane.Output(apply)
		require.NoError(t, err)
		assert.Equal(t, 2, strings.Count(patched, s.signed.Pinned()), patched)

		findings, _ := newScanner(t, s.ns, "clusterrolebinding", `"*"`).findings(1, "-r", rules, "-n", s.ns)
		rejected := s.ns + " reject old: the image " + s.unsigned.Tagged() + noSignature
		assert.Equal(t, []string{rejected, rejected}, findings)
	})
	t.Run("the report", func(t *testing.T) {
		eventually(t, func(c *assert.CollectT) {
			assert.Equal(c, "2", get(c, "modrule -n "+system+" "+s.ns, "{.status.report.violations}"))
		})
	})
	t.Run("updates that leave the images alone", func(t *testing.T) {
		_, err := try("", "set image pod/web app="+s.unsigned.Tagged()+in)
		assert.ErrorContains(t, err, noSignature)

		// The reports ask the registry too, so it is shut here instead of having its requests counted.
		s.registry.Intercept(signing.RequireLogin("nobody", "none"))
		pipe(t, web, "apply -f -")
		pipe(t, web, "apply --server-side --force-conflicts -f -")
		assert.Equal(t, pinned, get(t, "pod web"+in, "{.spec['initContainers','containers'][*].image}"))
		kubectl(t, "label pod/web pod/old deployment/old still=updatable"+in)
		kubectl(t, "scale deployment/old --replicas 0"+in)
	})
}

func TestVerifyBesideALaterMutator(t *testing.T) {
	t.Parallel()
	s := newSignedShop(t)
	var act atomic.Pointer[func() string]
	swapIn := func(image string) {
		act.Store(new(func() string {
			return `[{"op": "replace", "path": "/spec/containers/0/image", "value": "` + image + `"}]`
		}))
	}
	swapIn("other")
	addLaterMutator(t, s.ns, func() string { return (*act.Load())() })
	eventually(t, func(c *assert.CollectT) {
		image, _ := s.dryRun("web")
		assert.Equal(c, "other", image)
	})
	applyRule(t, system, s.ns, s.spec(""))

	// The webhook is called again after Dragnet's second call, so it has the last word among the mutators.
	for image, want := range map[string]string{s.unsigned.Pinned(): noSignature, s.signed.Tagged(): " is not pinned to a digest"} {
		swapIn(image)
		_, err := s.dryRun(s.signed.Tagged())
		assert.ErrorContains(t, err, "the image "+image+want)
	}

	act.Store(new(func() string {
		signing.Crane(t, "tag", s.unsigned.ByDigest(), s.signed.Tag)
		return "[]"
	}))
	image, err := s.dryRun(s.signed.Tagged())
	require.NoError(t, err)
	assert.Equal(t, s.signed.Pinned(), image, "the tag has moved between the two phases")
}

func TestVerifyInAPrivateRegistry(t *testing.T) {
	t.Parallel()
	s := newSignedShop(t)
	s.registry.Intercept(signing.RequireLogin("dragnet", "hunter2"))
	spec := s.spec("pullSecrets: [" + s.ns + "]")
	pipe(t, modRule(system, s.ns, spec), "create -f -")
	awaitReason(t, system, s.ns, v1beta1.ReasonLookupForbidden)
	for line := range strings.Lines(get(t, "modrule -n "+system+" "+s.ns, "{.status.conditions[0].message}")) {
		if command, isCommand := strings.CutPrefix(line, "kubectl "); isCommand {
			kubectl(t, command)
		}
	}
	awaitReason(t, system, s.ns, v1beta1.ReasonLookupNotReady)
	login := func(password string) {
		pipe(t, kubectl(t, "create secret docker-registry "+s.ns+" -n "+system+" --dry-run=client -o yaml --docker-server "+s.registry.Host+
			" --docker-username dragnet --docker-password "+password), "apply -f -")
	}
	login("hunter2")
	awaitReason(t, system, s.ns, v1beta1.ReasonActive)
	image, err := s.dryRun(s.signed.Tagged())
	require.NoError(t, err)
	assert.Equal(t, s.signed.Pinned(), image)

	login("revoked")
	eventually(t, func(c *assert.CollectT) {
		_, err := s.dryRun(s.signed.Pinned())
		assert.ErrorContains(c, err, "the registry answers 401 Unauthorized")
	})

	kubectl(t, "create role "+s.ns+" -n "+system+" --verb create --resource modrules")
	kubectl(t, "create rolebinding "+s.ns+" -n "+system+" --role "+s.ns+" --user "+s.ns)
	eventually(t, func(c *assert.CollectT) {
		_, err := try(modRule(system, s.ns+"-2", spec), "create --dry-run=server -f - --as "+s.ns)
		assert.ErrorContains(c, err, "spec.verify.pullSecrets[0]: Forbidden: the rule logs in with this Secret")
		assert.ErrorContains(c, err, "the rule pins the images of Pods")
	})
}

func TestVerifyWithAHangingRegistry(t *testing.T) {
	t.Parallel()
	s := newSignedShop(t)
	applyRule(t, system, s.ns, s.spec(""))
	_, err := s.dryRun(s.signed.Pinned())
	require.NoError(t, err)

	asked := make(chan struct{}, 1)
	s.registry.Intercept(func(w http.ResponseWriter, req *http.Request) bool {
		select {
		case asked <- struct{}{}:
		default:
		}
		return signing.Hang(w, req)
	})
	stuck := make(chan error)
	go func() {
		_, err := s.dryRun(s.unsigned.Tagged())
		stuck <- err
	}()
	<-asked
	_, err = s.dryRun(s.signed.Pinned())
	assert.NoError(t, err)
	assert.ErrorContains(t, <-stuck, "could not be evaluated: the image "+s.unsigned.Tagged()+": the registry did not answer in time")
}

func TestInvalidVerifyRulesAreRefused(t *testing.T) {
	t.Parallel()
	const keyless = "type: Verify, verify: {images: ['localhost:1/**'], signers: [{issuer: a, subject: b}]"
	_, err := try(modRule("default", "tenant", keyless+"}"), "create --dry-run=server -f -")
	assert.ErrorContains(t, err, "a Verify rule must be in the system namespace")
	root := `{"mediaType": "application/vnd.dev.sigstore.trustedroot+json;version=0.1", "tlogs": [{}], "certificateAuthorities": [{}]}`
	_, err = try(modRule(system, "broken-root", keyless+", trustedRoot: '"+root+"'}"), "create --dry-run=server -f -")
	assert.ErrorContains(t, err, "spec.verify.trustedRoot: Invalid value: the trusted root cannot be read")
}
