package cluster

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"dragnet/api/v1beta1"
)

// peeking shows the Secret "token" to whoever creates the ConfigMap "probe".
var peeking = copying("apiVersion: v1, kind: Secret, name: token", "{{ b64dec .Target.syntheticRefs.it.data.value }}")

// withTenant returns a namespace with the Secret "token". The user "tenant" may write rules and ConfigMaps there, and read Secrets.
func withTenant(t *testing.T) (namespace string) {
	ns := newNamespace(t)
	kubectl(t, "create secret generic token --from-literal value=old -n "+ns)
	kubectl(t, "create role writer --verb * --resource modrules,modrules/status,configmaps -n "+ns)
	kubectl(t, "create role dragnet --verb * --resource secrets,configmaps -n "+ns)
	kubectl(t, "create rolebinding dragnet --role dragnet -n "+ns+asServiceAccount)
	kubectl(t, "create rolebinding writer --role writer --user tenant -n "+ns)
	kubectl(t, "create rolebinding reader --role reader --user tenant -n "+ns)
	allowSecrets(t, ns)
	eventually(t, func(c *assert.CollectT) { kubectl(c, "get secret token --as tenant -n "+ns) })
	return ns
}

func allowSecrets(t *testing.T, namespace string) {
	kubectl(t, "create role reader --verb get,list --resource secrets -n "+namespace)
}

// forbidSecrets leaves a binding to a missing role, which the API server must not answer with an error.
func forbidSecrets(t *testing.T, namespace string) { kubectl(t, "delete role reader -n "+namespace) }

func authorOf(t *testing.T, namespace, name string) string {
	return get(t, "modrule -n "+namespace+" "+name, "{.metadata.annotations."+strings.ReplaceAll(v1beta1.AuthorAnnotation, ".", `\.`)+"}")
}

func TestRulesStopAndResumeWithTheRightsOfTheirAuthor(t *testing.T) {
	t.Parallel()
	ns := withTenant(t)
	copier := `type: Generate, match: [{select: $.kind, matchValue: Secret}],
		generate: [{object: {apiVersion: v1, kind: ConfigMap, metadata: {name: copy}, data: {value: '{{ b64dec .Target.data.value }}'}}}]`
	pipe(t, modRule(ns, "peek", peeking)+modRule(ns, "copy", copier)+modRule(ns, "taken", peeking+", executionTier: 1"),
		"apply --as tenant -f -")
	awaitAll := func(reason string) {
		for _, name := range []string{"peek", "copy", "taken"} {
			awaitReason(t, ns, name, reason)
		}
	}
	copied := func(t require.TestingT) string { return get(t, "configmap copy -n "+ns, "{.data.value}") }
	awaitAll(v1beta1.ReasonActive)
	assert.Equal(t, "old", seen(t, ns, "probe"))
	assert.Equal(t, "old", copied(t))

	forbidSecrets(t, ns)
	awaitAll(v1beta1.ReasonAuthorForbidden)
	assert.Contains(t, get(t, "modrule peek -n "+ns, "{.status.conditions[0].message}"), `"tenant" may not get secrets`)
	kubectl(t, "patch secret token -n "+ns, "-p", `{"stringData": {"value": "rotated"}}`)
	assert.Empty(t, seen(t, ns, "probe"), "a stopped rule neither reads nor refuses")

	// Nothing that the tenant may still write brings a rule back.
	kubectl(t, "annotate modrule peek --as tenant -n "+ns+" "+v1beta1.AuthorAnnotation+"-")
	kubectl(t, "patch modrule peek --as tenant --subresource status --type json -n "+ns, "-p", `[{"op": "remove", "path": "/status"}]`)
	_, err := try("", "annotate --overwrite modrule peek --as tenant -n "+ns, v1beta1.AuthorAnnotation+`={"username": "admin"}`)
	require.ErrorContains(t, err, "may not get secrets")
	awaitReason(t, ns, "peek", v1beta1.ReasonAuthorForbidden)
	assert.Empty(t, seen(t, ns, "probe"))

	kubectl(t, "annotate --overwrite modrule taken -n "+ns+" "+v1beta1.AuthorAnnotation+"=me")
	awaitReason(t, ns, "taken", v1beta1.ReasonActive)
	eventually(t, func(c *assert.CollectT) { assert.Equal(c, "rotated", seen(c, ns, "probe")) })
	assert.Equal(t, "old", copied(t), "a stopped rule keeps what it has made, as it is")

	allowSecrets(t, ns)
	awaitAll(v1beta1.ReasonActive)
	eventually(t, func(c *assert.CollectT) { assert.Equal(c, "rotated", copied(c)) })
}

func TestTheRecordedAuthorIsWhoeverWroteTheSpec(t *testing.T) {
	t.Parallel()
	ns := withTenant(t)
	file := modRule(ns, "r", peeking)
	forged := strings.Replace(file, "name: r", "name: r, annotations: {"+v1beta1.AuthorAnnotation+`: '{"username": "admin"}'}`, 1)
	pipe(t, forged, "create --as tenant -f -")
	tenant := authorOf(t, ns, "r")
	require.Contains(t, tenant, `"username":"tenant"`)

	for _, command := range []string{"apply", "apply --server-side --force-conflicts", "replace", "label a=b", "annotate a=b"} {
		eventually(t, func(c *assert.CollectT) { pipe(c, file, command+" -f -") })
		assert.Equal(t, tenant, authorOf(t, ns, "r"), command)
	}
	pipe(t, forged, "apply --as tenant -f -")
	assert.Equal(t, tenant, authorOf(t, ns, "r"))

	backup := kubectl(t, "get modrule r -o yaml -n "+ns)
	kubectl(t, "delete modrule r -n "+ns)
	pipe(t, backup, "create -f -")
	assert.Equal(t, tenant, authorOf(t, ns, "r"), "a restore by an administrator")

	kubectl(t, "patch modrule r --type merge -n "+ns, "-p", `{"spec": {"executionTier": 1}}`)
	assert.Contains(t, authorOf(t, ns, "r"), "system:masters")
}
