package cluster

import (
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	admissionv1 "k8s.io/api/admission/v1"
)

const noPrivilege = `type: Reject, ` +
	`match: [{select: $.kind, matchValue: Pod}, {select: '$.spec..securityContext.privileged', matchValue: 'true'}]`

// addLaterMutator has a webhook that runs after Dragnet's patch each new Pod of a namespace.
func addLaterMutator(t *testing.T, ns string, patch func() string) {
	later := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var review admissionv1.AdmissionReview
		if assert.NoError(t, json.NewDecoder(r.Body).Decode(&review)) {
			review.Response = &admissionv1.AdmissionResponse{
				UID: review.Request.UID, Allowed: true, PatchType: new(admissionv1.PatchTypeJSONPatch),
				Patch: []byte(patch()),
			}
			assert.NoError(t, json.NewEncoder(w).Encode(review))
		}
	}))
	t.Cleanup(later.Close)
	ca := base64.StdEncoding.EncodeToString(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: later.Certificate().Raw}))
	configuration := manifest("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "name: later-"+ns,
		fmt.Sprintf(`webhooks: [{
		name: later.example.com, clientConfig: {url: %q, caBundle: %s}, sideEffects: None, admissionReviewVersions: [v1],
		reinvocationPolicy: IfNeeded,
		rules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}],
		namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %s}}}]`, later.URL, ca, ns))
	pipe(t, configuration, "create -f -")
	t.Cleanup(func() { pipe(t, configuration, "delete -f -") })
}

func TestALaterMutatorCannotGetAroundARejectRule(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	addLaterMutator(t, ns, func() string {
		return `[{"op": "add", "path": "/spec/containers/0/securityContext", "value": {"privileged": true}}]`
	})
	const create = "create --dry-run=server -f - -o jsonpath={..privileged}"
	eventually(t, func(c *assert.CollectT) { assert.Equal(c, "true", pipe(c, pod(ns, "web", ""), create)) })

	applyRules(t, modRule(ns, "no-privilege", noPrivilege))
	_, err := try(pod(ns, "web", ""), create)
	require.ErrorContains(t, err, ns+"/no-privilege")
}

func TestDebugContainersAndResizesAreJudged(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	for name, privileged := range map[string]string{"web": "false", "older": "true"} {
		pipe(t, manifest("v1", "Pod", "namespace: "+ns+", name: "+name, `spec: {containers: [
			{name: app, image: app, securityContext: {privileged: `+privileged+`}, resources: {requests: {cpu: 1}}}]}`), "create -f -")
	}
	applyRules(t, modRule(ns, "no-privilege", noPrivilege),
		modRule(ns, "small",
			"type: Reject, match: [{select: $.kind, matchValue: Pod}, {select: '$.spec.containers[? @.resources.requests.cpu > 2]'}]"))

	// A Pod that already breaks a rule may be debugged and resized, and may not break it further.
	for _, name := range []string{"web", "older"} {
		debug := "debug " + name + " -n " + ns + " --image tools --profile "
		_, err := try("", debug+"sysadmin")
		assert.ErrorContains(t, err, ns+"/no-privilege", name)
		kubectl(t, debug+"baseline")

		resize := "patch pod " + name + " -n " + ns +
			` --subresource resize -p {"spec":{"containers":[{"name":"app","resources":{"requests":{"cpu":"%d"}}}]}}`
		_, err = try("", fmt.Sprintf(resize, 3))
		assert.ErrorContains(t, err, ns+"/small", name)
		kubectl(t, fmt.Sprintf(resize, 2))
	}
}

func TestAPatchOfTheWrongTypeFailsItsRuleAlone(t *testing.T) {
	t.Parallel()
	ns := newNamespace(t)
	wrong := map[string][2]string{
		"text-for-number": {"/spec/activeDeadlineSeconds", "soon"},
		"too-large":       {"/spec/containers/0/ports", "[{containerPort: 99999999999}]"},
		"map-for-list":    {"/spec/tolerations", "{a: b}"},
		"list-for-text":   {"/metadata/labels/a", "[b]"},
		"no-quantity":     {"/spec/containers/0/resources/limits/cpu", "plenty"},
		"no-time":         {"/metadata/creationTimestamp", "today"},
	}
	rules := []string{modRule(ns, "good", onKind("Pod"))}
	for name, c := range wrong {
		rules = append(rules, modRule(ns, name, fmt.Sprintf(`type: Patch, match: [{select: $.kind, matchValue: Pod}],
			patch: [{op: add, path: /metadata/labels/%s, value: x}, {op: add, path: %s, value: %q}]`, name, c[0], c[1])))
	}
	applyRules(t, rules...)
	_, err := try(pod(ns, "web", ""), "create --warnings-as-errors -f -")
	for name := range wrong {
		assert.ErrorContains(t, err, "ModRule "+ns+"/"+name+" was skipped")
	}
	assert.JSONEq(t, `{"seen": "x"}`, get(t, "pod web -n "+ns, "{.metadata.labels}"))
}
