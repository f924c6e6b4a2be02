package cluster

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/test/signing"
)

// standInCRD lets the API server store a kind of an engine that is not installed.
func standInCRD(apiVersion, kind, plural, scope string) string {
	group, version, _ := strings.Cut(apiVersion, "/")
	return manifest("apiextensions.k8s.io/v1", "CustomResourceDefinition", "name: "+plural+"."+group, fmt.Sprintf(
		`spec: {group: %s, scope: %s, names: {kind: %s, plural: %s}, versions: [{name: %s, served: true, storage: true,
			schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}`, group, scope, kind, plural, version))
}

var standInCRDs = standInCRD("kyverno.io/v1", "ClusterPolicy", "clusterpolicies", "Cluster") +
	standInCRD("kyverno.io/v1", "Policy", "policies", "Namespaced") +
	standInCRD("kyverno.io/v2", "PolicyException", "policyexceptions", "Namespaced") +
	standInCRD("policies.kyverno.io/v1", "NamespacedValidatingPolicy", "namespacedvalidatingpolicies", "Namespaced") +
	standInCRD("templates.gatekeeper.sh/v1", "ConstraintTemplate", "constrainttemplates", "Cluster") +
	standInCRD("constraints.gatekeeper.sh/v1beta1", "ImportedCount", "importedcount", "Cluster") +
	standInCRD("mutations.gatekeeper.sh/v1", "Assign", "assign", "Cluster")

func importOtherEngines(t *testing.T) {
	const ns, in = "import-others", " -n import-others"
	kubectl(t, "create namespace "+ns)
	kubectl(t, "create configmap settings --from-literal owner=shop"+in)
	pipe(t, manifest("v1", "ServiceAccount", "name: untouched, labels: {copy: settings}", "")+
		manifest("v1", "ServiceAccount", "name: older", ""), "create -f -"+in)
	createdBy := time.Now().Unix()

	registry, signer := signing.NewRegistry(t, true), signing.NewSigner(t)
	signed, unsigned := registry.Push("shop/web:1"), registry.Push("shop/web:2")
	signer.Sign(3, signed)
	file, err := os.ReadFile("testdata/import/others.yaml")
	require.NoError(t, err)
	policies := strings.NewReplacer("REGISTRY", registry.Host, "PUBLIC_KEY", fmt.Sprintf("%q", signer.PublicKey)).Replace(string(file))

	// The CRDs stay, as other tests may be listing every kind.
	pipe(t, standInCRDs, "apply -f -")
	eventually(t, func(c *assert.CollectT) { pipe(c, policies, "apply -f -") })
	t.Cleanup(func() { pipe(t, policies, "delete --wait=false -f -") })
	// Kubernetes records whole seconds, and the rules must be newer than the service accounts.
	eventually(t, func(c *assert.CollectT) { assert.Greater(c, time.Now().Unix(), createdBy) })
	applyImported(t, ns, importFromCluster(t))

	create := func(kind, name, spec string) (string, error) {
		object := podWith(ns, name, spec)
		if kind == "Job" {
			object = manifest("batch/v1", kind, "name: a, namespace: "+ns, "spec: {template: {spec: {restartPolicy: Never, "+spec+"}}}")
		}
		return try(object, "create --dry-run=server -f - -o", "jsonpath={.metadata.labels.owner} {..imagePullPolicy} {..image}")
	}
	t.Run("mutations and signatures", func(t *testing.T) {
		stored, err := create("Pod", "a", running(signed.Tagged()))
		require.NoError(t, err)
		assert.Equal(t, "shop Never "+signed.Pinned(), stored)
	})
	t.Run("validations", func(t *testing.T) {
		for message, spec := range map[string]string{
			"no latest tag": running("a:latest"), "no host PID": "hostPID: true, " + plainContainer, noSignature: running(unsigned.Tagged()),
		} {
			for _, kind := range []string{"Pod", "Job"} {
				_, err := create(kind, "a", spec)
				assert.ErrorContains(t, err, message, kind)
			}
		}
		_, err := create("Pod", "a", "containers: [{name: a, image: a}, {name: b, image: b}]")
		assert.ErrorContains(t, err, "too many")
	})
	t.Run("an exception", func(t *testing.T) {
		_, err := create("Pod", "a", "hostIPC: true, "+plainContainer)
		assert.ErrorContains(t, err, "no host IPC")
		_, err = create("Pod", "agent-1", "hostIPC: true, "+plainContainer)
		assert.NoError(t, err)
	})
	t.Run("generated objects and copies", func(t *testing.T) {
		eventually(t, func(c *assert.CollectT) { kubectl(c, "get serviceaccount shop"+in) })
		awaitCopies := func(want string) {
			eventually(t, func(c *assert.CollectT) {
				assert.Equal(c, want, get(c, "configmaps -l admission.kubemod.io/generated-by"+in, "{.items[*]['metadata.name','data.owner']}"))
			})
		}
		// This account was created without a field, so it has no managedFields.
		kubectl(t, "label serviceaccount older copy=settings"+in)
		awaitCopies("for-older shop")
		kubectl(t, "label serviceaccount older copy-"+in)
		awaitCopies("")
		kubectl(t, "label serviceaccount older copy=settings"+in)
		awaitCopies("for-older shop")
		kubectl(t, "delete modrule imported-copy"+in)
		kubectl(t, "get configmap for-older"+in)
	})
}
