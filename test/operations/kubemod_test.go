package operations

import (
	"encoding/base64"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admission/v1"
	certutil "k8s.io/client-go/util/cert"
)

// installKubeMod registers a server that allows everything in the place of KubeMod's.
func installKubeMod(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if assert.NoError(t, json.NewDecoder(r.Body).Decode(&review)) {
			review.Response = &admissionv1.AdmissionResponse{UID: review.Request.UID, Allowed: true}
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(review)
		}
	}))
	t.Cleanup(server.Close)
	ca, err := certutil.EncodeCertificates(server.Certificate())
	require.NoError(t, err)
	manifests, err := os.ReadFile("testdata/kubemod.yaml")
	require.NoError(t, err)
	sh(t, "kubectl delete --ignore-not-found crd modrules.api.kubemod.io")
	require.NoError(t, apply(os.Expand(string(manifests), func(name string) string {
		return map[string]string{"URL": server.URL, "CA": base64.StdEncoding.EncodeToString(ca)}[name]
	})))
	sh(t, "kubectl wait --for condition=Established crd/modrules.api.kubemod.io")
}

func TestMovingFromKubeMod(t *testing.T) {
	uninstallAfter(t)
	installKubeMod(t)
	// KubeMod stored its defaults in each rule.
	require.NoError(t,
		apply(modRule(system, "label", labelling+", targetNamespaceRegex: '.*', executionTier: 0, admissionOperations: [CREATE, UPDATE]")+
			modRule("default", "reject", rejecting)+
			"---\n{apiVersion: v1, kind: Namespace, metadata: {name: left-out, labels: {admission.kubemod.io/ignore: 'true'}}}"))
	stored := func() string {
		return sh(t, "kubectl get modrules -A -o jsonpath='{.items[*].metadata.uid} {.items[*].metadata.generation} {.items[*].spec}'")
	}
	before := stored()

	r := follow(t, "kubemod.md", "Install Dragnet, switched off")
	assert.NotContains(t, sh(t, "kubectl get %s -o name", configurations), "dragnet", "no rule is applied twice")
	follow(t, "kubemod.md", "Switch over")

	assert.Equal(t, before, stored())
	assert.NotContains(t, sh(t, "kubectl get -A -o name deployments,services,jobs,cronjobs,%s", configurations), "kubemod")
	for namespace, label := range map[string]string{"default": "x", "kube-system": "x", "left-out": "", system: ""} {
		requireSeen(t, namespace, label)
	}
	const bad = "kubectl create configmap bad --dry-run=server --from-literal bad=yes"
	_, err := try(bad)
	assert.ErrorContains(t, err, "operation rejected by the following ModRule(s): default/reject")

	r.Kill()
	sh(t, bad)
	requireSeen(t, "kube-system", "")

	r = follow(t, "kubemod.md", "Take Dragnet's defaults")
	eventually(t, func(c *assert.CollectT) {
		requireSeen(c, "default", "x")
		requireSeen(c, "kube-system", "")
	})
	r.Kill()
	_, err = seen("default")
	assert.ErrorContains(t, err, "failed calling webhook")
}
